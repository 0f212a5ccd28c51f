/* How a command ends when it is interrupted, or when its reader goes away. */
#pragma once

#include <glib.h>

/* From here on, SIGINT, SIGTERM and SIGHUP remove what is set aside in the folder of --out before they end
 * the process, and print `farewell` unless it is NULL. SIGPIPE waits for signals_finish, so that results are
 * still saved when the output is piped to `head`. A signal that the caller ignores, as under nohup, stays
 * ignored. */
void signals_guard_folder(const char *farewell);

/* Ends the process by SIGPIPE if one is waiting. */
void signals_finish(void);

/* From here on, the first SIGINT ends nothing, and only raises the flag that is returned, so that a search
 * can stop and print its best so far. A second one ends the process as signals_guard_folder says. */
const gint *signals_stop_on_interrupt(void);

/* Ends the process by SIGINT if that flag was raised, so that a script which called it stops too. */
void signals_end_if_stopped(void);
