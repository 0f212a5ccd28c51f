#include "report/story/failures.h"

#include "report/page/prose.h"
#include "report/story/incidents.h"
#include "report/story/passage.h"

/* Failures are told before any rebalance but a double assignment, since nothing else shows them. */
#define WEIGHT_OF_FAILURES 1e300

const char *story_failure_cause(TraceCause cause)
{
    switch (cause) {
    case CAUSE_FAIL_EVENT:
        return "during a \"fail\" event";
    case CAUSE_CHANCE:
        return "at random";
    case CAUSE_POISON:
        return "on poison";
    case CAUSE_DEPENDENCY_FAILED:
        return "because a dependency was failing";
    case CAUSE_DEPENDENCY_TIMEOUT:
        return "because calls timed out in a dependency's queue";
    case CAUSE_COMMIT_FAILED:
        return "on a failed commit, which Spring takes for a failure of the listener";
    default:
        return "for a reason that the trace does not give";
    }
}

char *story_record(const Lineup *lineup, int partition, int64_t offset)
{
    g_autofree char *name = lineup_partition_name(lineup, partition);
    return g_strdup_printf("the record at offset %s of %s", units_count((double)offset).text, name);
}

char *story_dependency_capacity(const LineupDependency *dependency)
{
    if (dependency->concurrency == 0 || dependency->takes == 0)
        return g_strdup(dependency->name);
    return g_strdup_printf("%s (%s at once, %s each, so at most %s a second)", dependency->name,
                           prose_count(dependency->concurrency, "call").text,
                           units_readable(dependency->takes).text,
                           prose_amount(dependency->concurrency / micros_to_seconds(dependency->takes)).text);
}

static void add_failure_passage(GArray *passages, Micros at, GString *text)
{
    g_array_append_vals(passages, &(Passage){at, passages->len, 1, WEIGHT_OF_FAILURES, text, 0}, 1);
}

static GString *tell_failure_total(const Lineup *lineup, const FailureTotal *total)
{
    GString *text = g_string_new("");
    if (lineup->group_count > 1)
        g_string_printf(text, "[%s] ", lineup->groups[total->group].name);
    g_string_append_printf(
        text, "%s had %s fail %s",
        total->has_other_consumers ? "Several consumers" : story_name(lineup, total->consumer),
        prose_count((double)total->attempts, "attempt").text, story_failure_cause(total->cause));
    if (total->attempts > 1)
        g_string_append_printf(text, ", the last at %s", prose_time(lineup, total->last_at).text);
    if (total->record.partition >= 0 && (total->cause == CAUSE_POISON || !total->has_other_records)) {
        g_autofree char *record = story_record(lineup, total->record.partition, total->record.offset);
        g_string_append_printf(text, ". %s was for %s",
                               total->attempts == 1       ? "It"
                               : total->has_other_records ? "The first"
                                                          : "Each",
                               record);
    }
    g_string_append_c(text, '.');
    if (total->backoff > total->longest_backoff)
        g_string_append_printf(text, " Back-offs of up to %s came to %s.",
                               units_readable(total->longest_backoff).text,
                               units_readable(total->backoff).text);
    else if (total->backoff > 0)
        g_string_append_printf(text, " One back-off of %s followed.", units_readable(total->backoff).text);
    if (total->backoff_cut > 0)
        g_string_append_printf(text, " A stop, a crash or a rebalance cut that short by %s.",
                               units_readable(total->backoff_cut).text);
    if (total->given_up > 0)
        g_string_append_printf(text, " Cost: %s given up.",
                               prose_count((double)total->given_up, "record").text);
    return text;
}

/* The faults of one kind are told as the first of them. */
static void add_dependency_faults(GArray *passages, const RunResult *result, int dependency, bool fails)
{
    const Lineup *lineup = result->lineup;
    const DependencyFault *first = NULL;
    Micros last_at = 0;
    int count = 0;
    for (guint i = 0; i < result->dependency_faults->len; i++) {
        const DependencyFault *fault = &g_array_index(result->dependency_faults, DependencyFault, i);
        if (fault->dependency != dependency || fault->fails != fails ||
            fault->at + fault->length <= lineup->warmup)
            continue;
        first = count++ == 0 ? fault : first;
        last_at = fault->at;
    }
    if (first == NULL)
        return;
    GString *text = g_string_new(lineup->dependencies[dependency].name);
    if (fails)
        g_string_append(text, " failed every call");
    else if (first->factor > 0)
        g_string_append_printf(text, " took %g times as long over each call", first->factor);
    else
        g_string_append(text, " took longer over each call");
    if (first->length != NEVER)
        g_string_append_printf(text, " for %s", units_readable(first->length).text);
    if (count > 1)
        g_string_append_printf(text, ". In all, %s like this, the last at %s", units_count(count).text,
                               prose_time(lineup, last_at).text);
    add_failure_passage(passages, first->at, g_string_append_c(text, '.'));
}

static void add_dependency_delays(GArray *passages, const RunResult *result, int dependency)
{
    const DependencyTotal *total = &result->dependencies[dependency];
    if (total->first_at == NEVER)
        return;
    g_autofree char *name = story_dependency_capacity(&result->lineup->dependencies[dependency]);
    GString *text = g_string_new("");
    g_string_printf(text,
                    "Calls to %s were held up by as much as %s each, the last at %s. Cost: %s of waiting.",
                    name, units_readable(total->worst_delay).text,
                    prose_time(result->lineup, total->last_at).text, units_readable(total->delay).text);
    add_failure_passage(passages, total->first_at, text);
}

void story_add_failures(GArray *passages, const RunResult *result)
{
    for (int dependency = 0; dependency < result->lineup->dependency_count; dependency++) {
        add_dependency_faults(passages, result, dependency, true);
        add_dependency_faults(passages, result, dependency, false);
        add_dependency_delays(passages, result, dependency);
    }
    for (guint i = 0; i < result->failures->len; i++) {
        const FailureTotal *total = &g_array_index(result->failures, FailureTotal, i);
        add_failure_passage(passages, total->first_at, tell_failure_total(result->lineup, total));
    }
}
