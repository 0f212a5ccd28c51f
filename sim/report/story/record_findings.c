/* The findings about records: those that are lost, late or left waiting. */
#include "kafka/family.h"
#include "report/page/prose.h"
#include "report/story/failures.h"
#include "report/story/own_words.h"
#include "report/story/verdict_words.h"

void tell_lost(const Telling *telling)
{
    const double lost = telling->result->metrics[METRIC_LOST] - (double)telling->result->accounts.passed_over;
    const EarlyCommits *early = &telling->result->accounts.early_commits;
    g_string_append_printf(telling->headline, ": %s will never be processed.",
                           prose_count(lost, "record").text);
    g_string_printf(telling->detail, "%s had been committed but not finished when a process ended.",
                    units_count(lost).text);
    if (early->known && early->in_background && early->client.family->log->commits_early != NULL)
        g_string_append_printf(telling->detail, " %s", early->client.family->log->commits_early);
    else if (early->known)
        story_append_spelt(telling->detail, telling->result->lineup,
                           " An automatic commit covers what poll has handed to the workers. Set "
                           "enable.auto.commit=false, and commit what they have finished.");
    else if (telling->result->first_fatal.error == ERROR_RECORD_FAILED)
        story_append_spelt(
            telling->detail, telling->result->lineup,
            " A consumer that commits automatically commits all that it has polled as it closes, "
            "a record that has failed too. Set enable.auto.commit=false.");
}

/* Names what kept the last member that was too slow, if that was not its own work. */
static void append_livelock_cause(const Telling *telling)
{
    const RunResult *result = telling->result;
    for (guint i = result->episodes->len; i-- > 0;) {
        const Incident *root = &g_array_index(result->episodes, Episode, i).departure.root;
        if (root->kind != TRACE_BUSY)
            continue;
        if (root->cause == CAUSE_BACKOFF)
            g_string_append_printf(telling->detail, " It sleeps in back-offs until %s.",
                                   behaviour_of_client(root->client).has_no_poll_timeout
                                       ? "it is expelled"
                                       : "its poll interval is over");
        else if (root->delayed_share > 0.5)
            g_string_append_printf(telling->detail,
                                   " It spends most of each batch held up by %s. More pods cannot help, as "
                                   "they share that dependency.",
                                   result->lineup->dependencies[root->dependency].name);
        return;
    }
}

void tell_livelock(const Telling *telling)
{
    g_string_append_printf(
        telling->headline,
        ": the group keeps rebalancing, and a partition has had no commit for the last %s.",
        units_readable(telling->result->accounts.commit_stall).text);
    g_string_assign(telling->detail, "A member is out of the group by the time that it commits, so the next "
                                     "owner reads the same records again.");
    append_livelock_cause(telling);
}

void tell_nothing_processed(const Telling *telling)
{
    g_string_append_printf(telling->headline, " of %s%s.",
                           prose_count(telling->result->metrics[METRIC_UNPROCESSED], "record").text,
                           telling->result->lineup->warmup > 0 ? ", after the warm-up" : "");
}

static void append_growth(const Telling *telling)
{
    const RunResult *result = telling->result;
    const HotPartition *hot = &result->accounts.hot_partition;
    const Overload *overload = &result->accounts.overload;
    const DependencyOverload *shared = &result->accounts.dependency_overload;
    if (shared->known) {
        g_autofree char *name = story_dependency_capacity(&result->lineup->dependencies[shared->dependency]);
        g_string_append_printf(telling->detail,
                               " The records that arrive need %.0f%% of %s, so lag keeps growing. More pods "
                               "cannot help: each call then waits longer.",
                               100 * shared->load, name);
    } else if (hot->known) {
        /* One consumer reads a partition, so no number of them helps where a single partition is too much. */
        g_autofree char *partition = lineup_partition_name(result->lineup, hot->partition);
        g_string_append_printf(
            telling->detail,
            " The records of %s alone need %.0f%% of a consumer's time, so lag keeps growing, "
            "and more pods cannot help.",
            partition, 100 * hot->load);
    } else if (overload->known && !verdict_has(&result->verdict, VERDICT_LIVELOCK)) {
        /* In a livelock who holds what changes all the time, so no one consumer is named. */
        g_string_append_printf(
            telling->detail, " The records that arrive for %s need %.0f%% of its time, so lag keeps growing.",
            result->lineup->consumers[overload->consumer].name, 100 * overload->load);
    } else {
        g_string_append(telling->detail, " Lag keeps growing.");
    }
}

static bool has_failed_since(const RunResult *result, Micros since)
{
    for (guint i = 0; i < result->failures->len; i++)
        if (g_array_index(result->failures, FailureTotal, i).last_at >= since)
            return true;
    return false;
}

void tell_behind(const Telling *telling)
{
    const RunResult *result = telling->result;
    const double oldest_s = result->metrics[METRIC_OLDEST_UNPROCESSED_S];
    const Spell *unheld = run_result_unheld(telling->result);
    g_string_append_printf(telling->headline, ": the run ends with a lag of %s, the oldest waiting for %s.",
                           prose_count(result->metrics[METRIC_LAG_END], "record").text,
                           prose_seconds(oldest_s).text);
    if (result->unowned_at_end > 0)
        g_string_printf(telling->detail, "%s then had no running owner.",
                        prose_count(result->unowned_at_end, "partition").text);
    if (result->verdict.lag_grows)
        append_growth(telling);
    if (!verdict_has(&result->verdict, VERDICT_STUCK) && !telling_add_hung_consumer(telling, oldest_s))
        telling_add_cause(telling, result->accounts.last_delay.known ? &result->accounts.last_delay : unheld);
    if (!verdict_has(&result->verdict, VERDICT_BLOCKED) &&
        has_failed_since(result, result->lineup->duration - micros_round(oldest_s * SECOND)))
        g_string_append(telling->detail,
                        " Attempts failed while it waited, and retries hold up the records behind them.");
    if (result->accounts.backlog_falls && !result->verdict.lag_grows && result->unowned_at_end == 0)
        g_string_append(telling->detail,
                        " Lag is falling, and a longer run would show when it has caught up.");
}

void tell_stalled(const Telling *telling)
{
    g_string_append_printf(telling->headline, ": a partition has had no commit for the last %s.",
                           units_readable(telling->result->accounts.commit_stall).text);
    g_string_assign(telling->detail, "Records wait beyond its committed offset. Its next owner would repeat "
                                     "any that have been processed.");
}

void tell_skipped(const Telling *telling)
{
    const double skipped =
        (double)(telling->result->accounts.passed_over - telling->result->accounts.passed_over_at_start);
    g_string_append_printf(telling->headline, ": %s will never be processed.",
                           prose_count(skipped, "record").text);
    story_append_spelt(telling->detail, telling->result->lineup, "auto.offset.reset=latest");
    g_string_append_printf(telling->detail, " passed over %s written before a partition's first read.",
                           units_count(skipped).text);
}

static void append_others(const Telling *telling, int count, const char *noun)
{
    if (count > 1)
        g_string_append_printf(telling->detail, " That was the worst of %s.", prose_count(count, noun).text);
}

void tell_outage(const Telling *telling)
{
    const RunResult *result = telling->result;
    const Spell *outage = &result->accounts.outages.worst;
    const Spell *delay = &result->accounts.delays.worst;
    const int group_partitions = telling->result->lineup->group_partition_count;
    g_autofree char *which = outage->group_partitions >= group_partitions
                                 ? g_strdup(group_partitions > 1 ? "every partition" : "the partition")
                                 : g_strdup_printf("%d of %s", outage->group_partitions,
                                                   prose_count(group_partitions, "partition").text);
    g_string_append_printf(telling->headline, ": %s %s for %s%s, from %s.", which,
                           mishap_cuts_off(&outage->cause) ? "went unread" : "had no running consumer",
                           outage->until - outage->from > outage->worst + SECOND ? "up to " : "",
                           units_readable(outage->worst).text, telling_moment(telling, outage->from).text);
    telling_add_cause(telling, outage);
    if (delay_is_of_outage(result, delay))
        g_string_append_printf(telling->detail, " Records took up to %s, and the group had caught up at %s.",
                               units_readable(delay->worst).text, telling_moment(telling, delay->until).text);
    append_others(telling, result->accounts.outages.count, "outage");
}

void tell_recovered(const Telling *telling)
{
    const RunResult *result = telling->result;
    const bool ended = result->accounts.delays.count > 0 &&
                       (verdict_has(&result->verdict, VERDICT_BEHIND) ||
                        result->accounts.delays.worst.worst >= result->accounts.last_delay.worst);
    const Spell *delay = ended ? &result->accounts.delays.worst : &result->accounts.last_delay;
    g_string_append_printf(
        telling->headline, ": records took up to %s from %s on, and the group had %s at %s.",
        units_readable(delay->worst).text, telling_moment(telling, delay->from).text,
        ended ? "caught up" : "nearly caught up", telling_moment(telling, delay->until).text);
    telling_add_cause(telling, delay);
    append_others(telling, result->accounts.delays.count + !ended, "such delay");
    if (result->expulsions > 0 && result->verdict.code == VERDICT_RECOVERED)
        g_string_append_printf(telling->detail, " The run had %s and %s.",
                               prose_count(result->metrics[METRIC_REBALANCES], "rebalance").text,
                               prose_count((double)result->expulsions, "expulsion").text);
}

void tell_skipped_at_start(const Telling *telling)
{
    const RunResult *result = telling->result;
    g_string_append_printf(telling->headline, ": %s came before the group's first read%s.",
                           prose_count((double)result->accounts.passed_over_at_start, "record").text,
                           result->verdict.code == VERDICT_SKIPPED_AT_START ? "; the rest is healthy" : "");
    story_append_spelt(telling->detail, result->lineup,
                       "auto.offset.reset=latest passes over them, so they count as lost. A "
                       "\"warmup\" leaves the group's start out.");
}
