/* Reads a trace and judges it, in memory that does not grow with time. It knows only the lineup and the
 * events, so it cannot tell whether they come from the model or from a file. */
#pragma once

#include "observe/result.h"

typedef struct Observer Observer;

/* The observer takes the lineup over, and hands it on in the result. */
Observer *observer_new(Lineup *lineup, bool with_timeline);

/* Refuses an event that cannot follow those that came before it, such as the crash of a consumer that does
 * not run. Every event that does not come from the model must pass this first. */
bool observer_admits(const Observer *observer, const TraceEvent *event, GError **error);

/* Messages and offsets mean nothing to the observer, and must not be passed to it. */
static inline bool observer_takes(const TraceEvent *event)
{
    return !trace_is_message(event) && !trace_is_about_offsets(event);
}

void observer_event(Observer *observer, const TraceEvent *event);

/* Starts the metrics afresh. If the lineup has a warm-up, this must be called once, between the last event
 * before the warm-up's end and the first at or after it. A result that is thrown away can do without. */
void observer_end_warmup(Observer *observer);

/* The result so far, into which the accounts of records are entered before the observer finishes. */
RunResult *observer_result(const Observer *observer);

/* Completes and judges the result, which the caller then owns, and frees the observer. */
RunResult *observer_finish(Observer *observer);
