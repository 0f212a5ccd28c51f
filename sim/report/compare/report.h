/* What a comparison found. */
#pragma once

#include "report/study_report.h"
#include "study/compare/compare.h"

/* `out` may be NULL; with it, `timelines` holds each case's run of the first seed. */
bool compare_report(StudyReport *report, OutDir *out, const Comparison *comparison, const View *view,
                    const GPtrArray *timelines, GError **error);

/* Adds to the view each of the gravest metrics that is above 0 in some case. */
void compare_show_harm(const Comparison *comparison, View *view);

/* These are parts of the report, which the reports of other comparisons use too. */
void compare_tell_failures(Page *page, const Comparison *comparison, const View *view);
/* `with_links` says that the page will show these cases' runs. */
void compare_tell_means(Page *page, const Comparison *comparison, const View *view, bool with_links);
void compare_add_json(cJSON *json, const Comparison *comparison);
