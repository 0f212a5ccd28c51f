#include "diagnose/trace/drafts.h"

#include "diagnose/history/id_matching.h"
#include "diagnose/history/member_ids.h"
#include "diagnose/history/rounds.h"
#include "diagnose/trace/logged_lineup.h"

#include <string.h>

static int consumer_of(const GroupIncident *incident, int life)
{
    return life != NOT_LOGGED ? incident_member_of(incident, life)->consumer : TRACE_NOBODY;
}

EventDraft *drafts_add(const EventDrafts *drafts, TraceKind kind, Micros at, int life)
{
    const GroupIncident *incident = drafts->incident;
    const EventDraft draft = {
        {.kind = kind,
         .at = at,
         .consumer = consumer_of(incident, life),
         .release = life != NOT_LOGGED ? incident_member_of(incident, life)->client : (Release){0},
         .reason = kind == TRACE_JOINING ? TRACE_UNKNOWN_REASON : 0,
         .records = kind == TRACE_BUSY ? -1 : 0},
        {.round = NOT_LOGGED}};
    g_array_append_val(drafts->drafts, draft);
    return &g_array_index(drafts->drafts, EventDraft, drafts->drafts->len - 1);
}

static Assignor assignor_of(const IncidentRound *round)
{
    for (Assignor assignor = 0; assignor <= ASSIGNOR_UNIFORM && round->protocol != NULL; assignor++)
        if (strcmp(assignor_wire_name(assignor), round->protocol) == 0)
            return assignor;
    return TRACE_UNKNOWN_ASSIGNOR;
}

static void add_removal(const EventDrafts *drafts, Micros at, int life, TraceCause cause)
{
    const IncidentMember *member = incident_member_of(drafts->incident, life);
    TraceEvent *event = &drafts_add(drafts, TRACE_MEMBER_REMOVED, at, life)->event;
    event->cause = cause;
    event->timeout = cause == CAUSE_LEFT              ? NEVER
                     : cause == CAUSE_SESSION_EXPIRED ? member->session_timeout
                                                      : member->poll_interval;
}

static void add_round(const EventDrafts *drafts, int number)
{
    const GroupIncident *incident = drafts->incident;
    const IncidentRound *round = incident_round(incident, number);
    const Micros next = number + 1 < (int)incident->rounds->len ? round[1].began : NEVER;
    if (MIN(round->joined, next) < incident->start)
        return;
    const Micros began = MAX(round->began, incident->start);
    if (round->is_trigger_inferred && (round->cause == CAUSE_LEFT || round->cause == CAUSE_SESSION_EXPIRED))
        add_removal(drafts, began, round->trigger, round->cause);
    EventDraft *draft = drafts_add(drafts, TRACE_REBALANCE_BEGAN, began, round->trigger);
    draft->event.cause = round->cause;
    draft->event.reason = round->reason;
    draft->source = (EpisodeSource){number, round->opening};
    if (round->joined == NEVER)
        return;
    const Micros joined = CLAMP(round->joined, began, MAX(next, began));
    TraceEvent *event =
        &drafts_add(drafts, TRACE_GENERATION, joined, round->is_kip848 ? NOT_LOGGED : round->awaited)->event;
    event->generation = MAX(round->generation, 0);
    event->members = round->members;
    event->assignor = assignor_of(round);
    event->cause = round->end_cause;
    event->leader = round->is_kip848                            ? TRACE_NOBODY
                    : consumer_of(incident, round->leader) >= 0 ? consumer_of(incident, round->leader)
                                                                : TRACE_SOMEBODY;
    /* The next rebalance cuts short one whose assignment the coordinator never got. */
    const bool is_cut_short =
        round->stable == NEVER && !round->is_inferred && !round->is_kip848 && next - joined < 10 * SECOND;
    if (round->members > 0 && !is_cut_short)
        drafts_add(drafts, TRACE_STABLE,
                   round->stable != NEVER ? CLAMP(round->stable, joined, MAX(next, joined)) : joined,
                   round->is_kip848 ? round->awaited : NOT_LOGGED)
            ->event.generation = MAX(round->generation, 0);
}

void drafts_add_rounds(const EventDrafts *drafts)
{
    const GroupIncident *incident = drafts->incident;
    for (guint i = 0; i < incident->clues->len; i++) {
        const Clue *clue = incident->clues->pdata[i];
        if (clue->life == NOT_LOGGED)
            continue;
        if (clue_is_removal(clue))
            add_removal(drafts, clue->at, clue->life, rounds_cause_of(clue));
        if (clue->kind == CLUE_MEMBER_REPLACED) {
            const int taker = member_ids_find_rival(incident, clue->life, clue->at);
            drafts_add(drafts, TRACE_MEMBER_REPLACED, clue->at, taker != NOT_LOGGED ? taker : clue->life)
                ->source.clue = clue;
        }
    }
    for (int i = 0; i < (int)incident->rounds->len; i++)
        add_round(drafts, i);
}

static void add_stretch(const EventDrafts *drafts, const IncidentFault *fault, bool is_pause)
{
    /* The story would give a false start and length to one that began before the trace does. */
    const Micros at = fault->at;
    if (at < drafts->incident->start || at >= fault->seen || fault->until <= at)
        return;
    TraceEvent *event = &drafts_add(drafts, is_pause ? TRACE_PAUSED : TRACE_BUSY, at, fault->life)->event;
    const Micros length = fault->until != NEVER ? fault->until - at : NEVER;
    event->cause = fault->kind == FAULT_GC_PAUSE ? CAUSE_GC
                   : fault->was_retrying         ? CAUSE_BACKOFF
                                                 : CAUSE_NONE;
    event->length = is_pause ? length : 0;
    event->since = is_pause ? 0 : at - drafts->incident->start;
    if (fault->until != NEVER)
        drafts_add(drafts, is_pause ? TRACE_RESUMED : TRACE_BUSY_ENDED, fault->until, fault->life)
            ->event.length = is_pause ? 0 : length;
}

static void add_doubling(const EventDrafts *drafts, const IncidentFault *fault)
{
    const int partition = logged_lineup_partition(drafts->lineup, fault->partition);
    const IncidentRound *round = incident_round(drafts->incident, fault->round);
    for (int i = 0; i < 2 && partition != NOT_LOGGED; i++) {
        TraceEvent *event =
            &drafts_add(drafts, TRACE_SHARE, round->joined, i == 0 ? fault->life : fault->other)->event;
        event->generation = MAX(round->generation, 0);
        event->partitions = partition_list_copy(&partition, 1);
    }
}

void drafts_add_faults(const EventDrafts *drafts)
{
    const GroupIncident *incident = drafts->incident;
    for (guint i = 0; i < incident->faults->len; i++) {
        const IncidentFault *fault = incident_fault(incident, i);
        const IncidentCause cause = fault_cause(fault->kind);
        if (cause == CAUSED_BY_PAUSE || cause == CAUSED_BY_SLOW_PROCESSING)
            add_stretch(drafts, fault, cause == CAUSED_BY_PAUSE);
        if (fault->kind == FAULT_DOUBLED)
            add_doubling(drafts, fault);
        if (fault->kind == FAULT_FENCED)
            drafts_add(drafts, TRACE_CLIENT_ERROR, fault->seen, fault->life)->event.error = fault->error;
    }
    for (guint i = 0; i < incident->timeouts->len; i++) {
        const Clue *clue = incident->timeouts->pdata[i];
        /* The coordinator may log the leave a moment before the client logs why. */
        drafts_add(drafts, TRACE_POLL_TIMEOUT,
                   MAX(clue->at - 50 * MILLISECOND, MIN(clue->at, incident->start)), clue->life)
            ->event.timeout = incident_member_of(incident, clue->life)->poll_interval;
    }
    for (int i = 0; i < drafts->lineup->topic_count; i++) {
        const LineupTopic *topic = &drafts->lineup->topics[i];
        for (guint j = 0; j < incident->topics->len && topic->partitions < topic->most_partitions; j++) {
            const IncidentTopic *logged = &g_array_index(incident->topics, IncidentTopic, j);
            if (strcmp(logged->name, topic->name) != 0)
                continue;
            TraceEvent *event =
                &drafts_add(drafts, topic->partitions > 0 ? TRACE_PARTITIONS_ADDED : TRACE_TOPIC_CREATED,
                            logged->grew_at, NOT_LOGGED)
                     ->event;
            event->group = TRACE_NOBODY;
            event->topic = i;
            event->topic_size = topic->most_partitions;
        }
    }
}
