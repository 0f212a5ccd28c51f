/* The simulated system: cluster, applications and what is done to them. The engine drives it. */
#pragma once

#include "engine/engine.h"
#include "records/arrivals.h"
#include "scenario/scenario.h"
#include "trace/trace.h"

typedef struct Model Model;

/* `logs` has the arrival map of every partition. With `exact`, every poll is played. */
Model *model_new(Engine *engine, const Scenario *scenario, Arrivals *logs, TraceSink sink, bool exact);
void model_free(Model *model);

/* Reports all progress up to now. Call it before reading what the trace has said so far. */
void model_settle(Model *model);

/* Settles, and reports the records that are still in the consumers' hands. */
void model_finish(Model *model);
