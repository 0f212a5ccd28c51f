/* Writes the events of a replay: each start and stop, and each fault from when it must have begun. */
#pragma once

#include "diagnose/staging/staging.h"

/* `settings` was read from the staging's document, which has no events yet. This also sets the staging's
 * origin, tolerance and ways, and the scenario's length. */
bool script_write(ReplayStaging *staging, const Scenario *settings, GError **error);
