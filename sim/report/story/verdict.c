/* The judge's verdict in words. Each code that applies is a headline and an explanation, the gravest first.
 */
#include "observe/judge/flapping.h"
#include "observe/judge/guarantees.h"
#include "observe/judge/keeping_up.h"
#include "report/page/prose.h"
#include "report/story/story.h"

#include <math.h>

/* The headline already holds the verdict's word. */
typedef struct Telling {
    const Scenario *scenario;
    const RunResult *result;
    GString *headline;
    GString *detail;
} Telling;

static Text moment(const Telling *telling, Micros time)
{
    return prose_moment(time, telling->scenario->duration);
}

static void tell_double_ownership(const Telling *telling)
{
    const Scenario *scenario = telling->scenario;
    const RunResult *result = telling->result;
    const Doubling *doubling = &result->doubling;
    g_autofree char *partition = scenario_partition_name(scenario, doubling->partition);
    g_string_append_printf(telling->headline, ": %s was given to both %s and %s at %s%s.", partition,
                           scenario->consumers[doubling->owners[0]].name,
                           scenario->consumers[doubling->owners[1]].name, moment(telling, doubling->at).text,
                           result->doubled_at_end > 0 ? ", and the duplicates do not stop"
                                                      : ", until a later rebalance");
    g_string_printf(
        telling->detail,
        "The second owner has repeated %s. Both members claimed the partition, and the leader's %s %s",
        prose_count(result->metrics[METRIC_DOUBLE_OWNER_DUPLICATES], "record").text,
        assignor_class_name(doubling->assignor),
        doubling->leader_compares_claims ? "let both claims stand (KAFKA-12984, fixed in client 2.8.1)."
                                         : "does not compare claims (KAFKA-7026, fixed in client 2.3.0).");
}

static void tell_lost(const Telling *telling)
{
    const double lost = telling->result->metrics[METRIC_LOST] - (double)telling->result->passed_over;
    const ConsumerSpec *early = guarantees_early_committer(telling->scenario);
    g_string_append_printf(telling->headline, ": %s will never be processed.",
                           prose_count(lost, "record").text);
    g_string_printf(telling->detail, "%s had been committed but not finished when a process ended.",
                    units_count(lost).text);
    if (early != NULL)
        g_string_append(
            telling->detail,
            early->behaviour.auto_commits_outside_poll
                ? " librdkafka commits in the background what poll has handed over. Set "
                  "enable.auto.offset.store=false, and store each offset when its record is finished."
                : " An automatic commit covers what poll has handed to the workers. Set "
                  "enable.auto.commit=false, and commit what they have finished.");
}

static void tell_livelock(const Telling *telling)
{
    g_string_append_printf(
        telling->headline,
        ": the group keeps rebalancing, and a partition has had no commit for the last %s.",
        units_readable(telling->result->stalled_at_end).text);
    g_string_assign(telling->detail, "A member is out of the group by the time that it commits, so the next "
                                     "owner reads the same records again.");
}

static void tell_fatal_error(const Telling *telling)
{
    const Episode *first = &telling->result->first_fatal;
    const double count = telling->result->metrics[METRIC_FATAL_ERRORS];
    g_string_append_printf(telling->headline, ": %s failed with %s at %s.",
                           telling->scenario->consumers[first->consumer].name,
                           error_name_for(first->error, first->client), moment(telling, first->began).text);
    if (count > 1)
        g_string_printf(telling->detail, "There were %s fatal errors in all.", units_count(count).text);
}

/* What ends a Java process, librdkafka only reports. */
static void tell_shut_out(const Telling *telling)
{
    const KafkaError refusal = guarantees_join_refusal(telling->result);
    g_string_append_printf(telling->headline, ": the coordinator refused %s with %s.",
                           prose_count((double)telling->result->rdkafka_log.errors[refusal], "join").text,
                           error_code_name(refusal));
    g_string_assign(telling->detail,
                    "A librdkafka member that is refused keeps running and tries again, so it "
                    "looks alive while it reads nothing.");
}

static void tell_nothing_processed(const Telling *telling)
{
    g_string_append_printf(telling->headline, " of %s%s.",
                           prose_count(telling->result->metrics[METRIC_UNPROCESSED], "record").text,
                           telling->scenario->warmup > 0 ? ", after the warm-up" : "");
}

/* A consumer that has been away from poll for most of the trouble is what the others wait for. */
static bool append_hung_consumer(const Telling *telling, double trouble_s)
{
    const Mishap *busy = &telling->result->busy_at_end;
    const Micros away = telling->scenario->duration - busy->incident.at;
    if (!busy->incident.known || away < LONG_SPELL / 2 || micros_to_seconds(away) < trouble_s / 2)
        return false;
    g_autofree char *what = story_mishap(telling->scenario, busy);
    g_string_append_printf(telling->detail, " %s, and has not come back to poll.", what);
    return true;
}

static void tell_stuck(const Telling *telling)
{
    const double misowned_s = micros_to_seconds(telling->result->waiting.misowned);
    g_string_append_printf(telling->headline, ": a partition has had %s for the last %s.",
                           telling->result->unowned_at_end > 0 ? "no owner" : "two owners",
                           prose_seconds(misowned_s).text);
    append_hung_consumer(telling, misowned_s);
}

static void tell_unsettled(const Telling *telling)
{
    g_string_append_printf(telling->headline, ": the run ends with %s of rebalances, never a minute apart.",
                           prose_seconds(telling->result->metrics[METRIC_UNSETTLED_END_S]).text);
}

static void append_cause(const Telling *telling, const Spell *spell)
{
    g_autofree char *cause = story_spell_cause(telling->scenario, spell);
    if (cause != NULL)
        g_string_append_printf(telling->detail, " %s", cause);
}

/* Whether the backlog is on its way down: smaller than an eighth of the run ago, and well below its peak. */
static bool is_catching_up(const RunResult *result)
{
    const GArray *series = result->series;
    const SeriesPoint *last = &g_array_index(series, SeriesPoint, series->len - 1);
    const SeriesPoint *earlier = last - MAX(series->len / 8, 1);
    return !result->verdict.lag_grows && result->unowned_at_end == 0 &&
           (double)last->unprocessed < 0.98 * (double)earlier->step.unprocessed.least;
}

/* One consumer reads a partition, so no number of them helps where a single partition is too much. */
static bool append_hot_partition(const Telling *telling)
{
    const Scenario *scenario = telling->scenario;
    for (int consumer = 0; consumer < scenario->consumer_count; consumer++) {
        const PartitionList *held = telling->result->final_assignment->pdata[consumer];
        for (int i = 0; i < partition_list_count(held); i++) {
            const double load = keeping_up_load(scenario, telling->result, consumer, &held->ids[i], 1);
            if (load <= 1)
                continue;
            g_autofree char *partition = scenario_partition_name(scenario, held->ids[i]);
            g_string_append_printf(
                telling->detail,
                " The records of %s alone need %.0f%% of a consumer's time, so lag keeps growing, "
                "and more pods cannot help.",
                partition, 100 * load);
            return true;
        }
    }
    return false;
}

static void append_growth(const Telling *telling)
{
    const Overload overload = keeping_up_find_overload(telling->scenario, telling->result);
    if (append_hot_partition(telling))
        return;
    /* In a livelock, who holds what changes all the time. */
    if (overload.consumer != TRACE_NOBODY && !verdict_has(&telling->result->verdict, VERDICT_LIVELOCK))
        g_string_append_printf(
            telling->detail, " The records that arrive for %s need %.0f%% of its time, so lag keeps growing.",
            telling->scenario->consumers[overload.consumer].name, 100 * overload.load);
    else
        g_string_append(telling->detail, " Lag keeps growing.");
}

static Spell unheld_spell(const Telling *telling)
{
    const Waiting *waiting = &telling->result->waiting;
    const Micros end = telling->scenario->duration;
    return (Spell){waiting->unheld > 0, end - waiting->unheld, end, waiting->unheld,
                   .cause = waiting->unheld_cause};
}

static void tell_behind(const Telling *telling)
{
    const RunResult *result = telling->result;
    const double oldest_s = result->metrics[METRIC_OLDEST_UNPROCESSED_S];
    const Spell unheld = unheld_spell(telling);
    g_string_append_printf(telling->headline, ": the run ends with a lag of %s, the oldest waiting for %s.",
                           prose_count(result->metrics[METRIC_LAG_END], "record").text,
                           prose_seconds(oldest_s).text);
    if (result->unowned_at_end > 0)
        g_string_printf(telling->detail, "%s then had no running owner.",
                        prose_count(result->unowned_at_end, "partition").text);
    if (result->verdict.lag_grows)
        append_growth(telling);
    if (!verdict_has(&result->verdict, VERDICT_STUCK) && !append_hung_consumer(telling, oldest_s))
        append_cause(telling, result->last_delay.known ? &result->last_delay : &unheld);
    if (is_catching_up(result))
        g_string_append(telling->detail,
                        " Lag is falling, and a longer run would show when it has caught up.");
}

static void tell_stalled(const Telling *telling)
{
    g_string_append_printf(telling->headline, ": a partition has had no commit for the last %s.",
                           units_readable(telling->result->stalled_at_end).text);
    g_string_assign(telling->detail, "Records wait beyond its committed offset. Its next owner would repeat "
                                     "any that have been processed.");
}

static void tell_skipped(const Telling *telling)
{
    const double skipped = (double)(telling->result->passed_over - telling->result->passed_over_at_start);
    g_string_append_printf(telling->headline, ": %s will never be processed.",
                           prose_count(skipped, "record").text);
    g_string_printf(telling->detail,
                    "auto.offset.reset=latest passed over %s written before a partition's first read.",
                    units_count(skipped).text);
}

/* The delay of the records that waited through an outage is told with that outage. */
static bool is_of_outage(const RunResult *result, const Spell *delay)
{
    return spells_overlap(delay, &result->outages.worst);
}

static void append_others(const Telling *telling, int count, const char *noun)
{
    if (count > 1)
        g_string_append_printf(telling->detail, " That was the worst of %s.", prose_count(count, noun).text);
}

static void tell_outage(const Telling *telling)
{
    const RunResult *result = telling->result;
    const Spell *outage = &result->outages.worst;
    const Spell *delay = &result->delays.worst;
    const int group_partitions = telling->scenario->group_partition_count;
    g_autofree char *which = outage->group_partitions >= group_partitions
                                 ? g_strdup(group_partitions > 1 ? "every partition" : "the partition")
                                 : g_strdup_printf("%d of %s", outage->group_partitions,
                                                   prose_count(group_partitions, "partition").text);
    g_string_append_printf(telling->headline, ": %s %s for %s%s, from %s.", which,
                           mishap_cuts_off(&outage->cause) ? "went unread" : "had no running consumer",
                           outage->until - outage->from > outage->worst + SECOND ? "up to " : "",
                           units_readable(outage->worst).text, moment(telling, outage->from).text);
    append_cause(telling, outage);
    if (is_of_outage(result, delay))
        g_string_append_printf(telling->detail, " Records took up to %s, and the group had caught up at %s.",
                               units_readable(delay->worst).text, moment(telling, delay->until).text);
    append_others(telling, result->outages.count, "outage");
}

static void tell_flapping(const Telling *telling)
{
    const Scenario *scenario = telling->scenario;
    int entry = 0;
    const int turns = flapping_turns(scenario, telling->result, &entry);
    g_string_append_printf(telling->headline, ": the autoscaler shrank %s and grew it again %s times in %s.",
                           scenario->entries[entry].name, units_count(turns).text,
                           units_readable(scenario->duration - scenario->warmup).text);
    g_string_printf(
        telling->detail,
        "Lag says little of how many pods it takes to keep up, and each change of size adds some. It "
        "took %s pod-hours. Try a higher \"min\", \"lag_threshold\" or \"scale_up_window\".",
        prose_amount(telling->result->metrics[METRIC_CONSUMER_HOURS]).text);
}

static void tell_recovered(const Telling *telling)
{
    const RunResult *result = telling->result;
    const bool ended = result->delays.count > 0 && (verdict_has(&result->verdict, VERDICT_BEHIND) ||
                                                    result->delays.worst.worst >= result->last_delay.worst);
    const Spell *delay = ended ? &result->delays.worst : &result->last_delay;
    g_string_append_printf(telling->headline,
                           ": records took up to %s from %s on, and the group had %s at %s.",
                           units_readable(delay->worst).text, moment(telling, delay->from).text,
                           ended ? "caught up" : "nearly caught up", moment(telling, delay->until).text);
    append_cause(telling, delay);
    append_others(telling, result->delays.count + !ended, "such delay");
    if (result->expulsions > 0 && result->verdict.code == VERDICT_RECOVERED)
        g_string_append_printf(telling->detail, " The run had %s and %s.",
                               prose_count(result->metrics[METRIC_REBALANCES], "rebalance").text,
                               prose_count((double)result->expulsions, "expulsion").text);
}

static void tell_unfinished(const Telling *telling)
{
    const Spell unheld = unheld_spell(telling);
    g_string_append_printf(
        telling->headline, ": the run ends with %s that had no running owner for the last %s.",
        prose_count(telling->result->unowned_at_end, "partition").text, units_readable(unheld.worst).text);
    append_cause(telling, &unheld);
    g_string_append(telling->detail,
                    " The figures leave out what that goes on to cost; lengthen \"duration\" to see it.");
}

static void tell_no_harm(const Telling *telling)
{
    const RunResult *result = telling->result;
    const double *metrics = result->metrics;
    g_string_append_printf(telling->headline, ": %s",
                           prose_count(metrics[METRIC_REBALANCES], "rebalance").text);
    if (result->expulsions > 0)
        g_string_append_printf(telling->headline, ", %s",
                               prose_count((double)result->expulsions, "expulsion").text);
    g_string_append(telling->headline, ", no double assignment");
    if (!isnan(metrics[METRIC_LATENCY_MAX_S]))
        g_string_append_printf(telling->headline, ", worst latency %s",
                               prose_seconds(metrics[METRIC_LATENCY_MAX_S]).text);
    g_string_append_c(telling->headline, '.');
}

static void tell_skipped_at_start(const Telling *telling)
{
    const RunResult *result = telling->result;
    g_string_append_printf(telling->headline, ": %s came before the group's first read%s.",
                           prose_count((double)result->passed_over_at_start, "record").text,
                           result->verdict.code == VERDICT_SKIPPED_AT_START ? "; the rest is healthy" : "");
    g_string_assign(telling->detail, "auto.offset.reset=latest passes over them, so they count as lost. A "
                                     "\"warmup\" leaves the group's start out.");
}

static void (*const TELLERS[VERDICT_COUNT])(const Telling *telling) = {
    [VERDICT_DOUBLE_OWNERSHIP] = tell_double_ownership,
    [VERDICT_LOST] = tell_lost,
    [VERDICT_LIVELOCK] = tell_livelock,
    [VERDICT_FATAL_ERROR] = tell_fatal_error,
    [VERDICT_SHUT_OUT] = tell_shut_out,
    [VERDICT_NOTHING_PROCESSED] = tell_nothing_processed,
    [VERDICT_STUCK] = tell_stuck,
    [VERDICT_UNSETTLED] = tell_unsettled,
    [VERDICT_BEHIND] = tell_behind,
    [VERDICT_STALLED] = tell_stalled,
    [VERDICT_SKIPPED] = tell_skipped,
    [VERDICT_OUTAGE] = tell_outage,
    [VERDICT_FLAPPING] = tell_flapping,
    [VERDICT_RECOVERED] = tell_recovered,
    [VERDICT_UNFINISHED] = tell_unfinished,
    [VERDICT_NO_LASTING_HARM] = tell_no_harm,
    [VERDICT_SKIPPED_AT_START] = tell_skipped_at_start,
    [VERDICT_HEALTHY] = tell_no_harm,
};

char *story_headline(const Scenario *scenario, const RunResult *result)
{
    g_autoptr(GString) detail = g_string_new("");
    GString *headline = g_string_new(verdict_word(result->verdict.code));
    TELLERS[result->verdict.code](&(Telling){scenario, result, headline, detail});
    return g_string_free(headline, FALSE);
}

/* Whether a graver paragraph has said the same. */
static bool is_told_already(const RunResult *result, VerdictCode code)
{
    const Verdict *verdict = &result->verdict;
    if (code == VERDICT_STALLED)
        return verdict_has(verdict, VERDICT_LIVELOCK) || verdict_has(verdict, VERDICT_STUCK) ||
               verdict_has(verdict, VERDICT_NOTHING_PROCESSED) ||
               (verdict_has(verdict, VERDICT_BEHIND) && result->metrics[METRIC_OLDEST_UNPROCESSED_S] >=
                                                            result->metrics[METRIC_COMMIT_STALL_END_S] / 2);
    return code == VERDICT_RECOVERED && is_of_outage(result, &result->delays.worst);
}

static void append_repeats(GString *out, const RunResult *result)
{
    const double lasting = result->metrics[METRIC_DOUBLE_OWNER_DUPLICATES];
    const double once = result->metrics[METRIC_DUPLICATES] - lasting;
    if (once == 0 || verdict_has(&result->verdict, VERDICT_LIVELOCK))
        return;
    g_autofree char *text =
        g_strdup_printf("%s%s repeated at a hand-over: the next owner starts from the last commit. Any "
                        "expulsion, crash or failed commit does that, and it ends by itself.",
                        lasting > 0 ? "Apart from that, " : "", prose_count(once, "record").text);
    prose_wrap(out, "  ", text);
}

void story_append_verdict(GString *out, const Scenario *scenario, const RunResult *result)
{
    bool repeats_told = false;
    for (VerdictCode code = result->verdict.code; code < VERDICT_COUNT;
         code = verdict_next(&result->verdict, code)) {
        if (is_told_already(result, code))
            continue;
        if (code == VERDICT_SKIPPED_AT_START) {
            append_repeats(out, result);
            repeats_told = true;
        }
        g_autoptr(GString) headline = g_string_new(verdict_word(code));
        g_autoptr(GString) detail = g_string_new("");
        TELLERS[code](&(Telling){scenario, result, headline, detail});
        prose_wrap(out, "", headline->str);
        if (detail->len > 0)
            prose_wrap(out, "  ", detail->str);
    }
    if (!repeats_told)
        append_repeats(out, result);
}
