#include "cli/sweep/deliver.h"

#include "cli/study.h"
#include "report/sweep/report.h"
#include "study/sweep/manifest.h"
#include "study/sweep/rejudge.h"

#define POINTS_FILE "points.csv"

static void add_caveats_of_saved_runs(Caveats *caveats, const Rejudge *rejudge)
{
    const Sweep *sweep = rejudge->sweep;
    for (int i = 0; i < rejudge->criteria->target_count; i++) {
        g_autofree char *text = g_strdup_printf(
            "fast-forward came too close to %s to decide it, and the saved runs were not played for "
            "that target; run the sweep with this --slo",
            sweep->slos[i]);
        caveats_count(caveats, rejudge->undecided[i] > 0 ? text : NULL, rejudge->undecided[i], "");
    }
    g_autofree char *text =
        g_strdup_printf("rebalsim %s played these runs, and the results and verdicts of " REBALSIM_VERSION
                        " may differ; to play them again, use another --out",
                        sweep->version);
    caveats_count(caveats, g_str_equal(sweep->version, REBALSIM_VERSION) ? NULL : text,
                  sweep_shard_size(sweep), "");
}

static Points *gather(const Sweep *sweep, const View *view, RunFeed feed, void *source, OutDir *out,
                      const Runner *runner, GError **error)
{
    FILE *csv = out != NULL ? out_dir_create(out, POINTS_FILE, error) : NULL;
    if (*error != NULL)
        return NULL;
    g_autoptr(Points) points = points_new(sweep, &view->criteria, csv);
    Rejudge rejudge = {
        .sweep = sweep, .criteria = &view->criteria, .runner = runner, .sink = points_add, .context = points};
    const bool fed = feed(source, rejudge_add, &rejudge, error);
    rejudge_flush(&rejudge);
    add_caveats_of_saved_runs(points->caveats, &rejudge);
    const bool closed = csv == NULL || out_dir_close(out, POINTS_FILE, csv, fed ? error : NULL);
    return fed && closed ? g_steal_pointer(&points) : NULL;
}

ExitStatus sweep_deliver(const Sweep *sweep, RunFeed feed, void *source, OutDir *out, const Runner *runner,
                         bool as_json, GError **error)
{
    View view;
    if (!study_read_view(sweep->slos, sweep->metrics, sweep->share, &view, error))
        return EXIT_BAD_INPUT;
    g_auto(StudyReport) report = study_report_begin("sweep", sweep->name, &view);
    g_autoptr(GString) remake = g_string_new(sweep->command);
    study_append_view(remake, sweep->slos, sweep->metrics, sweep->share);
    bool met = true;
    if (sweep->shard_count > 1) {
        g_string_append_printf(remake, " --shard %d/%d", sweep->shard, sweep->shard_count);
        shard_report(&report, sweep);
    } else {
        g_autoptr(Points) points = gather(sweep, &view, feed, source, out, runner, error);
        if (points == NULL || !sweep_report(&report, out, points, &view, as_json, error))
            return EXIT_TROUBLE;
        met = points->passing > 0 || view.criteria.target_count == 0;
    }
    g_autofree char *manifest = out != NULL ? manifest_text(sweep) : NULL;
    if ((out != NULL && !out_dir_write(out, MANIFEST_FILE, manifest, error)) ||
        !study_deliver(&report, out, sweep->document, remake, sweep->version, as_json, error))
        return EXIT_TROUBLE;
    return met ? EXIT_DONE : EXIT_UNMET;
}
