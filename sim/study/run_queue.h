/* Plays runs on several threads, and hands their outcomes back in the order that they were asked for. */
#pragma once

#include "study/outcome.h"
#include "study/runner.h"
#include "study/variant.h"

/* Takes the outcome of the run with that tag. It is called on the submitting thread, from within
 * run_queue_submit and run_queue_finish. Once the runner is stopped, it is called no more. */
typedef void (*OutcomeSink)(void *context, int64_t tag, const Outcome *outcome);

typedef struct RunQueue RunQueue;

/* `expected` is the number of runs that makes the progress whole. `sink` may be NULL if all runs are watched.
 */
RunQueue *run_queue_new(const Runner *runner, int64_t expected, OutcomeSink sink, void *context);

/* Asks for a run, and first waits if too many are outstanding. The queue holds a reference to the variant. A
 * refused variant is not played, and its outcome says so. */
void run_queue_submit(RunQueue *queue, Variant *variant, uint64_t seed, int64_t tag);

/* Delivers an outcome that needs no playing, in its turn among the others. */
void run_queue_submit_known(RunQueue *queue, Variant *variant, const Outcome *outcome, int64_t tag);

/* No further run with that tag is delivered, whether it is asked for before this call or after it. One that
 * is under way is abandoned. Call it from the sink, so that what is dropped does not depend on the threads.
 */
void run_queue_drop(RunQueue *queue, int64_t tag);

/* Takes a watched run's result, on the thread that played it, with the watcher's context. The result is
 * borrowed, and is NULL if the run was abandoned. */
typedef void (*ResultSink)(void *context, const RunResult *result);

/* Asks for a run whose result goes to `ended`, and not to the queue's sink. The variant must not be refused.
 */
void run_queue_submit_watched(RunQueue *queue, Variant *variant, uint64_t seed, RunWatcher watcher,
                              ResultSink ended);

/* Delivers all that is outstanding, and frees the queue. */
void run_queue_finish(RunQueue *queue);
