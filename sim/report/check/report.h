/* What `check` found, on one screen and as JSON. */
#pragma once

#include "study/check/check.h"

/* These take a check that has ended, and return something for the caller to free. */
char *check_report_text(const ServiceCheck *check);
cJSON *check_report_json(const ServiceCheck *check, bool passes);

/* The report's first line without the name, such as "1 error, 2 warnings". */
char *check_report_standing(const ServiceCheck *check);

/* Which error handler was assumed, and what became of failing records. It is NULL if nothing is to be said.
 */
char *check_report_retries(const ServiceCheck *check);

/* Appends an empty line, and then the finding with its evidence and its fix. */
void finding_append_text(GString *out, const Finding *finding);

/* `check` may be NULL for a finding without edits. */
cJSON *finding_json(const ServiceCheck *check, const Finding *finding);

/* Adds the text as valid UTF-8, or null for NULL. */
void json_add_text(cJSON *object, const char *key, const char *text);
