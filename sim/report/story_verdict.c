/* What a run comes to. Each finding is a headline and an explanation, or nothing; the worst comes first. */
#include "observe/flapping.h"
#include "observe/guarantees.h"
#include "report/prose.h"
#include "report/story.h"

#include <math.h>

typedef struct Finding {
    GString *headline;
    GString *detail;
} Finding;

typedef bool (*Finder)(const Scenario *scenario, const RunResult *result, Finding finding);

static bool find_double_owner(const Scenario *scenario, const RunResult *result, Finding finding)
{
    const Doubling *doubling = &result->doubling;
    if (!doubling->known)
        return false;
    g_autofree char *partition = scenario_partition_name(scenario, doubling->partition);
    g_string_printf(
        finding.headline, "DOUBLE OWNERSHIP: %s was given to both %s and %s at %s%s.", partition,
        scenario->consumers[doubling->owners[0]].name, scenario->consumers[doubling->owners[1]].name,
        prose_moment(doubling->at, scenario->duration).text,
        result->doubled_at_end > 0 ? ", and the duplicates do not stop" : ", until a later rebalance");
    g_string_printf(
        finding.detail,
        "The second owner has repeated %s. Both members claimed the partition, and the leader's %s %s",
        prose_count(result->metrics[METRIC_DOUBLE_OWNER_DUPLICATES], "record").text,
        assignor_class_name(doubling->assignor),
        doubling->leader_compares_claims ? "let both claims stand (KAFKA-12984, fixed in client 2.8.1)."
                                         : "does not compare claims (KAFKA-7026, fixed in client 2.3.0).");
    return true;
}

static bool find_nothing_processed(const Scenario *scenario, const RunResult *result, Finding finding)
{
    if (result->metrics[METRIC_PROCESSED] > 0 || result->metrics[METRIC_PRODUCED] == 0)
        return false;
    g_string_printf(finding.headline, "NOTHING PROCESSED of %s%s.",
                    prose_count(result->metrics[METRIC_PRODUCED], "record").text,
                    scenario->warmup > 0 ? " that came after the warm-up" : "");
    return true;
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

static bool find_livelock(const Scenario *scenario, const RunResult *result, Finding finding)
{
    if (!is_livelocked(scenario, result))
        return false;
    g_string_printf(
        finding.headline,
        "LIVELOCK: the group keeps rebalancing, and a partition has had no commit for the last %s.",
        units_readable(result->stalled_at_end).text);
    g_string_assign(finding.detail, "A member is out of the group by the time that it commits, so the next "
                                    "owner reads the same records again.");
    return true;
}

static bool find_loss(const Scenario *scenario, const RunResult *result, Finding finding)
{
    const double lost = result->metrics[METRIC_LOST];
    const double passed_over = MIN((double)result->passed_over, lost);
    if (lost == 0)
        return false;
    g_string_printf(finding.headline, "%s: %s will never be processed.",
                    passed_over == lost ? "SKIPPED" : "LOST", prose_count(lost, "record").text);
    if (passed_over > 0)
        g_string_append_printf(
            finding.detail,
            "auto.offset.reset=latest passed over %s written before a partition's first read. ",
            units_count(passed_over).text);
    if (lost == passed_over)
        return true;
    const ConsumerSpec *early = guarantees_early_committer(scenario);
    g_string_append_printf(finding.detail, "%s had been committed but not finished when a process ended.",
                           units_count(lost - passed_over).text);
    if (early != NULL)
        g_string_append(
            finding.detail,
            early->behaviour.auto_commits_outside_poll
                ? " librdkafka commits in the background what poll has handed over. Set "
                  "enable.auto.offset.store=false, and store each offset when its record is finished."
                : " An automatic commit covers what poll has handed to the workers. Set "
                  "enable.auto.commit=false, and commit what they have finished.");
    return true;
}

static bool find_fatal_error(const Scenario *scenario, const RunResult *result, Finding finding)
{
    const Episode *first = &result->first_fatal;
    const double count = result->metrics[METRIC_FATAL_ERRORS];
    if (count == 0)
        return false;
    g_string_printf(finding.headline, "FATAL ERROR: %s failed with %s at %s.",
                    scenario->consumers[first->consumer].name, error_name_for(first->error, first->client),
                    prose_moment(first->began, scenario->duration).text);
    if (count > 1)
        g_string_printf(finding.detail, "There were %s fatal errors in all.", units_count(count).text);
    return true;
}

/* What ends a Java process, librdkafka only reports. */
static bool find_refusal(const Scenario *scenario, const RunResult *result, Finding finding)
{
    const KafkaError refusal = guarantees_join_refusal(result);
    (void)scenario;
    if (refusal == ERROR_NONE)
        return false;
    g_string_printf(finding.headline, "SHUT OUT: the coordinator refused %s with %s.",
                    prose_count((double)result->rdkafka_log.errors[refusal], "join").text,
                    error_code_name(refusal));
    g_string_assign(finding.detail,
                    "A librdkafka member that is refused keeps running and tries again, so it "
                    "looks alive while it reads nothing.");
    return true;
}

/* Longer than any default timeout, which could still have put it right. */
#define STUCK_S 330.0

static bool find_stuck(const Scenario *scenario, const RunResult *result, Finding finding)
{
    const double misowned_s = result->metrics[METRIC_MISOWNED_END_S];
    const double unsettled_s = result->metrics[METRIC_UNSETTLED_END_S];
    if (MAX(misowned_s, unsettled_s) < STUCK_S || result->doubled_at_end > 0 ||
        is_livelocked(scenario, result))
        return false;
    if (misowned_s >= STUCK_S)
        g_string_printf(finding.headline, "STUCK: a partition has had %s for the last %s.",
                        result->unowned_at_end > 0 ? "no owner" : "two owners",
                        prose_seconds(misowned_s).text);
    else
        g_string_printf(finding.headline,
                        "UNSETTLED: the run ends with %s of rebalances, never a minute apart.",
                        prose_seconds(unsettled_s).text);
    return true;
}

static bool find_backlog(const Scenario *scenario, const RunResult *result, Finding finding)
{
    const double *metrics = result->metrics;
    const double oldest_s = metrics[METRIC_OLDEST_UNPROCESSED_S];
    const double noteworthy_s = CLAMP(micros_to_seconds(scenario->duration) / 50, 2, 30);
    if (oldest_s < noteworthy_s ||
        (!isnan(metrics[METRIC_DRAIN_S]) && result->unowned_at_end == 0 && oldest_s < 60))
        return false;
    g_string_printf(finding.headline, "BEHIND: the run ends with a lag of %s, the oldest waiting for %s.",
                    prose_count(metrics[METRIC_LAG_END], "record").text,
                    prose_seconds(metrics[METRIC_OLDEST_UNPROCESSED_S]).text);
    if (result->unowned_at_end > 0)
        g_string_printf(finding.detail, "%s then had no running owner.",
                        prose_count(result->unowned_at_end, "partition").text);
    return true;
}

static bool find_flapping(const Scenario *scenario, const RunResult *result, Finding finding)
{
    const Micros length = scenario->duration - scenario->warmup;
    int entry = 0;
    const int turns = flapping_turns(scenario, result, &entry);
    if (turns == 0)
        return false;
    g_string_printf(finding.headline, "FLAPPING: the autoscaler shrank %s and grew it again %d times in %s.",
                    scenario->entries[entry].name, turns, units_readable(length).text);
    g_string_printf(
        finding.detail,
        "Lag says little of how many pods it takes to keep up, and each change of size adds some. It "
        "took %s pod-hours. Try a higher \"min\", \"lag_threshold\" or \"scale_up_window\".",
        prose_amount(result->metrics[METRIC_CONSUMER_HOURS]).text);
    return true;
}

static bool find_the_rest(const Scenario *scenario, const RunResult *result, Finding finding)
{
    const double *metrics = result->metrics;
    (void)scenario;
    g_string_printf(finding.headline, "%s: %s",
                    result->expulsions > 0 || metrics[METRIC_DUPLICATES] > 0 ? "NO LASTING HARM" : "HEALTHY",
                    prose_count(metrics[METRIC_REBALANCES], "rebalance").text);
    if (result->expulsions > 0)
        g_string_append_printf(finding.headline, ", %s",
                               prose_count((double)result->expulsions, "expulsion").text);
    g_string_append(finding.headline, ", no double assignment");
    if (!isnan(metrics[METRIC_LATENCY_MAX_S]))
        g_string_append_printf(finding.headline, ", worst latency %s",
                               prose_seconds(metrics[METRIC_LATENCY_MAX_S]).text);
    g_string_append_c(finding.headline, '.');
    return true;
}

static const Finder FINDERS[] = {find_double_owner, find_livelock,          find_fatal_error,
                                 find_refusal,      find_nothing_processed, find_loss,
                                 find_stuck,        find_backlog,           find_flapping};

char *story_headline(const Scenario *scenario, const RunResult *result)
{
    g_autoptr(GString) detail = g_string_new("");
    const Finding finding = {g_string_new(""), detail};
    size_t i = 0;
    while (i < G_N_ELEMENTS(FINDERS) && !FINDERS[i](scenario, result, finding))
        i++;
    if (i == G_N_ELEMENTS(FINDERS))
        find_the_rest(scenario, result, finding);
    return g_string_free(finding.headline, FALSE);
}

static bool append_finding(GString *out, Finder find, const Scenario *scenario, const RunResult *result)
{
    g_autoptr(GString) headline = g_string_new("");
    g_autoptr(GString) detail = g_string_new("");
    if (!find(scenario, result, (Finding){headline, detail}))
        return false;
    prose_wrap(out, "", headline->str);
    if (detail->len > 0)
        prose_wrap(out, "  ", detail->str);
    return true;
}

void story_append_verdict(GString *out, const Scenario *scenario, const RunResult *result)
{
    bool any = false;
    for (size_t i = 0; i < G_N_ELEMENTS(FINDERS); i++)
        any |= append_finding(out, FINDERS[i], scenario, result);
    if (!any)
        append_finding(out, find_the_rest, scenario, result);
    const double lasting = result->metrics[METRIC_DOUBLE_OWNER_DUPLICATES];
    const double once = result->metrics[METRIC_DUPLICATES] - lasting;
    if (once == 0 || is_livelocked(scenario, result))
        return;
    g_autofree char *text =
        g_strdup_printf("%s%s repeated at a hand-over: the next owner starts from the last commit. Any "
                        "expulsion, crash or failed commit does that, and it ends by itself.",
                        lasting > 0 ? "Apart from that, " : "", prose_count(once, "record").text);
    prose_wrap(out, "  ", text);
}
