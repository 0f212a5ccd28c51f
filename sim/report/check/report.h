/* What `check` found, on one screen and as JSON. */
#pragma once

#include "study/check/audit.h"

char *check_report_text(const Audit *audit);
cJSON *check_report_json(const Audit *audit, bool passes);
