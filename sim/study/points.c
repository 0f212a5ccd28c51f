#include "study/points.h"

#include "study/csv.h"
#include "study/thumb.h"

#include <math.h>

const char *summary_verdict(const Summary *summary)
{
    return summary_is_refused(summary) ? "refused" : summary->passes ? "passes" : "fails";
}

void csv_summary_header(GString *row)
{
    static const char *const figures[] = {"runs", "mean", "low", "high", "min", "p5", "p50", "p95", "max"};
    g_string_append(row, "verdict,refusal,runs,share_passing,share_with_rebalance,share_with_expulsion,"
                         "share_lag_grows,share_commits_stall,");
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
            g_string_append_printf(row, "%s_%s,", metric_name(metric), figures[i]);
}

/* Digits past the ninth would only show the order of the additions. */
static void csv_rounded(GString *row, double number)
{
    if (isnan(number) || number == floor(number))
        csv_number(row, number);
    else
        g_string_append_printf(row, "%.9g,", number);
}

void csv_summary(GString *row, const Summary *summary, const char *refusal)
{
    const int64_t counts[] = {summary->passed, summary->with_rebalance, summary->with_expulsion,
                              summary->by_status[STATUS_LAG_GROWS], summary->by_status[STATUS_COMMITS_STALL]};
    const bool refused = summary_is_refused(summary);
    csv_text(row, summary_verdict(summary));
    csv_text(row, refusal != NULL ? refusal : "");
    csv_number(row, refused ? 0 : (double)summary->runs);
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        csv_rounded(row, refused ? (double)NAN : (double)counts[i] / (double)summary->runs);
    for (const Estimate *e = summary->metrics; e < summary->metrics + METRIC_COUNT; e++) {
        const double figures[] = {(double)e->count, e->mean, e->low,     e->high, e->least, e->p5,
                                  e->p50,           e->p95,  e->greatest};
        for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
            csv_rounded(row, figures[i]);
    }
}

static void clear_point(void *point)
{
    g_free(((Point *)point)->refusal);
}

Points *points_new(const Sweep *sweep, const Criteria *criteria, FILE *csv)
{
    Points *points = g_new(Points, 1);
    *points = (Points){.sweep = sweep,
                       .tally = tally_new(criteria),
                       .csv = csv,
                       .kept = g_array_new(FALSE, FALSE, sizeof(Point))};
    g_array_set_clear_func(points->kept, clear_point);
    g_autoptr(GString) header = g_string_new("");
    for (guint i = 0; i < sweep->axes->len; i++)
        csv_text(header, sweep_axis(sweep, i)->key);
    csv_summary_header(header);
    csv_end_row(header);
    if (csv != NULL)
        fputs(header->str, csv);
    return points;
}

void points_free(Points *points)
{
    tally_free(points->tally);
    g_array_unref(points->kept);
    g_free(points->first_refusal);
    g_free(points);
}

static void write_row(const Points *points, const Summary *summary, const char *refusal)
{
    g_autoptr(GString) row = g_string_new("");
    for (guint i = 0; i < points->sweep->axes->len; i++)
        csv_text(row, sweep_value(points->sweep, points->count, i));
    csv_summary(row, summary, refusal);
    csv_end_row(row);
    fputs(row->str, points->csv);
}

static void keep(Points *points, const Summary *summary, const char *refusal)
{
    g_autoptr(Variant) variant = sweep_variant(points->sweep, points->count, NULL);
    const Thumb thumb =
        variant != NULL && variant->scenario != NULL ? thumb_of(variant->scenario) : (Thumb){0};
    const Point point = {*summary, g_strdup(refusal), thumb_batch_share(&thumb)};
    g_array_append_val(points->kept, point);
}

void points_add(void *context, int64_t number, const Outcome *outcome)
{
    Points *points = context;
    tally_add(points->tally, outcome);
    if ((number + 1) % points->sweep->runs != 0)
        return;
    const Summary summary = tally_take(points->tally);
    if (points->csv != NULL)
        write_row(points, &summary, outcome->refusal);
    if (sweep_point_count(points->sweep) <= MOST_POINTS_KEPT)
        keep(points, &summary, outcome->refusal);
    if (points->first_refusal == NULL)
        points->first_refusal = g_strdup(outcome->refusal);
    points->passing += summary.passes;
    points->refused += summary_is_refused(&summary);
    points->behind += summary.by_status[STATUS_LAG_GROWS] + summary.by_status[STATUS_COMMITS_STALL] > 0;
    points->count++;
}
