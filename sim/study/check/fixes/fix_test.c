#include "study/check/fixes/fix_test.h"

#include "observe/judge/judge.h"
#include "study/check/even_share.h"
#include "study/check/load.h"
#include "study/check/margins.h"

/* The shares of a figure that a fix may leave, for its gain to count as clear or as vast. */
#define CLEAR_GAIN 0.8
#define VAST_GAIN 0.25

/* Chance alone wins all of six tries once in 64 times. */
enum { SEEDS = 6, SEEDS_FOR_VAST_GAIN = 3 };

typedef enum MeasureUnit {
    SHOWN_AS_COUNT,
    SHOWN_AS_PERCENT,
    SHOWN_AS_TIME,   /* in seconds, where 0 is shown as "none" */
    SHOWN_AS_MARGIN, /* in seconds. It is the only unit of which more is better. */
    SHOWN_AS_FIGURE, /* of any metric */
} MeasureUnit;

static const struct {
    const char *words;
    MeasureUnit unit;
} MEASURES[MEASURE_COUNT] = {
    [MEASURE_FAILURES] = {"consumers that fail", SHOWN_AS_COUNT},
    [MEASURE_EXPULSIONS] = {"expulsions", SHOWN_AS_COUNT},
    [MEASURE_LAPSES] = {"sessions lost", SHOWN_AS_COUNT},
    [MEASURE_TIMEOUTS] = {"requests that time out", SHOWN_AS_COUNT},
    [MEASURE_IDLE] = {"idle partition-seconds", SHOWN_AS_COUNT},
    [MEASURE_OUTAGE] = {"the longest outage", SHOWN_AS_TIME},
    [MEASURE_REBALANCE] = {"the longest rebalance", SHOWN_AS_TIME},
    [MEASURE_FINAL_LAG] = {"the final lag", SHOWN_AS_COUNT},
    [MEASURE_LOST] = {"records lost", SHOWN_AS_COUNT},
    [MEASURE_DUPLICATES] = {"records repeated", SHOWN_AS_COUNT},
    [MEASURE_KILLED] = {"pods killed", SHOWN_AS_COUNT},
    [MEASURE_FINAL_LOAD] = {"the busiest consumer's load", SHOWN_AS_PERCENT},
    [MEASURE_DOUBLE_OWNERS] = {"partitions with two owners", SHOWN_AS_COUNT},
    [MEASURE_IDLE_CONSUMERS] = {"idle consumers", SHOWN_AS_COUNT},
    [MEASURE_IMBALANCE] = {"the most that two consumers differ by in partitions", SHOWN_AS_COUNT},
    [MEASURE_FLAPS] = {"turns of the autoscaler", SHOWN_AS_COUNT},
    [MEASURE_LOAD] = {"the busiest consumer's load", SHOWN_AS_PERCENT},
    [MEASURE_DEPENDENCY_LOAD] = {"the dependency's load", SHOWN_AS_PERCENT},
    [MEASURE_WAIT] = {"the longest wait of a rebalance for a busy member", SHOWN_AS_TIME},
    [MEASURE_BLOCKED] = {"partitions blocked at the end", SHOWN_AS_COUNT},
    [MEASURE_GIVEN_UP] = {"records given up", SHOWN_AS_COUNT},
    [MEASURE_PAUSE_MARGIN] = {"the longest pause survived", SHOWN_AS_MARGIN},
    [MEASURE_BATCH_MARGIN] = {"the time that each record of a full batch may take", SHOWN_AS_MARGIN},
    [MEASURE_TARGET] = {NULL, SHOWN_AS_FIGURE}, /* The target's metric gives the words. */
};

static double count_killed(const DrillRun *run)
{
    double killed = 0;
    for (int i = 0; i < run->scenario->entry_count; i++)
        killed += run->troubles[i].killed;
    return killed;
}

static double longest_wait_s(const DrillRun *run)
{
    Micros wait = 0;
    for (int i = 0; i < run->scenario->entry_count; i++)
        wait = MAX(wait, run->troubles[i].wait);
    return micros_to_seconds(wait);
}

static double measure_run(const CheckedService *service, const DrillRun *run, const FixTest *test)
{
    if (!drill_was_run(run))
        return (double)NAN;
    const double *metrics = run->result->metrics;
    switch (test->measure) {
    case MEASURE_FAILURES:
        return drill_run_failures(run).count;
    case MEASURE_EXPULSIONS:
        return drill_run_expulsions(run);
    case MEASURE_LAPSES:
        return fmax((double)run->result->errors[ERROR_SESSION_LAPSED], drill_run_expulsions(run));
    case MEASURE_TIMEOUTS:
        return (double)run->result->errors[ERROR_DISCONNECTED];
    case MEASURE_IDLE:
        return metrics[METRIC_UNOWNED_PARTITION_S];
    case MEASURE_OUTAGE:
        return micros_to_seconds(run->result->accounts.outages.worst.worst);
    case MEASURE_REBALANCE:
        return metrics[METRIC_REBALANCE_MAX_S];
    case MEASURE_FINAL_LAG:
        return metrics[METRIC_LAG_END];
    case MEASURE_LOST:
        return metrics[METRIC_LOST];
    case MEASURE_DUPLICATES:
        return metrics[METRIC_DUPLICATES];
    case MEASURE_DOUBLE_OWNERS:
        return metrics[METRIC_DOUBLE_ASSIGNED];
    case MEASURE_IMBALANCE:
        return metrics[METRIC_IMBALANCE];
    case MEASURE_FLAPS:
        return judge_flapping_turns(run->result, &(int){0});
    case MEASURE_KILLED:
        return count_killed(run);
    case MEASURE_WAIT:
        return longest_wait_s(run);
    case MEASURE_BLOCKED:
        return run->result->accounts.blockage.group_partitions;
    case MEASURE_GIVEN_UP:
        return metrics[METRIC_GIVEN_UP];
    case MEASURE_FINAL_LOAD:
        return final_load(service, run).load;
    case MEASURE_TARGET:
        return run->result->judged[test->target->metric];
    default:
        /* The other measures are of a whole service, and not of one run. */
        g_assert_not_reached();
    }
}

/* The first value that misses the target, in the test's drill or in any other. If none does, it is the value
 * in the test's drill. */
static double measure_target(const FixTest *test, const ServiceCheck *check, CheckedService *service)
{
    const double own = measure_run(service, service_drill(service, test->drill, 0), test);
    for (guint i = 0; i < check->runs->len && bound_holds(test->target, own); i++) {
        const DrillRun *other = check->runs->pdata[i];
        if (!drill_has_targets(other->kind) || !drill_was_run(other))
            continue;
        const double value = measure_run(service, service_drill(service, other->kind, 0), test);
        if (!bound_holds(test->target, value))
            return value;
    }
    return own;
}

static double measure_load(const FixTest *test, CheckedService *service)
{
    const EntrySpec *entries = service->scenario->entries;
    double load = 0;
    for (int i = 0; i < service->scenario->entry_count; i++)
        if (entries_share_work(service->scenario, &entries[test->entry], &entries[i]))
            load = fmax(load, service_loads(service)[i].load);
    return load;
}

double fix_test_measure(const FixTest *test, const ServiceCheck *check, const ServiceCheck *measured)
{
    CheckedService *service = measured->service;
    switch (test->measure) {
    case MEASURE_IDLE_CONSUMERS:
        return drill_was_run(service->rest) ? service->idle_consumers : (double)NAN;
    case MEASURE_LOAD:
        return drill_was_run(service->rest) ? measure_load(test, service) : (double)NAN;
    case MEASURE_DEPENDENCY_LOAD:
        return dependency_load(service->calm, test->dependency);
    case MEASURE_PAUSE_MARGIN:
        return margin_of_pause(service).value;
    case MEASURE_BATCH_MARGIN:
        return margin_of_batched_record(service).value;
    case MEASURE_TARGET:
        return measure_target(test, check, service);
    default:
        return measure_run(service, service_drill(service, test->drill, test->amount), test);
    }
}

bool fix_test_passes(const FixTest *test, const ServiceCheck *check, double after)
{
    if (test->measure == MEASURE_TARGET)
        return bound_holds(test->target, after);
    if (test->demand == DEMAND_NOTHING)
        return !isnan(after);
    const double before = fix_test_measure(test, check, check);
    if (test->demand == DEMAND_GAIN)
        return MEASURES[test->measure].unit == SHOWN_AS_MARGIN
                   ? before < CLEAR_GAIN * after || (isnan(before) && after > 0 && !test->confirms_finding)
                   : after < CLEAR_GAIN * before;
    return after <= test->goal && (!test->confirms_finding || before > test->goal);
}

static double measure_seed(const FixTest *test, const ServiceCheck *check, int shift)
{
    const DrillRun *first = service_drill(check->service, test->drill, test->amount);
    g_autoptr(DrillRun) other = shift > 0 ? service_rerun(check->service, first, (uint64_t)shift) : NULL;
    return measure_run(check->service, shift > 0 ? other : first, test);
}

bool fix_test_is_beyond_chance(const FixTest *test, const ServiceCheck *check, const ServiceCheck *fixed)
{
    double sum_before = 0;
    double sum_after = 0;
    bool is_vast = true;
    for (int shift = 0; shift < (is_vast ? SEEDS_FOR_VAST_GAIN : SEEDS); shift++) {
        const double before = measure_seed(test, check, shift);
        const double after = measure_seed(test, fixed, shift);
        if (!(after < before))
            return false;
        is_vast &= after < VAST_GAIN * before;
        sum_before += before;
        sum_after += after;
    }
    return sum_after < CLEAR_GAIN * sum_before;
}

static Text show(const FixTest *test, double value)
{
    const MeasureUnit unit = MEASURES[test->measure].unit;
    Text text;
    if (isnan(value))
        g_strlcpy(text.text, "unknown", sizeof text.text);
    else if (unit == SHOWN_AS_TIME && value == 0)
        g_strlcpy(text.text, "none", sizeof text.text);
    else if (unit == SHOWN_AS_TIME || unit == SHOWN_AS_MARGIN)
        text = units_readable(micros_round(value * SECOND));
    else if (unit == SHOWN_AS_PERCENT)
        g_snprintf(text.text, sizeof text.text, "%.0f%%", 100 * value);
    else if (unit == SHOWN_AS_FIGURE && fabs(value) < 100)
        g_snprintf(text.text, sizeof text.text, "%.3g", value);
    else
        text = units_count(value);
    return text;
}

static void tell_crash_cost(GString *text, const ServiceCheck *check, const ServiceCheck *fixed)
{
    const FixTest crash = {DRILL_CRASH, .measure = MEASURE_IDLE};
    const double before = fix_test_measure(&crash, check, check);
    const double after = fix_test_measure(&crash, check, fixed);
    if (CLEAR_GAIN * after > before)
        g_string_append_printf(text, " A crash then idles %s partition-seconds instead of %s.",
                               units_count(after).text, units_count(before).text);
}

char *fix_test_describe(const FixTest *test, const ServiceCheck *check, const ServiceCheck *fixed,
                        double after)
{
    const double before = fix_test_measure(test, check, check);
    if (test->measure == MEASURE_FAILURES && before == 0)
        return g_strdup("Kafka accepts it, and the group runs.");
    GString *text = g_string_new(test->measure == MEASURE_TARGET ? metric_name(test->target->metric)
                                                                 : MEASURES[test->measure].words);
    if (test->drill != DRILL_REST)
        g_string_append_printf(text, " in %s", drill_phrase(test->drill).text);
    if (isnan(before))
        g_string_append_printf(text, ": %s.", show(test, after).text);
    else if (g_str_equal(show(test, before).text, show(test, after).text))
        g_string_append_printf(text, ": %s, with it or without.", show(test, after).text);
    else
        g_string_append_printf(text, ": %s instead of %s.", show(test, after).text, show(test, before).text);
    if (test->measure == MEASURE_IDLE && after > before)
        g_string_append(text, " So it saves no idle time here.");
    if (test->needs_other_seeds)
        g_string_append(text, " Other seeds gain too.");
    if (test->tells_crash_cost)
        tell_crash_cost(text, check, fixed);
    return g_string_free(text, FALSE);
}
