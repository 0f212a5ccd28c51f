/* The first line of a saved trace, which holds its lineup. */
#pragma once

#include "trace/lineup.h"

#include <cJSON.h>

void saved_lineup_write(cJSON *line, const Lineup *lineup);

/* Returns a new lineup, or NULL. It does not check that names are unique. */
Lineup *saved_lineup_read(const cJSON *line, GError **error);
