/* What a sweep found. */
#pragma once

#include "report/study_report.h"
#include "study/sweep/points.h"

/* `out` may be NULL. The JSON gets every point only `with_json`. */
bool sweep_report(StudyReport *report, OutDir *out, const Points *points, const View *view, bool with_json,
                  GError **error);

/* A shard holds too few runs of each point to say anything of it. */
void shard_report(StudyReport *report, const Sweep *sweep);
