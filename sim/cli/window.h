/* The flags that narrow what `run` shows to a stretch of its time. */
#pragma once

#include "cli/options.h"
#include "run/run.h"

typedef struct WindowFlags {
    char *from;
    char *to;
    char *rebalance;
    char *step;
} WindowFlags;

void window_flags_clear(WindowFlags *flags);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WindowFlags, window_flags_clear)

/* The view always has its `from` and its `to`. For --rebalance it plays the run once, to find when that was.
 */
bool cli_read_window(const WindowFlags *flags, const Scenario *scenario, const CommonOptions *options,
                     const GArray *slos, RunView *window, GError **error);

void window_flags_append(GString *remake, const WindowFlags *flags);
