/* A tune's answer in the user's terms, as both the text and the JSON give it. */
#pragma once

#include "report/study_report.h"
#include "study/tune/tune.h"

/* Each of these returns a new list of texts. */

/* The edits as values for --set. One that all consumer entries share comes once, with a bare key. */
GPtrArray *tune_assignments(const Tune *tune, const Overrides *edits);

/* What to write in which of the user's files. */
GPtrArray *tune_lines(const Tune *tune, const Overrides *edits);

/* The settings that were searched, are left as they are, and had that effect. */
GPtrArray *tune_settings_left(const Tune *tune, Effect effect);

/* The ids of the errors that `check` finds in the advice, as it did before. */
GPtrArray *tune_errors_left(const Tune *tune);

/* Whether the advice was confirmed, and passes in the share of runs that was asked for. */
bool tune_succeeds(const Tune *tune);

/* All the runs that were played, but for those of the checks. */
double tune_total_runs(const Tune *tune);

/* Returns the first sentences of the report. */
char *tune_describe_answer(const Tune *tune, const View *view);
