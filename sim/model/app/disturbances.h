/* The part that pauses and slowness have in a process's life. What befalls a running process is in process.h.
 */
#pragma once

#include "model/app/process.h"

void disturbances_init(Process *process);

/* The process is starting, with the settings of its new life. */
void disturbances_start_gc(Process *process);

/* The process has ended, and with it its GC and any pause. */
void disturbances_end_pauses(Process *process);
