#include "diagnose/staging/match.h"

#include "diagnose/timed_array.h"

#include <stdlib.h>

static bool is_fencing(const TraceEvent *event)
{
    return (event->kind == TRACE_FATAL || event->kind == TRACE_CLIENT_ERROR) &&
           (event->error == ERROR_FENCED_INSTANCE_ID || event->error == ERROR_UNRELEASED_INSTANCE_ID);
}

static bool is_loss_of_place(const TraceEvent *event)
{
    return event->kind == TRACE_POLL_TIMEOUT ||
           (event->kind == TRACE_MEMBER_REMOVED && event->cause != CAUSE_LEFT);
}

bool match_wants(const TraceEvent *event)
{
    return (event->kind == TRACE_GENERATION && event->members > 0) || is_loss_of_place(event) ||
           is_fencing(event);
}

static void add_pair(ReplayMatch *match, const ReplayStaging *staging, const IncidentRound *round,
                     const TraceEvent *event)
{
    const RebalancePair pair = {round != NULL ? round->joined - staging->origin : NEVER,
                                event != NULL ? event->at : NEVER,
                                round != NULL && round->is_size_exact ? round->members : NOT_LOGGED,
                                event != NULL ? event->members : NOT_LOGGED};
    g_array_append_val(match->pairs, pair);
    match->missed += event == NULL;
    match->extra += round == NULL && match->real[METRIC_REBALANCES] != NOT_LOGGED;
    if (round == NULL || event == NULL)
        return;
    match->paired++;
    match->missized += pair.real_members != NOT_LOGGED && pair.real_members != pair.replayed_members;
    match->furthest = MAX(match->furthest, ABS(pair.real - pair.replayed));
}

/* Where the coordinator logs its targets, an epoch without one is no rebalance. */
static GPtrArray *logged_rebalances(const GroupIncident *incident)
{
    GPtrArray *rounds = g_ptr_array_new();
    for (int i = 0; i < (int)incident->rounds->len; i++) {
        IncidentRound *round = incident_round(incident, i);
        if (incident_covers(incident, round->joined) && round->members != 0 &&
            (!round->is_kip848 || round->closing != NULL || incident->rebalances == NOT_LOGGED))
            g_ptr_array_add(rounds, round);
    }
    return rounds;
}

/* The two lists are paired in order. Whichever has rebalances to spare passes one over if its next is nearer.
 */
static void pair_rebalances(ReplayMatch *match, const ReplayStaging *staging, const GPtrArray *replayed)
{
    g_autoptr(GPtrArray) real = logged_rebalances(staging->cast->incident);
    for (guint i = 0, j = 0; i < real->len || j < replayed->len;) {
        const IncidentRound *round = i < real->len ? real->pdata[i] : NULL;
        const TraceEvent *event = j < replayed->len ? replayed->pdata[j] : NULL;
        const Micros logged = round != NULL ? round->joined - staging->origin : NEVER;
        const Micros played = event != NULL ? event->at : NEVER;
        const Micros gap = ABS(logged - played);
        const int spare = (int)(real->len - i) - (int)(replayed->len - j);
        const bool has_both = round != NULL && event != NULL;
        const bool has_nearer_round =
            has_both && spare > 0 &&
            ABS(((const IncidentRound *)real->pdata[i + 1])->joined - staging->origin - played) < gap;
        const bool has_nearer_event =
            has_both && spare < 0 && ABS(((const TraceEvent *)replayed->pdata[j + 1])->at - logged) < gap;
        if (has_nearer_round || (!has_nearer_event && gap > staging->tolerance && logged < played))
            event = NULL;
        else if (has_nearer_event || gap > staging->tolerance)
            round = NULL;
        add_pair(match, staging, round, event);
        i += round != NULL;
        j += event != NULL;
    }
}

/* One event stands for one fault. Where no line shows the removal, it came at some time in the absence. */
static bool is_replayed(const ReplayStaging *staging, const CastFault *fault, const GArray *events,
                        bool *is_used)
{
    const IncidentFault *logged = fault->logged;
    const Micros from = (logged->removed != NEVER || logged->kind == FAULT_FENCED
                             ? MIN(fault->struck, logged->seen) - staging->origin
                             : 0) -
                        staging->tolerance;
    const Micros until = MAX(fault->struck, logged->seen) - staging->origin + staging->tolerance;
    for (guint i = COUNT_BEFORE(events, TraceEvent, from);
         i < events->len && g_array_index(events, TraceEvent, i).at <= until; i++) {
        const TraceEvent *event = &g_array_index(events, TraceEvent, i);
        if (!is_used[i] && (logged->kind == FAULT_FENCED ? is_fencing(event) : is_loss_of_place(event)))
            return is_used[i] = true;
    }
    return false;
}

static void find_harms(ReplayMatch *match, const ReplayStaging *staging, const GArray *events,
                       const RunResult *result)
{
    g_autofree bool *is_used = g_new0(bool, events->len + 1);
    for (guint i = 0; i < staging->cast->faults->len; i++) {
        const CastFault *fault = cast_fault(staging->cast, i);
        const LoggedFault kind = fault->logged->kind;
        const bool is_unnoticed = fault->ways == WAY_BIT(WAY_CRASH) && fault->logged->removed == NEVER;
        if (fault->logged->life == NOT_LOGGED || is_unnoticed)
            continue;
        match->harms++;
        match->harms_replayed += kind == FAULT_DOUBLED ? result->metrics[METRIC_DOUBLE_ASSIGNED] > 0
                                 : kind == FAULT_FATAL ? result->metrics[METRIC_FATAL_ERRORS] > 0
                                                       : is_replayed(staging, fault, events, is_used);
    }
}

static void grade_match(ReplayMatch *match, const ReplayStaging *staging)
{
    const int rebalances = match->paired + match->missed;
    const int unreplayed = match->harms - match->harms_replayed;
    int miscounted = 0;
    bool is_near = 4 * unreplayed <= match->harms && (match->paired > 0 || rebalances == 0) &&
                   4 * MAX(match->missed, match->extra) <= MAX(rebalances, 4);
    for (int metric = 0; metric < LOGGED_METRICS; metric++) {
        const int off =
            match->real[metric] != NOT_LOGGED ? abs(match->real[metric] - match->replayed[metric]) : 0;
        miscounted += off;
        is_near &= 4 * off <= MAX(match->real[metric], metric == METRIC_REBALANCES ? 4 : 0);
    }
    const int errors = miscounted + match->missed + match->extra + match->missized + 2 * unreplayed;
    match->misfit = errors + (double)match->furthest / (double)staging->tolerance / 2;
    match->grade = !is_near                         ? MATCH_NONE
                   : rebalances + match->harms == 0 ? MATCH_UNCHECKED
                   : errors == 0                    ? MATCH_CLOSE
                                                    : MATCH_ROUGH;
}

ReplayMatch match_find(const ReplayStaging *staging, const GArray *events, const RunResult *result)
{
    const GroupIncident *incident = staging->cast->incident;
    ReplayMatch match = {.real = {[METRIC_REBALANCES] = incident->rebalances,
                                  [METRIC_SESSION_EXPIRIES] = incident->session_expiries,
                                  [METRIC_POLL_TIMEOUTS] = incident->poll_timeouts},
                         .pairs = g_array_new(FALSE, FALSE, sizeof(RebalancePair))};
    g_autoptr(GPtrArray) generations = g_ptr_array_new();
    const Micros from = MAX(result->lineup->warmup, incident->start - staging->origin - staging->tolerance);
    for (guint i = 0; i < events->len; i++) {
        TraceEvent *event = &g_array_index(events, TraceEvent, i);
        if (event->at < from)
            continue;
        if (event->kind == TRACE_GENERATION)
            g_ptr_array_add(generations, event);
        match.replayed[METRIC_SESSION_EXPIRIES] +=
            event->kind == TRACE_MEMBER_REMOVED && event->cause == CAUSE_SESSION_EXPIRED;
        match.replayed[METRIC_POLL_TIMEOUTS] += event->kind == TRACE_POLL_TIMEOUT;
    }
    match.replayed[METRIC_REBALANCES] = (int)generations->len;
    pair_rebalances(&match, staging, generations);
    find_harms(&match, staging, events, result);
    grade_match(&match, staging);
    return match;
}

void match_clear(ReplayMatch *match)
{
    g_clear_pointer(&match->pairs, g_array_unref);
}

const char *match_grade_name(MatchGrade grade)
{
    return (const char *const[]){[MATCH_NONE] = "none",
                                 [MATCH_UNCHECKED] = "unchecked",
                                 [MATCH_ROUGH] = "rough",
                                 [MATCH_CLOSE] = "close"}[grade];
}
