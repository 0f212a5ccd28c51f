/* No fix is offered before it has been simulated. */
#include "observe/flapping.h"
#include "study/check/internal.h"

#define CLEAR_GAIN 0.8

/* Reading an edit's value may call cJSON's parser, which writes a global. */
G_LOCK_DEFINE_STATIC(parser);

static double measure_play(const Play *play, const Proof *proof)
{
    KafkaError error = ERROR_NONE;
    int consumer = 0;
    if (!play_ran(play))
        return (double)NAN;
    const double *metrics = play->result->metrics;
    switch (proof->measure) {
    case MEASURE_FAILURES:
        return play_failures(play, &error, &consumer);
    case MEASURE_EXPULSIONS:
        return play_expulsions(play);
    case MEASURE_IDLE:
        return metrics[METRIC_UNOWNED_PARTITION_S];
    case MEASURE_LOST:
        return metrics[METRIC_LOST];
    case MEASURE_DOUBLE_OWNERS:
        return metrics[METRIC_DOUBLE_ASSIGNED];
    case MEASURE_IMBALANCE:
        return metrics[METRIC_IMBALANCE];
    case MEASURE_FLAPS:
        return flapping_turns(play->scenario, play->result, &consumer);
    default:
        return play->result->judged[proof->target->metric];
    }
}

static double measure_drill(const Audit *audit, const Bench *bench, const Proof *proof)
{
    const Play *known = proof->drill == DRILL_REST                    ? bench->rest
                        : bench == audit->bench && proof->amount == 0 ? audit_play(audit, proof->drill)
                                                                      : NULL;
    const int64_t amount = proof->drill == DRILL_BACKLOG ? drill_backlog(audit->bench->calm) : proof->amount;
    g_autoptr(Play) fresh = known == NULL ? bench_play(bench, proof->drill, amount) : NULL;
    return measure_play(known != NULL ? known : fresh, proof);
}

/* The first value that misses the target, in the proof's own drill or any other; or else that drill's. */
static double measure_target(const Audit *audit, const Bench *bench, const Proof *proof)
{
    const double own = measure_drill(audit, bench, proof);
    for (guint i = 0; i < audit->plays->len && bound_holds(proof->target, own); i++) {
        Proof other = *proof;
        other.drill = ((const Play *)audit->plays->pdata[i])->kind;
        if (other.drill == proof->drill || other.drill == DRILL_BACKLOG || !play_ran(audit->plays->pdata[i]))
            continue;
        const double value = measure_drill(audit, bench, &other);
        if (!bound_holds(proof->target, value))
            return value;
    }
    return own;
}

static double measure(const Audit *audit, const Bench *bench, const Proof *proof)
{
    const bool is_present = bench == audit->bench;
    switch (proof->measure) {
    case MEASURE_IDLE_CONSUMERS:
        return bench->idle_consumers;
    case MEASURE_LOAD:
        return (is_present ? audit->capacity : margin_of_rate(bench)).load;
    case MEASURE_PAUSE_MARGIN:
        return (is_present ? audit->pause : margin_of_pause(bench)).value;
    case MEASURE_BATCH_MARGIN:
        return (is_present ? audit->batched_record : margin_of_batched_record(bench)).value;
    case MEASURE_TARGET:
        return measure_target(audit, bench, proof);
    default:
        return measure_drill(audit, bench, proof);
    }
}

static bool is_margin(Measure kind)
{
    return kind == MEASURE_PAUSE_MARGIN || kind == MEASURE_BATCH_MARGIN;
}

static bool holds_up(const Proof *proof, double before, double after)
{
    if (proof->measure == MEASURE_TARGET)
        return bound_holds(proof->target, after);
    if (proof->demand == DEMAND_GAIN)
        return is_margin(proof->measure) ? before < CLEAR_GAIN * after : after < CLEAR_GAIN * before;
    return proof->demand == DEMAND_CURE ? after <= proof->goal && (!proof->or_drop || before > proof->goal)
                                        : !isnan(after);
}

static Text show(const Proof *proof, double value)
{
    Text text = is_margin(proof->measure) ? units_readable(micros_round(value * SECOND)) : units_count(value);
    if (proof->measure == MEASURE_LOAD)
        g_snprintf(text.text, sizeof text.text, "%.0f%%", 100 * value);
    else if (proof->measure == MEASURE_TARGET && !(fabs(value) >= 100))
        g_snprintf(text.text, sizeof text.text, "%.3g", value);
    if (isnan(value))
        g_strlcpy(text.text, "none", sizeof text.text);
    return text;
}

static void tell_crash_cost(GString *text, const Audit *audit, const Bench *fixed)
{
    const Proof crash = {DRILL_CRASH, .measure = MEASURE_IDLE};
    const double before = measure(audit, audit->bench, &crash);
    const double after = measure(audit, fixed, &crash);
    if (CLEAR_GAIN * after > before)
        g_string_append_printf(text, " A crash then idles %s partition-seconds instead of %s.",
                               units_count(after).text, units_count(before).text);
}

static char *tell(const Audit *audit, const Bench *fixed, const Proof *proof, double before, double after)
{
    static const char *const subjects[] = {
        [MEASURE_FAILURES] = "consumers that fail",
        [MEASURE_EXPULSIONS] = "expulsions",
        [MEASURE_IDLE] = "idle partition-seconds",
        [MEASURE_LOST] = "records lost",
        [MEASURE_DOUBLE_OWNERS] = "partitions with two owners",
        [MEASURE_IDLE_CONSUMERS] = "idle consumers",
        [MEASURE_IMBALANCE] = "the most that two consumers differ by in partitions",
        [MEASURE_FLAPS] = "turns of the autoscaler",
        [MEASURE_LOAD] = "the busiest consumer's load",
        [MEASURE_PAUSE_MARGIN] = "the longest pause survived",
        [MEASURE_BATCH_MARGIN] = "the time that each record of a full batch may take",
    };
    if (proof->measure == MEASURE_FAILURES && before == 0)
        return g_strdup("Kafka accepts it, and the group runs.");
    GString *text = g_string_new(proof->measure == MEASURE_TARGET ? metric_name(proof->target->metric)
                                                                  : subjects[proof->measure]);
    if (proof->drill != DRILL_REST)
        g_string_append_printf(text, " in %s", drill_phrase(proof->drill).text);
    if (g_str_equal(show(proof, before).text, show(proof, after).text))
        g_string_append_printf(text, ": %s, with it or without.", show(proof, after).text);
    else
        g_string_append_printf(text, ": %s instead of %s.", show(proof, after).text,
                               show(proof, before).text);
    if (proof->measure == MEASURE_IDLE && after > before)
        g_string_append(text, " So it saves no idle time here.");
    if (proof->tells_crash_cost)
        tell_crash_cost(text, audit, fixed);
    return g_string_free(text, FALSE);
}

/* NULL if Kafka would refuse the result, or more consumers would fail at rest. */
static Bench *bench_with(const Audit *audit, const GArray *edits)
{
    const Proof failures = {DRILL_REST, .measure = MEASURE_FAILURES};
    g_autoptr(Document) document = document_copy(audit->bench->document);
    bool applies = true;
    G_LOCK(parser);
    for (guint i = 0; i < edits->len && applies; i++)
        applies = place_edit(document, &g_array_index(edits, Edit, i));
    G_UNLOCK(parser);
    g_autoptr(Bench) bench =
        applies ? bench_new(g_steal_pointer(&document), audit->options->exact, NULL) : NULL;
    if (bench == NULL || measure(audit, bench, &failures) > measure(audit, audit->bench, &failures) ||
        (play_ran(bench->rest) && bench->rest->result->errors[ERROR_INVALID_SESSION_TIMEOUT] > 0))
        return NULL;
    return g_steal_pointer(&bench);
}

/* On any thread: it reads the audit, and writes only its own case. */
static void prove(void *case_pointer, void *audit_pointer)
{
    Case *item = case_pointer;
    const Audit *audit = audit_pointer;
    const Proof *proof = &item->proof;
    const double before = measure(audit, audit->bench, proof);
    for (int remedy = 0; remedy < MOST_REMEDIES; remedy++) {
        const GArray *edits = item->remedies[remedy];
        g_autoptr(Bench) fixed = edits != NULL ? bench_with(audit, edits) : NULL;
        const double after = fixed != NULL ? measure(audit, fixed, proof) : (double)NAN;
        if (fixed == NULL || !holds_up(proof, before, after))
            continue;
        item->chosen = remedy;
        item->finding->trial = tell(audit, fixed, proof, before, after);
        return;
    }
}

static void offer_fix(const Audit *audit, const Case *item)
{
    const GArray *edits = item->remedies[item->chosen];
    for (guint i = 0; i < edits->len; i++)
        finding_add_fix(audit, item->finding, &g_array_index(edits, Edit, i));
    if (item->remarks[item->chosen] != NULL)
        g_ptr_array_add(item->finding->fix, g_strdup(item->remarks[item->chosen]));
}

void cases_prove(Audit *audit)
{
    GThreadPool *threads = g_thread_pool_new(prove, audit, audit->options->jobs, FALSE, NULL);
    for (guint i = 0; i < audit->cases->len; i++)
        g_thread_pool_push(threads, audit->cases->pdata[i], NULL);
    g_thread_pool_free(threads, FALSE, TRUE);
    for (guint i = 0; i < audit->cases->len; i++) {
        const Case *item = audit->cases->pdata[i];
        if (item->chosen != NO_REMEDY)
            offer_fix(audit, item);
        else if (item->proof.or_drop)
            g_ptr_array_remove(audit->findings, item->finding);
    }
}
