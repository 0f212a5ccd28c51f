/* Progress on standard error. A terminal gets a bar after a second. Anything else, such as a CI job's log,
 * gets only the names of stages, and a line every few seconds at most. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct ProgressBar {
    bool is_on_terminal;
    gint64 began_us;
    gint64 drawn_us;
    double share;
    gint64 stage_began_us;
    char stage[41]; /* empty unless the work names its stages; it is cut to fit beside the bar */
} ProgressBar;

ProgressBar progress_begin(void);

/* `share` is the part of the work that is done, from 0 to 1. When it falls, a new stage has begun. Within a
 * named stage, it is passed over. */
void progress_show(ProgressBar *bar, double share);

/* Names the stage that begins, when that share of the whole work is done. */
void progress_name_stage(ProgressBar *bar, const char *name, double share);

/* Wipes the bar from the terminal. */
void progress_end(const ProgressBar *bar);
