/* Chooses the application's loop where the settings do not, and drops one that cannot be played. */
#pragma once

#include "import/core/types.h"

/* States the framework if a log has its lines. The logs must not have been cut up yet. */
void import_find_loop_in_logs(Import *import);

/* Call it when all files are read, and the client is known. */
void import_settle_loop(Import *import);
