/* The judge: the rule for each verdict. docs/results.md states the same rules. */
#include "observe/internal.h"
#include "observe/judge/flapping.h"
#include "observe/judge/guarantees.h"
#include "observe/judge/keeping_up.h"

#include <string.h>

/* This is longer than any default timeout, which could still have put the group right. */
#define STUCK_S 330.0

typedef bool (*VerdictRule)(const Scenario *scenario, const RunResult *result);

static bool has_double_owner(const Scenario *scenario, const RunResult *result)
{
    (void)scenario;
    return result->doubling.known;
}

static bool has_lost(const Scenario *scenario, const RunResult *result)
{
    (void)scenario;
    return result->metrics[METRIC_LOST] > (double)result->passed_over;
}

/* While a partition's offset has stood still, a member was too slow, came back, and then one was too slow
 * again. */
static bool is_livelocked(const Scenario *scenario, const RunResult *result)
{
    const Micros stalled_since = scenario->duration - result->stalled_at_end;
    Micros first_return = NEVER;
    for (guint i = 0; i < result->episodes->len; i++) {
        const Episode *episode = &g_array_index(result->episodes, Episode, i);
        const Departure *departure = &episode->departure;
        if (departure->at <= stalled_since || departure->root.kind != TRACE_BUSY)
            continue;
        if (departure->root.at >= first_return)
            return true;
        if (departure->root.length != NEVER)
            first_return = MIN(first_return, departure->root.at + departure->root.length);
    }
    return false;
}

static bool has_fatal_error(const Scenario *scenario, const RunResult *result)
{
    (void)scenario;
    return result->metrics[METRIC_FATAL_ERRORS] > 0;
}

static bool is_shut_out(const Scenario *scenario, const RunResult *result)
{
    (void)scenario;
    return guarantees_join_refusal(result) != ERROR_NONE;
}

static bool has_processed_nothing(const Scenario *scenario, const RunResult *result)
{
    (void)scenario;
    return result->processed_after_warmup == 0 &&
           result->metrics[METRIC_UNPROCESSED] > (double)result->passed_over;
}

/* A double assignment or a livelock is the better account of a partition without a single owner. */
static bool is_otherwise_explained(const RunResult *result)
{
    return result->doubled_at_end > 0 || verdict_has(&result->verdict, VERDICT_LIVELOCK);
}

static bool is_stuck(const Scenario *scenario, const RunResult *result)
{
    (void)scenario;
    return micros_to_seconds(result->waiting.misowned) >= STUCK_S && !is_otherwise_explained(result);
}

/* A deploy, a change of size, or a process that was started or stopped in good order. */
static bool was_asked_for(const Episode *episode)
{
    const Departure *departure = &episode->departure;
    if (episode->operation != NO_OPERATION)
        return true;
    if (departure->root.known)
        return departure->root.kind == TRACE_STOPPING && !departure->poll_timeout;
    return episode->cause == CAUSE_JOINED && episode->reason == JOIN_SUBSCRIBED;
}

/* A long rolling restart is a series of rebalances too, but it ends when the operator's work does. */
static bool is_unsettled(const Scenario *scenario, const RunResult *result)
{
    const double unsettled_s = result->metrics[METRIC_UNSETTLED_END_S];
    if (unsettled_s < STUCK_S || is_otherwise_explained(result) ||
        verdict_has(&result->verdict, VERDICT_STUCK))
        return false;
    const Micros since = scenario->duration - micros_round(unsettled_s * SECOND) - MINUTE;
    int asked_for = 0;
    int others = 0;
    for (guint i = 0; i < result->episodes->len; i++) {
        const Episode *episode = &g_array_index(result->episodes, Episode, i);
        /* The second round of a cooperative rebalance belongs to the first. */
        if (episode->began >= since && episode->reason != JOIN_PARTITIONS_REVOKED)
            ++*(was_asked_for(episode) ? &asked_for : &others);
    }
    return 2 * others >= asked_for;
}

static bool is_behind(const Scenario *scenario, const RunResult *result)
{
    return result->verdict.lag_grows || keeping_up_ends_with_backlog(scenario, result);
}

/* Failed commits explain a growing lag. Without them, it is the overload that starves a partition. */
static bool is_stalled(const Scenario *scenario, const RunResult *result)
{
    return keeping_up_commits_stall(scenario, result) &&
           (!result->verdict.lag_grows || result->metrics[METRIC_COMMIT_FAILURES] > 0);
}

static bool has_skipped(const Scenario *scenario, const RunResult *result)
{
    (void)scenario;
    return result->passed_over > result->passed_over_at_start;
}

static bool had_outage(const Scenario *scenario, const RunResult *result)
{
    (void)scenario;
    return result->outages.count > 0;
}

static bool is_flapping(const Scenario *scenario, const RunResult *result)
{
    return flapping_turns(scenario, result, &(int){0}) > 0;
}

static bool has_recovered(const Scenario *scenario, const RunResult *result)
{
    (void)scenario;
    return result->delays.count > 0 ||
           (result->last_delay.known && !verdict_has(&result->verdict, VERDICT_BEHIND) &&
            result->unowned_at_end == 0);
}

/* An eager rebalance leaves partitions without a holder for a few seconds, which is not worth telling. */
static bool is_unfinished(const Scenario *scenario, const RunResult *result)
{
    (void)scenario;
    return result->waiting.unheld >= 5 * SECOND && verdict_keeps_up(&result->verdict);
}

static bool had_only_passing_harm(const Scenario *scenario, const RunResult *result)
{
    (void)scenario;
    return result->verdict.all == 0 && (result->expulsions > 0 || result->metrics[METRIC_DUPLICATES] > 0);
}

static bool has_skipped_at_start(const Scenario *scenario, const RunResult *result)
{
    (void)scenario;
    return result->passed_over_at_start > 0;
}

static bool is_healthy(const Scenario *scenario, const RunResult *result)
{
    (void)scenario;
    return result->verdict.all == 0;
}

/* A rule may ask which of the graver codes apply, since they are decided before it. */
static const struct {
    const char *name;
    const char *word;
    VerdictRule applies;
} VERDICTS[VERDICT_COUNT] = {
    [VERDICT_DOUBLE_OWNERSHIP] = {"double_ownership", "DOUBLE OWNERSHIP", has_double_owner},
    [VERDICT_LOST] = {"lost", "LOST", has_lost},
    [VERDICT_LIVELOCK] = {"livelock", "LIVELOCK", is_livelocked},
    [VERDICT_FATAL_ERROR] = {"fatal_error", "FATAL ERROR", has_fatal_error},
    [VERDICT_SHUT_OUT] = {"shut_out", "SHUT OUT", is_shut_out},
    [VERDICT_NOTHING_PROCESSED] = {"nothing_processed", "NOTHING PROCESSED", has_processed_nothing},
    [VERDICT_STUCK] = {"stuck", "STUCK", is_stuck},
    [VERDICT_UNSETTLED] = {"unsettled", "UNSETTLED", is_unsettled},
    [VERDICT_BEHIND] = {"behind", "BEHIND", is_behind},
    [VERDICT_STALLED] = {"stalled", "STALLED", is_stalled},
    [VERDICT_SKIPPED] = {"skipped", "SKIPPED", has_skipped},
    [VERDICT_OUTAGE] = {"outage", "OUTAGE", had_outage},
    [VERDICT_FLAPPING] = {"flapping", "FLAPPING", is_flapping},
    [VERDICT_RECOVERED] = {"recovered", "RECOVERED", has_recovered},
    [VERDICT_UNFINISHED] = {"unfinished", "UNFINISHED", is_unfinished},
    [VERDICT_NO_LASTING_HARM] = {"no_lasting_harm", "NO LASTING HARM", had_only_passing_harm},
    [VERDICT_SKIPPED_AT_START] = {"skipped_at_start", "SKIPPED AT START", has_skipped_at_start},
    [VERDICT_HEALTHY] = {"healthy", "HEALTHY", is_healthy},
};

const char *verdict_code_name(VerdictCode code)
{
    return VERDICTS[code].name;
}

const char *verdict_word(VerdictCode code)
{
    return VERDICTS[code].word;
}

bool verdict_code_parse(const char *name, VerdictCode *code)
{
    for (*code = 0; *code < VERDICT_COUNT; ++*code)
        if (strcmp(name, VERDICTS[*code].name) == 0)
            return true;
    return false;
}

VerdictCode verdict_next(const Verdict *verdict, VerdictCode code)
{
    VerdictCode next = code == verdict->code ? 0 : code + 1;
    while (next < VERDICT_COUNT && (next == verdict->code || !verdict_has(verdict, next)))
        next++;
    return next;
}

void verdict_judge(const Scenario *scenario, RunResult *result)
{
    Verdict *verdict = &result->verdict;
    *verdict = (Verdict){.lag_grows = keeping_up_lag_grows(scenario, result)};
    for (VerdictCode code = 0; code < VERDICT_COUNT; code++)
        verdict->all |= (uint32_t)VERDICTS[code].applies(scenario, result) << code;
    g_assert(verdict->all != 0);
    verdict->code = (VerdictCode)g_bit_nth_lsf(verdict->all, -1);
    /* Both of these have passed, so a delay is the graver if it was a separate one, and far the longer. */
    const Spell *delay = &result->delays.worst;
    const Spell *outage = &result->outages.worst;
    if (verdict->code == VERDICT_OUTAGE && !verdict_has(verdict, VERDICT_FLAPPING) &&
        !spells_overlap(delay, outage) && delay->worst > 2 * outage->worst)
        verdict->code = VERDICT_RECOVERED;
}
