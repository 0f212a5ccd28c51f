#include "study/sweep/points.h"

#include "study/caveats/batch_fill.h"
#include "study/sizing_rule.h"
#include "study/tables/csv.h"
#include "study/tables/summary_columns.h"

#include <math.h>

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
                       .caveats = caveats_new(),
                       .kept = g_array_new(FALSE, FALSE, sizeof(Point))};
    g_array_set_clear_func(points->kept, clear_point);
    g_autoptr(GString) header = g_string_new("");
    for (guint i = 0; i < sweep->axes->len; i++)
        csv_text(header, sweep_axis(sweep, i)->key);
    csv_summary_header(header);
    sweep_append_number_header(header, sweep);
    csv_end_row(header);
    if (csv != NULL)
        fputs(header->str, csv);
    return points;
}

void points_free(Points *points)
{
    tally_free(points->tally);
    g_array_unref(points->kept);
    g_ptr_array_unref(points->caveats);
    g_free(points->first_refusal);
    g_free(points);
}

static void write_row(const Points *points, const Summary *summary, const char *refusal)
{
    g_autoptr(GString) row = g_string_new("");
    for (guint i = 0; i < points->sweep->axes->len; i++)
        csv_text(row, sweep_value(points->sweep, points->count, i));
    csv_summary(row, summary, refusal);
    sweep_append_numbers(row, points->sweep, points->count);
    csv_end_row(row);
    fputs(row->str, points->csv);
}

/* The values of the point that is being gathered, as in "count=2 rate=100". */
static char *label_of_point(const Points *points)
{
    GString *label = g_string_new("");
    for (guint i = 0; i < points->sweep->axes->len; i++)
        g_string_append_printf(label, "%s%s=%s", i > 0 ? " " : "", sweep_axis(points->sweep, i)->key,
                               sweep_value(points->sweep, points->count, i));
    return g_string_free(label, FALSE);
}

static bool is_about_batches(const Points *points)
{
    const Criteria *criteria = points->tally->criteria;
    bool matters = batch_fill_matters_to_targets(criteria->targets, criteria->target_count);
    for (guint i = 0; i < points->sweep->axes->len; i++)
        matters |= batch_fill_matters_to_key(sweep_axis(points->sweep, i)->key);
    return matters;
}

static void add_point(Points *points, const Summary *summary, const char *refusal)
{
    const bool is_kept = sweep_point_count(points->sweep) <= MOST_POINTS_KEPT;
    g_autoptr(Variant) variant = is_kept || (summary->passes && !isnan(summary->fullest_batch))
                                     ? sweep_variant(points->sweep, points->count, NULL)
                                     : NULL;
    const Scenario *scenario = variant != NULL ? variant->scenario : NULL;
    g_autofree char *unfilled =
        scenario != NULL && summary->passes ? batch_fill_caveat(scenario, summary->fullest_batch) : NULL;
    if (unfilled != NULL) {
        g_autofree char *label = label_of_point(points);
        caveats_count(points->caveats, unfilled, summary->runs, label);
        points->untested++;
    } else if (scenario != NULL && summary->passes && is_about_batches(points)) {
        g_autofree char *remark = batch_fill_remark(scenario, summary->fullest_batch);
        points->safely_unfilled += remark != NULL;
    }
    if (is_kept) {
        const SizingRule rule = scenario != NULL ? sizing_rule_of(scenario) : (SizingRule){0};
        const Point point = {*summary, g_strdup(refusal), sizing_rule_batch_share(&rule), unfilled != NULL};
        g_array_append_val(points->kept, point);
    }
    if (points->first_refusal == NULL)
        points->first_refusal = g_strdup(refusal);
    points->passing += summary->passes;
    points->refused += summary_is_refused(summary);
    points->behind += summary_runs_behind(summary) > 0;
    points->by_gravest_run[summary_gravest(summary)]++;
    points->count++;
}

void points_add(void *context, int64_t number, const Outcome *outcome)
{
    Points *points = context;
    g_assert(number / points->sweep->runs == points->count);
    tally_add(points->tally, outcome);
    if (outcome->caveats != NULL) {
        g_autofree char *label = label_of_point(points);
        caveats_add(points->caveats, outcome->caveats, label);
    }
    if ((number + 1) % points->sweep->runs != 0)
        return;
    const Summary summary = tally_take(points->tally);
    if (points->csv != NULL)
        write_row(points, &summary, outcome->refusal);
    add_point(points, &summary, outcome->refusal);
}
