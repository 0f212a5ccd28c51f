/* The latencies of the records that were first finished in each step of a series, to within 2%. */
#pragma once

#include "observe/series.h"

typedef struct StepLatencies StepLatencies;

StepLatencies *step_latencies_new(int steps);

/* So many records of the step took that long. With none, it is only a candidate for the greatest. */
void step_latencies_add(StepLatencies *latencies, int step, Micros latency, double records);

/* A record of one of fast-forward's samples took that long. */
void step_latencies_add_to_sample(StepLatencies *latencies, int sample, Micros latency);

/* So many records of the step were skipped, and have the latencies that the sample has in the end. */
void step_latencies_add_skipped(StepLatencies *latencies, int step, int sample, double records);

/* The mean of the sample so far; 0 if it is empty. */
Micros step_latencies_sample_mean(StepLatencies *latencies, int sample);

/* Gives each point, of which there is one for each step, its `latency`. It frees `latencies`. */
void step_latencies_finish(StepLatencies *latencies, SeriesPoint *points);
