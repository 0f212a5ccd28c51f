/* Which protocol wins each drill, and what stands behind that. */
#pragma once

#include "report/study_report.h"
#include "study/protocols/protocols.h"

/* Tells the first lines of the report, with their caveats. */
void protocols_tell_verdict(StudyReport *report, const Protocols *protocols, const View *view);

/* Tells the heartbeat and the session that each option was played with. */
void protocols_tell_timers(Page *page, const Protocols *protocols);

/* Tells each option's failed commits and duplicates, and the release that ends them. */
void protocols_tell_side_effects(StudyReport *report, const Protocols *protocols);
