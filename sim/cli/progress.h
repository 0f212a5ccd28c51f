/* A progress bar on standard error. It appears after a second, and only on a terminal. */
#pragma once

#include <glib.h>

typedef struct ProgressBar {
    gint64 began_us;
    gint64 drawn_us;
    double share;
    gint64 stage_began_us;
} ProgressBar;

ProgressBar progress_begin(void);

/* `share` is the part of the work that is done, from 0 to 1. When it falls, a new stage has begun. */
void progress_show(ProgressBar *bar, double share);

/* Wipes the bar from the terminal. */
void progress_end(const ProgressBar *bar);
