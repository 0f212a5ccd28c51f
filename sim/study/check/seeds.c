#include "study/check/seeds.h"

#include "study/check/proposals.h"

enum { COUNTED_SEEDS = 10, MOST_SEEDED_FIXES = 3 };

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

/* NULL if there are none. */
static char *describe_worse_outcomes(const ServiceCheck *check)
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
    return text->len > 0 ? g_strdup(g_strchomp(text->str)) : NULL;
}

/* The drills take turns, so that a short budget leaves each of them some seeds. */
static void count_outcomes(ServiceCheck *check)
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
}

static bool has_race(const ServiceCheck *check)
{
    for (guint i = 0; i < check->runs->len; i++)
        if (((const DrillRun *)check->runs->pdata[i])->has_race)
            return true;
    return false;
}

void check_other_seeds_of_fix(ServiceCheck *check, ServiceCheck *fixed, const Finding *finding)
{
    if (check->race_of_fix != NULL || check->seeded_fixes == MOST_SEEDED_FIXES || !has_race(fixed))
        return;
    check->seeded_fixes++;
    const WorkBudget budget = *check->budget;
    count_outcomes(fixed);
    *check->budget = budget;
    g_autofree char *worse = describe_worse_outcomes(fixed);
    if (worse != NULL)
        check->race_of_fix = g_strdup_printf("%s That shows once %s is mended.", worse, finding->id);
}

void check_other_seeds(ServiceCheck *check)
{
    count_outcomes(check);
    char *worse = describe_worse_outcomes(check);
    worse = worse != NULL ? worse : g_steal_pointer(&check->race_of_fix);
    if (worse != NULL)
        check_add_finding(check, "close-race", SEVERITY_WARNING, "consumers", worse);
}
