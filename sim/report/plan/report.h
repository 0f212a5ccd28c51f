/* What a plan found. */
#pragma once

#include "report/findings.h"
#include "study/plan/plan.h"

/* `out` may be NULL. */
bool plan_report(Findings *findings, OutDir *out, const Plan *plan, const View *view, GError **error);

/* advice.c: the headline. */
char *plan_describe_advice(const Plan *plan);
Caveats *plan_caveats(const Plan *plan);

/* Of every entry, at the advised value. */
int plan_total_processes(const Plan *plan);

/* What the search's runs and the fresh ones together show of the share that passes. */
double plan_share_at_least(const Trial *trial);

/* data.c */
void plan_add_json(cJSON *json, const Plan *plan, const View *view);
char *plan_csv(const Plan *plan);

/* sizing_rule.c: what pencil and paper would have said, where a rule applies to the key. */
void plan_tell_sizing_rule(Findings *findings, const Plan *plan);

/* plot.c: draws it in `out`, and puts it on the page. */
bool plan_plot_write(OutDir *out, Page *page, const Plan *plan, const View *view, const char *title,
                     GError **error);

static inline Text plan_value(const Plan *plan, guint index)
{
    return range_format(&plan->range, tried_value(trial_at(plan->trials, index)));
}
