/* A run as written that ends behind, though the group has the capacity for its traffic. */
#include "study/check/internal.h"

/* The last eighth of the run shows where the backlog is heading. */
enum { LAST_PART = 8 };
#define CLEAR_FALL 0.98

/* In records a second; 0 unless it clearly falls, with nothing else amiss. */
static double draining_pace(const Play *play)
{
    const RunResult *result = play->result;
    const SeriesPoint *last = &g_array_index(result->series, SeriesPoint, result->series->len - 1);
    const SeriesPoint *earlier = last - result->series->len / LAST_PART;
    /* A consumer that works through one partition's backlog commits nothing in its others meanwhile. */
    const bool is_stuck = verdict_has(&result->verdict, VERDICT_STALLED) &&
                          result->metrics[METRIC_COMMIT_FAILURES] + play_expulsions(play) > 0;
    if (result->verdict.code != VERDICT_BEHIND || result->verdict.lag_grows || result->unowned_at_end > 0 ||
        is_stuck || (double)last->unprocessed >= CLEAR_FALL * (double)earlier->step.unprocessed.least)
        return 0;
    return (double)(earlier->unprocessed - last->unprocessed) / micros_to_seconds(last->at - earlier->at);
}

bool play_is_catching_up(const Play *play)
{
    return draining_pace(play) > 0;
}

void report_catching_up(Audit *audit, const Play *own)
{
    const GArray *series = own->result->series;
    const double waiting = (double)g_array_index(series, SeriesPoint, series->len - 1).unprocessed;
    const Micros end = own->scenario->duration + micros_round(waiting / draining_pace(own) * SECOND);
    const Micros grain = end > 10 * MINUTE ? MINUTE : 10 * SECOND;
    Finding *finding =
        audit_add(audit, "catching-up", SEVERITY_WARNING, "duration",
                  g_strdup_printf(
                      "The run as written ends while the group is draining a backlog: %s records still wait, "
                      "and %s fewer each second. At that pace it catches up about %s after the start.",
                      units_count(waiting).text, units_count(ceil(draining_pace(own) - 0.5)).text,
                      units_readable(micros_align_up(end, 0, grain)).text));
    finding->drill = AS_WRITTEN;
    finding_rests_on(audit, finding, "rate processing partitions count");
}

static void offer_quicker_scaling(Case *item, const Subject *subject, const EntryLoad *load, int needed)
{
    const AutoscaleSpec *autoscale = subject->entry->autoscale;
    /* The lag that a pod stands for is then about a minute of its work. */
    const int64_t threshold = round_down_plainly(60 * subject->entry->threads * load->rate / load->load);
    const bool is_lower = threshold < autoscale->triggers[0].lag_threshold;
    /* A floor that is high enough for the peak of a curve would leave the autoscaler nothing to do. */
    if (is_lower && subject_peak_ratio(subject) > 1)
        case_edit_number(item, 0, subject, "autoscale/lag_threshold", threshold);
    if (is_lower)
        case_edit_number(item, 1, subject, "autoscale/lag_threshold", threshold);
    case_edit_number(item, 1, subject, "autoscale/min", needed);
    case_edit_number(item, 2, subject, "autoscale/min", needed);
}

/* KEDA asks for lag / lagThreshold pods, so every pod above the least takes a standing lag to keep. */
static bool report_lagging_entry(const Subject *subject, const Play *own)
{
    const AutoscaleSpec *autoscale = subject->entry->autoscale;
    const ptrdiff_t number = subject->entry - subject->scenario->entries;
    const EntryLoad *load = &bench_loads(subject->audit->bench)[number];
    if (autoscale == NULL || load->load <= 0 || load->load >= 1)
        return false;
    const int pods = own->result->entries[number].pods;
    const int64_t threshold = autoscale->triggers[0].lag_threshold;
    const int least = pods_for_share(subject, 1 / load->load);
    if (least <= autoscale->min || pods >= subject->audit->bench->calm->entries[number].count ||
        own->result->metrics[METRIC_LAG_END] > (1 + autoscale->tolerance) * (double)threshold * (pods + 1))
        return false;
    const int roomy = pods_for_share(subject, fmax(GOOD_LOAD / load->load, 1));
    Case *item = case_open(subject, "autoscaler-lags", SEVERITY_ERROR, "autoscale/lag_threshold",
                           (Proof){AS_WRITTEN, .measure = MEASURE_FINAL_LAG, .demand = DEMAND_GAIN},
                           "The traffic needs at least %d pods, and min is %d. The autoscaler asks for one "
                           "pod for each %s records "
                           "of lag, so it runs that many only while over %s wait. The run as written ends "
                           "with %d and a lag of %s.",
                           least, autoscale->min, units_count((double)threshold).text,
                           units_count((double)threshold * (least - 1)).text, pods,
                           units_count(own->result->metrics[METRIC_LAG_END]).text);
    item->finding->drill = AS_WRITTEN;
    finding_rests_on(subject->audit, item->finding, "rate processing partitions");
    offer_quicker_scaling(item, subject, load, MAX(roomy, least));
    return true;
}

bool report_lagging_autoscaler(Audit *audit, const Play *own)
{
    bool is_found = false;
    for (int i = 0; i < audit->bench->scenario->entry_count && own->result->unowned_at_end == 0; i++) {
        const Subject subject = subject_of(audit, &audit->bench->scenario->entries[i]);
        is_found |= report_lagging_entry(&subject, own);
    }
    return is_found;
}
