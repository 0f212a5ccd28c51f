/* Where a hunt's faults really fell, by the traces of its runs, and what they brought about. */
#pragma once

#include "report/study_report.h"
#include "study/hunt/hunt.h"

void hunt_tell_coverage(Page *page, const Hunt *hunt);
cJSON *hunt_coverage_json(const Hunt *hunt);
