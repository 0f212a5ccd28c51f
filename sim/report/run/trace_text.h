/* The trace as --verbose shows it, an event a line. */
#pragma once

#include "trace/lineup.h"
#include "trace/trace.h"

/* Returns a new line such as "28.471 coordinator: member_removed C1 session_expired". */
char *trace_as_text(const Lineup *lineup, const TraceEvent *event);
