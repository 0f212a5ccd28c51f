/* What `check` found, on one screen and as JSON. */
#pragma once

#include "study/check/check.h"

/* Both take a check that has ended, and return something for the caller to free. */
char *check_report_text(const ServiceCheck *check);
cJSON *check_report_json(const ServiceCheck *check, bool passes);
