#include "cli/progress.h"

#include "engine/units.h"

#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 30 };

#define FIRST_DRAWN_AFTER SECOND
#define REDRAWN_EVERY (200 * MILLISECOND)

ProgressBar progress_begin(void)
{
    const gint64 now_us = g_get_monotonic_time();
    return (ProgressBar){.began_us = isatty(STDERR_FILENO) ? now_us : NEVER, .stage_began_us = now_us};
}

void progress_show(ProgressBar *bar, double share)
{
    const gint64 now_us = g_get_monotonic_time();
    if (share < bar->share)
        bar->stage_began_us = now_us;
    bar->share = share;
    if (now_us - bar->began_us < FIRST_DRAWN_AFTER || now_us - bar->drawn_us < REDRAWN_EVERY || share <= 0)
        return;
    bar->drawn_us = now_us;
    g_autofree char *filled = g_strnfill((gsize)(share * BAR_WIDTH), '#');
    const Micros left = micros_round((double)(now_us - bar->stage_began_us) * (1 - share) / share);
    fprintf(stderr, "\r[%-*s] %3.0f%%, %s left\033[K", BAR_WIDTH, filled, 100 * share,
            units_readable(micros_align_up(left, 0, SECOND)).text);
}

void progress_end(const ProgressBar *bar)
{
    if (bar->drawn_us > 0)
        fputs("\r\033[K", stderr);
}
