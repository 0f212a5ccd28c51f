#include "observe/judge/judge.h"

#include "engine/assertion.h"
#include "kafka/behaviour.h"

#include <math.h>

/* This is longer than any default timeout, which could still have put the group right. */
#define STUCK_S 330.0

/* An autoscaler flaps if it turns round this often, in all and in each hour. */
enum { FLAPS_AN_HOUR = 3 };

typedef bool (*VerdictRule)(const RunResult *result);

static bool has_double_owner(const RunResult *result)
{
    return result->doubling.known;
}

static bool has_lost(const RunResult *result)
{
    return result->metrics[METRIC_LOST] > (double)result->accounts.passed_over;
}

static bool is_blocked(const RunResult *result)
{
    return result->accounts.blockage.known;
}

/* While a partition's offset has stood still, a member was too slow, came back, and then one was too slow
 * again. */
static bool is_livelocked(const RunResult *result)
{
    const Micros stalled_since = result->lineup->duration - result->accounts.commit_stall;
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

static bool has_fatal_error(const RunResult *result)
{
    return result->metrics[METRIC_FATAL_ERRORS] > 0;
}

/* A refusal that ends a process is followed by a fatal error, so any beyond those were outlived. */
static bool has_framework_outlived(const RunResult *result, int64_t refusals)
{
    bool may_outlive = false;
    for (int entry = 0; entry < result->lineup->entry_count; entry++)
        may_outlive |= result->lineup->entries[entry].outlives_refused_join;
    return may_outlive && (double)refusals > result->metrics[METRIC_FATAL_ERRORS];
}

JoinRefusal judge_join_refusal(const RunResult *result)
{
    static const KafkaError refusals[] = {ERROR_INCONSISTENT_GROUP_PROTOCOL, ERROR_INVALID_SESSION_TIMEOUT,
                                          ERROR_GROUP_MAX_SIZE_REACHED};
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++) {
        for (guint j = 0; j < result->logged->len; j++) {
            const LoggedErrors *logged = &g_array_index(result->logged, LoggedErrors, j);
            const int64_t count = logged->errors[refusals[i]];
            const bool client_retries = behaviour_of_client(logged->client).retries_refused_join;
            if (count > 0 && (client_retries || has_framework_outlived(result, count)))
                return (JoinRefusal){refusals[i], count, logged->client.family, !client_retries};
        }
    }
    return (JoinRefusal){.error = ERROR_NONE};
}

static bool is_shut_out(const RunResult *result)
{
    return judge_join_refusal(result).error != ERROR_NONE;
}

static bool has_processed_nothing(const RunResult *result)
{
    return result->accounts.processed_after_warmup == 0 &&
           result->metrics[METRIC_UNPROCESSED] > (double)result->accounts.passed_over;
}

/* A double assignment or a livelock is the better account of a partition without a single owner. */
static bool is_otherwise_explained(const RunResult *result)
{
    return result->doubled_at_end > 0 || verdict_has(&result->verdict, VERDICT_LIVELOCK);
}

static bool is_stuck(const RunResult *result)
{
    return micros_to_seconds(result->misowned) >= STUCK_S && !is_otherwise_explained(result);
}

/* Whether it came of a deploy, a change of size, or a process that was started or stopped in good order. */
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
static bool is_unsettled(const RunResult *result)
{
    const double unsettled_s = result->metrics[METRIC_UNSETTLED_END_S];
    if (unsettled_s < STUCK_S || is_otherwise_explained(result) ||
        verdict_has(&result->verdict, VERDICT_STUCK))
        return false;
    const Micros since = result->lineup->duration - micros_round(unsettled_s * SECOND) - MINUTE;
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

static bool ends_with_backlog(const RunResult *result)
{
    const Accounts *accounts = &result->accounts;
    const Micros duration = result->lineup->duration;
    const Micros wait = accounts->wait_in_backlog;
    if (accounts->wait_in_blackout >= LEAST_BLACKOUT ||
        accounts->unheld.worst >= CLAMP(duration / 4, LEAST_BACKLOG, LONG_SPELL))
        return true;
    /* The run may have ended while the group was replacing a member, which says nothing of its capacity. */
    if (wait < LONG_SPELL && wait < accounts->unheld.worst + LEAST_BACKLOG)
        return false;
    /* A brief delay of a kind that the group has already got over once in this run is no backlog. */
    const bool was_behind_for_longer = !isnan(result->metrics[METRIC_DRAIN_S]);
    return wait >= (was_behind_for_longer ? LONG_SPELL : CLAMP(duration / 50, LEAST_BACKLOG, LONG_SPELL / 2));
}

static bool is_behind(const RunResult *result)
{
    return result->verdict.lag_grows || ends_with_backlog(result);
}

/* A long batch holds commits up too, so it takes longer to call a stall where nothing has failed. */
static bool commits_stall(const RunResult *result)
{
    const double *metrics = result->metrics;
    const Micros length = result->lineup->duration - result->lineup->warmup;
    const bool troubled = result->unowned_at_end > 0 || metrics[METRIC_COMMIT_FAILURES] > 0 ||
                          metrics[METRIC_POLL_TIMEOUTS] > 0 || metrics[METRIC_SESSION_EXPIRIES] > 0;
    Micros limit = MAX(length / (troubled ? 4 : 2), SECOND);
    if (!troubled)
        limit = MAX(limit, MIN(result->accounts.usual_wait, length));
    return result->accounts.commit_stall >= MAX(limit, 3 * result->accounts.auto_commit_interval);
}

/* Failed commits explain a growing lag. Without them, it is the overload that starves a partition. */
static bool is_stalled(const RunResult *result)
{
    return commits_stall(result) &&
           (!result->verdict.lag_grows || result->metrics[METRIC_COMMIT_FAILURES] > 0);
}

static bool has_given_up(const RunResult *result)
{
    return result->metrics[METRIC_GIVEN_UP] > 0;
}

static bool has_skipped(const RunResult *result)
{
    return result->accounts.passed_over > result->accounts.passed_over_at_start;
}

static bool had_outage(const RunResult *result)
{
    return result->accounts.outages.count > 0;
}

int judge_flapping_turns(const RunResult *result, int *entry)
{
    const Micros length = result->lineup->duration - result->lineup->warmup;
    for (*entry = 0; *entry < result->lineup->entry_count; ++*entry) {
        const int turns = result->entries[*entry].turns;
        if (turns >= FLAPS_AN_HOUR && turns * HOUR >= FLAPS_AN_HOUR * length)
            return turns;
    }
    return 0;
}

static bool is_flapping(const RunResult *result)
{
    return judge_flapping_turns(result, &(int){0}) > 0;
}

static bool has_recovered(const RunResult *result)
{
    return result->accounts.delays.count > 0 ||
           (result->accounts.last_delay.known && !verdict_has(&result->verdict, VERDICT_BEHIND) &&
            result->unowned_at_end == 0);
}

/* An eager rebalance leaves partitions without a holder for a few seconds, which is not worth telling. */
static bool is_unfinished(const RunResult *result)
{
    return run_result_unheld(result)->worst >= 5 * SECOND && verdict_keeps_up(&result->verdict);
}

static bool had_only_passing_harm(const RunResult *result)
{
    return result->verdict.all == 0 && (result->expulsions > 0 || result->metrics[METRIC_DUPLICATES] > 0);
}

static bool has_skipped_at_start(const RunResult *result)
{
    return result->accounts.passed_over_at_start > 0;
}

static bool is_healthy(const RunResult *result)
{
    return result->verdict.all == 0;
}

/* A rule may ask which of the graver codes apply, since they are decided before it. */
static const VerdictRule RULES[VERDICT_COUNT] = {
    [VERDICT_DOUBLE_OWNERSHIP] = has_double_owner,
    [VERDICT_LOST] = has_lost,
    [VERDICT_BLOCKED] = is_blocked,
    [VERDICT_LIVELOCK] = is_livelocked,
    [VERDICT_FATAL_ERROR] = has_fatal_error,
    [VERDICT_SHUT_OUT] = is_shut_out,
    [VERDICT_NOTHING_PROCESSED] = has_processed_nothing,
    [VERDICT_STUCK] = is_stuck,
    [VERDICT_UNSETTLED] = is_unsettled,
    [VERDICT_BEHIND] = is_behind,
    [VERDICT_STALLED] = is_stalled,
    [VERDICT_GIVEN_UP] = has_given_up,
    [VERDICT_SKIPPED] = has_skipped,
    [VERDICT_OUTAGE] = had_outage,
    [VERDICT_FLAPPING] = is_flapping,
    [VERDICT_RECOVERED] = has_recovered,
    [VERDICT_UNFINISHED] = is_unfinished,
    [VERDICT_NO_LASTING_HARM] = had_only_passing_harm,
    [VERDICT_SKIPPED_AT_START] = has_skipped_at_start,
    [VERDICT_HEALTHY] = is_healthy,
};

void judge_run(RunResult *result)
{
    Verdict *verdict = &result->verdict;
    *verdict = (Verdict){.lag_grows = accounts_show_growing_lag(&result->accounts)};
    for (VerdictCode code = 0; code < VERDICT_COUNT; code++)
        verdict->all |= (uint32_t)RULES[code](result) << code;
    RUN_ASSERT(verdict->all != 0);
    verdict->code = (VerdictCode)g_bit_nth_lsf(verdict->all, -1);
    /* Both of these have passed, so a delay is the graver if it was a separate one, and far the longer. */
    const Spell *delay = &result->accounts.delays.worst;
    const Spell *outage = &result->accounts.outages.worst;
    if (verdict->code == VERDICT_OUTAGE && !verdict_has(verdict, VERDICT_FLAPPING) &&
        !spells_overlap(delay, outage) && delay->worst > 2 * outage->worst)
        verdict->code = VERDICT_RECOVERED;
}
