/* The picture of a replay: the real timeline above the simulated one, on one time axis. */
#pragma once

#include "report/out/dir.h"
#include "study/replay/replay.h"

/* `name` is that of its files, without an ending. The replay must have a result. */
bool replay_draw(OutDir *out, const char *name, const char *subtitle, const IncidentReplay *replay,
                 GError **error);
