#include "study/check/seeds.h"

#include "study/check/proposals.h"

enum { COUNTED_SEEDS = 10 };

#define SHARE_OF_SEEDS 0.1 /* of the usual budget */

static void count_outcome(DrillRun *run, const RunResult *result)
{
    outcome_counts_add(&run->outcomes, result->verdict.code, result->metrics);
}

static bool may_do_worse(const DrillRun *run)
{
    const OutcomeCounts *counts = &run->outcomes;
    for (const CountedOutcome *one = counts->outcomes; one < counts->outcomes + counts->count; one++)
        if ((verdict_is_grave(one->verdict) && one->verdict < run->result->verdict.code) ||
            (one->expulsions > 0 && drill_run_expulsions(run) == 0))
            return true;
    return false;
}

static void report_worse_outcomes(ServiceCheck *check)
{
    g_autoptr(GString) text = g_string_new("");
    for (guint i = 0; i < check->runs->len; i++) {
        const DrillRun *run = check->runs->pdata[i];
        if (!drill_was_run(run) || !may_do_worse(run))
            continue;
        g_autofree char *outcomes = outcome_counts_describe(&run->outcomes);
        g_string_append_printf(
            text, "There is a close race in %s, and other seeds do worse than the one judged%s%s. ",
            drill_phrase(run->kind).text, outcomes != NULL ? ": " : "", outcomes != NULL ? outcomes : "");
    }
    if (text->len > 0)
        check_add_finding(check, "close-race", SEVERITY_WARNING, "consumers",
                          g_strdup(g_strchomp(text->str)));
}

/* The drills take turns, so that a short budget leaves each of them some seeds. */
void check_other_seeds(ServiceCheck *check)
{
    check->budget->left = SHARE_OF_SEEDS * check->options->effort * USUAL_BUDGET_STEPS;
    for (uint64_t shift = 0; shift < COUNTED_SEEDS; shift++) {
        for (guint i = 0; i < check->runs->len; i++) {
            DrillRun *run = check->runs->pdata[i];
            if (!drill_was_run(run))
                continue;
            if (shift == 0) {
                count_outcome(run, run->result);
            } else if (run->has_race && run->steps < work_budget_share(check->budget, 0.25)) {
                g_autoptr(DrillRun) again = service_rerun(check->service, run, shift);
                if (drill_was_run(again))
                    count_outcome(run, again->result);
            }
        }
    }
    report_worse_outcomes(check);
}
