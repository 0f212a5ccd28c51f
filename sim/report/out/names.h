/* Patterns for the names of the files that a command may save. The names are known before the work starts,
 * so a folder in which one of them is the user's can be refused at once.
 *
 * A pattern is a regular expression for the whole name, in which METRIC stands for the name of any metric. */
#pragma once

#include <stdbool.h>

#define PICTURE_ENDINGS "\\.(gp|dat|svg|png)"
#define NAMES_OF_ONE_RUN "story\\.txt|series\\.csv|(timeline|budget)" PICTURE_ENDINGS
#define NAMES_OF_CASES "cases\\.csv|case-\\d\\d?\\.json|series-\\d\\d?\\.csv|timeline-\\d\\d?" PICTURE_ENDINGS

/* The scenario of a sweep or a plan, from which each point's run can be played. */
#define STUDIED_FILE "studied.json"

/* Every command that saves anything saves this too. */
#define REPORT_FILE "report.html"

/* Whether the name fits the pattern, or is that of the report. */
bool out_name_fits(const char *pattern, const char *name);
