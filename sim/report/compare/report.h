/* What a comparison found. */
#pragma once

#include "report/findings.h"
#include "study/compare/compare.h"

/* `out` may be NULL; with it, `timelines` holds each case's run of the first seed. */
bool compare_report(Findings *findings, OutDir *out, const Comparison *comparison, const View *view,
                    const GPtrArray *timelines, GError **error);

/* Parts of it, for other reports of comparisons. The first shows those of the worst metrics that are not 0.
 */
void compare_show_harm(const Comparison *comparison, View *view);
void compare_tell_failures(Page *page, const Comparison *comparison, const View *view);
void compare_tell_means(Page *page, const Comparison *comparison, const View *view);
void compare_add_json(cJSON *json, const Comparison *comparison);

/* plot.c: draws them in `out`, and puts them on the page. */
bool compare_plot_means(OutDir *out, Page *page, const char *name, const char *title,
                        const Comparison *comparison, const View *view, GError **error);
bool compare_plot_timelines(OutDir *out, Page *page, const Comparison *comparison, const GPtrArray *timelines,
                            GError **error);
