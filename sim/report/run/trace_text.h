/* The trace, an event a line. */
#pragma once

#include "scenario/scenario.h"
#include "trace/trace.h"

/* For people: "28.471 coordinator: member_removed C1 session_expired". */
char *trace_as_text(const Scenario *scenario, const TraceEvent *event);

/* For programs: one JSON object. */
char *trace_as_json(const Scenario *scenario, const TraceEvent *event);
