#include "cli/progress.h"

#include "engine/units.h"

#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 30 };

#define FIRST_DRAWN_AFTER SECOND
#define REDRAWN_EVERY (200 * MILLISECOND)
#define LOGGED_EVERY (3 * SECOND)

ProgressBar progress_begin(void)
{
    const gint64 now_us = g_get_monotonic_time();
    return (ProgressBar){
        .is_on_terminal = isatty(STDERR_FILENO), .began_us = now_us, .stage_began_us = now_us};
}

static void draw_bar(const ProgressBar *bar, gint64 now_us)
{
    g_autofree char *filled = g_strnfill((gsize)(bar->share * BAR_WIDTH), '#');
    fprintf(stderr, "\r[%-*s] %3.0f%%, ", BAR_WIDTH, filled, 100 * bar->share);
    if (bar->stage[0] != '\0') {
        g_printerr("%s", bar->stage);
    } else {
        const Micros left =
            micros_round((double)(now_us - bar->stage_began_us) * (1 - bar->share) / bar->share);
        fprintf(stderr, "%s left", units_readable(micros_align_up(left, 0, SECOND)).text);
    }
    fputs("\033[K", stderr);
}

static void show_if_due(ProgressBar *bar, gint64 now_us)
{
    const bool is_named = bar->stage[0] != '\0';
    if (now_us - bar->began_us < FIRST_DRAWN_AFTER ||
        (!is_named && (!bar->is_on_terminal || bar->share <= 0)) ||
        now_us - bar->drawn_us < (bar->is_on_terminal ? REDRAWN_EVERY : LOGGED_EVERY))
        return;
    bar->drawn_us = now_us;
    if (bar->is_on_terminal)
        draw_bar(bar, now_us);
    else
        g_printerr("rebalsim: %.0f%%, %s\n", 100 * bar->share, bar->stage);
}

void progress_show(ProgressBar *bar, double share)
{
    const gint64 now_us = g_get_monotonic_time();
    if (bar->stage[0] == '\0') {
        if (share < bar->share)
            bar->stage_began_us = now_us;
        bar->share = share;
    }
    show_if_due(bar, now_us);
}

void progress_name_stage(ProgressBar *bar, const char *name, double share)
{
    g_strlcpy(bar->stage, name, sizeof bar->stage);
    bar->share = CLAMP(share, bar->share, 1);
    show_if_due(bar, g_get_monotonic_time());
}

void progress_end(const ProgressBar *bar)
{
    if (bar->is_on_terminal && bar->drawn_us > 0)
        fputs("\r\033[K", stderr);
}
