/* A batch that has failed, and that a loop keeps in memory while it polls on. It is a Batch that owns its
 * ranges, and is all zeros while nothing is held. */
#pragma once

#include "model/app/app.h"

/* Of a batch that stands for several polls, only the last poll is kept. `batch` may be `held` itself. */
void held_batch_keep(Batch *held, const App *app, const Batch *batch);
void held_batch_clear(Batch *held);

/* Lets go of the records of these partitions. */
void held_batch_drop(Batch *held, const PartitionList *partitions);

void held_batch_report_pending(const Batch *held, App *app);
