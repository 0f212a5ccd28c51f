/* The simulated system: cluster, applications and what is done to them. The engine drives it. */
#pragma once

#include "engine/engine.h"
#include "model/race_watch.h"
#include "records/arrivals.h"
#include "scenario/scenario.h"
#include "trace/trace.h"

typedef struct Model Model;

/* `logs` has the arrival map of every partition. With `exact`, every poll is played. `races` may be NULL. It,
 * the engine, the scenario and the logs outlive the model. */
Model *model_new(Engine *engine, const Scenario *scenario, Arrivals *logs, TraceSink sink, RaceWatch *races,
                 bool exact);

/* Unsets every timer of the engine, and reports nothing. */
void model_free(Model *model);

/* Reports all progress up to now, as records and TRACE_COMMITTED and no other event. Call it before reading
 * what the trace has said so far. */
void model_settle(Model *model);

/* Settles, and reports the records that are still in the consumers' hands. */
void model_finish(Model *model);

/* Makes fast-forward's samples so many times their usual size. No timer may have fired yet. */
void model_scale_samples(Model *model, double factor);
