/* Keeps the accounts of a simulated run's records: what arrived, what was processed and how late, and the
 * lag. It stands beside an observer, reads that observer's state, and enters what it finds into the
 * observer's result. This folder is the only part of observe/ that knows the scenario and the arrival maps.
 */
#pragma once

#include "observe/observer.h"
#include "observe/records/milestone.h"
#include "records/arrivals.h"
#include "scenario/scenario.h"

typedef struct Accountant Accountant;

/* `logs` has the arrival map of every partition, by id. All three arguments outlive the accountant. */
Accountant *accountant_new(const Observer *observer, const Scenario *scenario, Arrivals *logs);

/* Takes every event but messages, each just after the observer has had it. Returns whether the event may have
 * ended a peak of lag, which a sample at this same moment would catch. */
bool accountant_event(Accountant *accountant, const TraceEvent *event);

/* Returns the repeats that are a cost of the group's latest episode. */
double accountant_records(Accountant *accountant, const TraceRecords *records);

/* How many evenly spaced steps the time series should have. */
int accountant_series_steps(const Accountant *accountant);

/* Gives the result's timeline a series, at these times of Micros. It must be called before the first event.
 */
void accountant_show_series(Accountant *accountant, const GArray *times, bool are_runs_own);

/* Looks at the lag, and with `for_series` adds a point to the time series. The model must be settled. */
SeriesPoint accountant_sample(Accountant *accountant, Micros now, bool for_series);

/* For a point that has just been added to the time series. */
Milestone accountant_milestone(const Accountant *accountant, Micros now);

/* The model must be settled, and the observer's warm-up must be ended just after this. */
void accountant_end_warmup(Accountant *accountant);

/* Closes the accounts and frees the accountant. The model must have finished, and the observer must not have.
 */
void accountant_finish(Accountant *accountant);
