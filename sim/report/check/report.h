/* What `check` found, on one screen and as JSON. */
#pragma once

#include "study/check/check.h"

char *check_report_text(const ServiceCheck *check);
cJSON *check_report_json(const ServiceCheck *check, bool passes);
