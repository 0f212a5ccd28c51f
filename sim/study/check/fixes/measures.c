/* The figure by which a finding's fix is tried, and the sentence that tells of it. */
#include "observe/judge/flapping.h"
#include "study/check/internal.h"

#define CLEAR_GAIN 0.8
#define VAST_GAIN 0.25

/* Chance alone wins all of six tries once in 64 times. */
enum { SEEDS = 6, SEEDS_FOR_VAST_GAIN = 3 };

static double count_killed(const Play *play)
{
    double killed = 0;
    for (int i = 0; i < play->scenario->entry_count; i++)
        killed += play->troubles[i].killed;
    return killed;
}

static double measure_play(const Bench *bench, const Play *play, const Proof *proof)
{
    if (!play_ran(play))
        return (double)NAN;
    const double *metrics = play->result->metrics;
    switch (proof->measure) {
    case MEASURE_FAILURES:
        return play_failures(play, &(KafkaError){0}, &(int){0});
    case MEASURE_EXPULSIONS:
        return play_expulsions(play);
    case MEASURE_LAPSES:
        return fmax((double)play->result->errors[ERROR_SESSION_LAPSED], play_expulsions(play));
    case MEASURE_IDLE:
        return metrics[METRIC_UNOWNED_PARTITION_S];
    case MEASURE_OUTAGE:
        return micros_to_seconds(play->result->outages.worst.worst);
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
        return flapping_turns(play->scenario, play->result, &(int){0});
    case MEASURE_KILLED:
        return count_killed(play);
    case MEASURE_FINAL_LOAD:
        return final_load(bench, play).load;
    default:
        return play->result->judged[proof->target->metric];
    }
}

/* The first value that misses the target, in the proof's own drill or any other; or else that drill's. */
static double measure_target(const Proof *proof, const Audit *audit, Bench *bench)
{
    const double own = measure_play(bench, bench_play(bench, proof->drill, 0), proof);
    for (guint i = 0; i < audit->plays->len && bound_holds(proof->target, own); i++) {
        const Play *other = audit->plays->pdata[i];
        if (!drill_has_targets(other->kind) || !play_ran(other))
            continue;
        const double value = measure_play(bench, bench_play(bench, other->kind, 0), proof);
        if (!bound_holds(proof->target, value))
            return value;
    }
    return own;
}

static double measure_load(const Proof *proof, Bench *bench)
{
    const EntrySpec *entries = bench->scenario->entries;
    double load = 0;
    for (int i = 0; i < bench->scenario->entry_count; i++)
        if (entries_share_work(bench->scenario, &entries[proof->entry], &entries[i]))
            load = fmax(load, bench_loads(bench)[i].load);
    return load;
}

double proof_measure(const Proof *proof, const Audit *audit, const Audit *measured)
{
    Bench *bench = measured->bench;
    switch (proof->measure) {
    case MEASURE_IDLE_CONSUMERS:
        return play_ran(bench->rest) ? bench->idle_consumers : (double)NAN;
    case MEASURE_LOAD:
        return play_ran(bench->rest) ? measure_load(proof, bench) : (double)NAN;
    case MEASURE_PAUSE_MARGIN:
        return margin_of_pause(bench).value;
    case MEASURE_BATCH_MARGIN:
        return margin_of_batched_record(bench).value;
    case MEASURE_TARGET:
        return measure_target(proof, audit, bench);
    default:
        return measure_play(bench, bench_play(bench, proof->drill, proof->amount), proof);
    }
}

static bool is_margin(Measure kind)
{
    return kind == MEASURE_PAUSE_MARGIN || kind == MEASURE_BATCH_MARGIN;
}

bool proof_holds(const Proof *proof, const Audit *audit, double after)
{
    if (proof->measure == MEASURE_TARGET)
        return bound_holds(proof->target, after);
    if (proof->demand == DEMAND_NO_HARM)
        return !isnan(after);
    const double before = proof_measure(proof, audit, audit);
    if (proof->demand == DEMAND_GAIN)
        return is_margin(proof->measure)
                   ? before < CLEAR_GAIN * after || (isnan(before) && after > 0 && !proof->or_drop)
                   : after < CLEAR_GAIN * before;
    return after <= proof->goal && (!proof->or_drop || before > proof->goal);
}

static double measure_seed(const Proof *proof, const Audit *audit, int shift)
{
    const Play *first = bench_play(audit->bench, proof->drill, proof->amount);
    g_autoptr(Play) other = shift > 0 ? bench_replay(audit->bench, first, (uint64_t)shift) : NULL;
    return measure_play(audit->bench, shift > 0 ? other : first, proof);
}

/* It must gain with every seed, and clearly over all of them. */
bool proof_is_beyond_chance(const Proof *proof, const Audit *audit, const Audit *fixed)
{
    double sum_before = 0;
    double sum_after = 0;
    bool is_vast = true;
    for (int shift = 0; shift < (is_vast ? SEEDS_FOR_VAST_GAIN : SEEDS); shift++) {
        const double before = measure_seed(proof, audit, shift);
        const double after = measure_seed(proof, fixed, shift);
        if (!(after < before))
            return false;
        is_vast &= after < VAST_GAIN * before;
        sum_before += before;
        sum_after += after;
    }
    return sum_after < CLEAR_GAIN * sum_before;
}

static Text show(const Proof *proof, double value)
{
    Text text;
    if (isnan(value))
        g_strlcpy(text.text, "unknown", sizeof text.text);
    else if (proof->measure == MEASURE_OUTAGE && value == 0)
        g_strlcpy(text.text, "none", sizeof text.text);
    else if (is_margin(proof->measure) || proof->measure == MEASURE_OUTAGE)
        text = units_readable(micros_round(value * SECOND));
    else if (proof->measure == MEASURE_LOAD || proof->measure == MEASURE_FINAL_LOAD)
        g_snprintf(text.text, sizeof text.text, "%.0f%%", 100 * value);
    else if (proof->measure == MEASURE_TARGET && fabs(value) < 100)
        g_snprintf(text.text, sizeof text.text, "%.3g", value);
    else
        text = units_count(value);
    return text;
}

static void tell_crash_cost(GString *text, const Audit *audit, const Audit *fixed)
{
    const Proof crash = {DRILL_CRASH, .measure = MEASURE_IDLE};
    const double before = proof_measure(&crash, audit, audit);
    const double after = proof_measure(&crash, audit, fixed);
    if (CLEAR_GAIN * after > before)
        g_string_append_printf(text, " A crash then idles %s partition-seconds instead of %s.",
                               units_count(after).text, units_count(before).text);
}

char *proof_tell(const Proof *proof, const Audit *audit, const Audit *fixed, double after)
{
    static const char *const subjects[] = {
        [MEASURE_FAILURES] = "consumers that fail",
        [MEASURE_EXPULSIONS] = "expulsions",
        [MEASURE_LAPSES] = "sessions lost",
        [MEASURE_IDLE] = "idle partition-seconds",
        [MEASURE_OUTAGE] = "the longest outage",
        [MEASURE_FINAL_LAG] = "the final lag",
        [MEASURE_LOST] = "records lost",
        [MEASURE_DUPLICATES] = "records repeated",
        [MEASURE_DOUBLE_OWNERS] = "partitions with two owners",
        [MEASURE_IDLE_CONSUMERS] = "idle consumers",
        [MEASURE_IMBALANCE] = "the most that two consumers differ by in partitions",
        [MEASURE_FLAPS] = "turns of the autoscaler",
        [MEASURE_KILLED] = "pods killed",
        [MEASURE_LOAD] = "the busiest consumer's load",
        [MEASURE_FINAL_LOAD] = "the busiest consumer's load",
        [MEASURE_PAUSE_MARGIN] = "the longest pause survived",
        [MEASURE_BATCH_MARGIN] = "the time that each record of a full batch may take",
    };
    const double before = proof_measure(proof, audit, audit);
    if (proof->measure == MEASURE_FAILURES && before == 0)
        return g_strdup("Kafka accepts it, and the group runs.");
    GString *text = g_string_new(proof->measure == MEASURE_TARGET ? metric_name(proof->target->metric)
                                                                  : subjects[proof->measure]);
    if (proof->drill != DRILL_REST)
        g_string_append_printf(text, " in %s", drill_phrase(proof->drill).text);
    if (isnan(before))
        g_string_append_printf(text, ": %s.", show(proof, after).text);
    else if (g_str_equal(show(proof, before).text, show(proof, after).text))
        g_string_append_printf(text, ": %s, with it or without.", show(proof, after).text);
    else
        g_string_append_printf(text, ": %s instead of %s.", show(proof, after).text,
                               show(proof, before).text);
    if (proof->measure == MEASURE_IDLE && after > before)
        g_string_append(text, " So it saves no idle time here.");
    if (proof->may_be_luck)
        g_string_append(text, " Other seeds gain too.");
    if (proof->tells_crash_cost)
        tell_crash_cost(text, audit, fixed);
    return g_string_free(text, FALSE);
}
