/* Reads a run's trace and judges it, in memory that does not grow with simulated time. */
#pragma once

#include "observe/result.h"
#include "records/arrivals.h"

typedef struct Observer Observer;

/* `logs` has the arrival map of every partition. */
Observer *observer_new(const Scenario *scenario, Arrivals *logs, bool with_timeline);
void observer_event(Observer *observer, const TraceEvent *event);
void observer_records(Observer *observer, const TraceRecords *records);

/* How many evenly spaced points the time series should have. */
int observer_series_points(const Observer *observer);

/* Whether the last event may have ended a peak of lag, which a sample at this same moment would catch. */
bool observer_wants_sample(const Observer *observer);

/* These three need the model to be settled. The last frees the observer. */
void observer_sample(Observer *observer, Micros now, bool for_series);
void observer_end_warmup(Observer *observer);
RunResult *observer_finish(Observer *observer);
