#include "study/check/rules/backlog.h"

#include "study/check/fixes/remedies.h"
#include "study/check/fixes/sizing.h"
#include "study/check/load.h"
#include "study/check/proposals.h"
#include "study/check/recovery.h"
#include "study/check/subject.h"

void report_catching_up(ServiceCheck *check, const DrillRun *own)
{
    const GArray *series = own->result->series;
    const double waiting = (double)g_array_index(series, SeriesPoint, series->len - 1).unprocessed;
    const Micros end =
        own->scenario->duration + micros_round(waiting / drill_run_draining_pace(own) * SECOND);
    const Micros grain = end > 10 * MINUTE ? MINUTE : 10 * SECOND;
    Finding *finding = check_add_finding(
        check, "catching-up", SEVERITY_WARNING, "duration",
        g_strdup_printf(
            "The run as written ends while the group is draining a backlog: %s records still wait, and %s "
            "fewer each second. At that pace it catches up about %s after the start.",
            units_count(waiting).text, units_count(ceil(drill_run_draining_pace(own) - 0.5)).text,
            units_readable(micros_align_up(end, 0, grain)).text));
    finding->drill = AS_WRITTEN;
    finding_rests_on(check, finding, "rate processing partitions count");
}

static void propose_quicker_scaling(Proposals *fixes, const Subject *subject, const EntryLoad *load,
                                    int needed)
{
    const AutoscaleSpec *autoscale = subject->entry->autoscale;
    /* The lag that a pod stands for is then about a minute of its work. */
    const int64_t threshold = round_down_plainly(60 * subject->entry->threads * load->rate / load->load);
    const bool is_lower = threshold < autoscale->triggers[0].lag_threshold;
    /* A floor that is high enough for the peak of a curve would leave the autoscaler nothing to do. */
    if (is_lower && subject_peak_ratio(subject) > 1)
        propose_number(fixes, 0, subject, "autoscale/lag_threshold", threshold);
    if (is_lower)
        propose_number(fixes, 1, subject, "autoscale/lag_threshold", threshold);
    propose_number(fixes, 1, subject, "autoscale/min", needed);
    propose_number(fixes, 2, subject, "autoscale/min", needed);
}

/* KEDA asks for lag / lagThreshold pods, so every pod above the least takes a standing lag to keep. */
static bool report_lagging_entry(const Subject *subject, const DrillRun *own)
{
    const AutoscaleSpec *autoscale = subject->entry->autoscale;
    const int number = subject_entry_number(subject);
    const EntryLoad *load = &service_loads(subject->check->service)[number];
    if (autoscale == NULL || load->load <= 0 || load->load >= 1)
        return false;
    const int pods = own->result->entries[number].pods;
    const int64_t threshold = autoscale->triggers[0].lag_threshold;
    const int least = pods_for_share(subject, 1 / load->load);
    if (least <= autoscale->min || pods >= subject->check->service->calm->entries[number].count ||
        own->result->metrics[METRIC_LAG_END] > (1 + autoscale->tolerance) * (double)threshold * (pods + 1))
        return false;
    const int roomy = pods_for_share(subject, fmax(GOOD_LOAD / load->load, 1));
    Proposals *fixes =
        raise_finding(subject, "autoscaler-lags", SEVERITY_ERROR, "autoscale/lag_threshold",
                      (FixTest){AS_WRITTEN, .measure = MEASURE_FINAL_LAG, .demand = DEMAND_GAIN},
                      "The traffic needs at least %d pods, and min is %d. The autoscaler asks for one pod "
                      "for each %s records of lag, so it runs that many only while over %s wait. The run as "
                      "written ends with %d and a lag of %s.",
                      least, autoscale->min, units_count((double)threshold).text,
                      units_count((double)threshold * (least - 1)).text, pods,
                      units_count(own->result->metrics[METRIC_LAG_END]).text);
    fixes->finding->drill = AS_WRITTEN;
    finding_rests_on(subject->check, fixes->finding, "rate processing partitions");
    propose_quicker_scaling(fixes, subject, load, MAX(roomy, least));
    return true;
}

bool report_lagging_autoscaler(ServiceCheck *check, const DrillRun *own)
{
    bool is_found = false;
    for (int i = 0; i < check->service->scenario->entry_count && own->result->unowned_at_end == 0; i++) {
        const Subject subject = subject_of(check, i);
        is_found |= report_lagging_entry(&subject, own);
    }
    return is_found;
}
