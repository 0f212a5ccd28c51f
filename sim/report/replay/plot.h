/* The picture of a replay: the real timeline above the simulated one, on one time axis. */
#pragma once

#include "report/page/page.h"
#include "study/replay/replay.h"

/* `name` is that of its files, without an ending. The replay must have a result. */
bool replay_draw(OutDir *out, const char *name, const char *subtitle, const IncidentReplay *replay,
                 GError **error);

/* Lets both halves be explored, and gives each further group half the room of the one before. */
void replay_add_explorers(Page *page, const IncidentReplay *replay, int number);
