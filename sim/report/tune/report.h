/* The report of `tune`: what to change, what that gains and costs, and what else was tried. */
#pragma once

#include "report/study_report.h"
#include "study/tune/tune.h"

/* With `out`, it also saves the two scenarios that were measured. */
bool tune_report(StudyReport *report, OutDir *out, const Tune *tune, const View *view, GError **error);
