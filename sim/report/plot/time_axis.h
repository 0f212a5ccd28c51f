/* Labels an axis of time as the story gives times. */
#pragma once

#include "report/plot/canvas.h"
#include "trace/lineup.h"

/* Sets the tics and the label of an x axis that counts in `unit` from time 0. The label begins with `what`.
 */
void time_axis_label(Canvas *canvas, const Lineup *lineup, const char *what, Micros from, Micros to,
                     Micros unit);
