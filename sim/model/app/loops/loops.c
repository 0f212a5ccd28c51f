/* The one list of application loops (model/app/loop.h). */
#include "model/app/plain/plain.h"
#include "model/app/workers/workers.h"

const Loop *const LOOPS[] = {&WORKERS_LOOP, &PLAIN_LOOP, NULL};
