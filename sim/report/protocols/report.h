/* What the comparison of protocols found. */
#pragma once

#include "report/study_report.h"
#include "study/protocols/protocols.h"

/* `out` may be NULL; with it, `timelines` holds each option's deploy with the first seed. */
bool protocols_report(StudyReport *report, OutDir *out, const Protocols *protocols, const View *view,
                      const GPtrArray *timelines, GError **error);
