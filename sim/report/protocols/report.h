/* What the comparison of protocols found. */
#pragma once

#include "report/findings.h"
#include "study/protocols/protocols.h"

/* `out` may be NULL; with it, `timelines` holds each option's deploy with the first seed. */
bool protocols_report(Findings *findings, OutDir *out, const Protocols *protocols, const View *view,
                      const GPtrArray *timelines, GError **error);

/* verdict.c: the first lines, with their caveats. */
void protocols_tell_verdict(Findings *findings, const Protocols *protocols, const View *view);
void protocols_tell_timers(Page *page, const Protocols *protocols);
void protocols_tell_side_effects(Findings *findings, const Protocols *protocols);
