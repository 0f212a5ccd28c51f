/* The one list of application loops (model/app/loop.h). */
#include "model/app/connect/connect.h"
#include "model/app/handlers/handlers.h"
#include "model/app/plain/plain.h"
#include "model/app/spring/spring.h"
#include "model/app/workers/workers.h"

const Loop *const LOOPS[] = {&SPRING_LOOP, &CONNECT_LOOP, &HANDLERS_LOOP, &WORKERS_LOOP, &PLAIN_LOOP, NULL};
