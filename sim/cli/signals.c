#include "cli/signals.h"

#include "report/out/dir.h"

#include <glib-unix.h>
#include <signal.h>

static const char *interruption_farewell;
static volatile sig_atomic_t is_pipe_broken;
static gint stops_gently;
static gint is_stopping;

static bool is_ignored(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

static void die_by(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

static gboolean end_interrupted(void *number)
{
    if (GPOINTER_TO_INT(number) == SIGINT && g_atomic_int_get(&stops_gently) &&
        g_atomic_int_compare_and_exchange(&is_stopping, 0, 1))
        return G_SOURCE_CONTINUE;
    out_dir_abandon();
    if (interruption_farewell != NULL)
        g_printerr("\nrebalsim: %s\n", interruption_farewell);
    die_by(GPOINTER_TO_INT(number));
    return G_SOURCE_REMOVE;
}

/* A signal handler may not list a folder, so this thread does the work, while the main one is busy. */
static void *await_interruption(void *loop)
{
    g_main_loop_run(loop);
    return NULL;
}

static void note_broken_pipe(int number)
{
    (void)number;
    is_pipe_broken = 1;
}

void signals_guard_folder(const char *farewell)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    static bool is_guarded;
    if (is_guarded)
        return;
    is_guarded = true;
    interruption_farewell = farewell;
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (!is_ignored(numbers[i]))
            g_unix_signal_add(numbers[i], end_interrupted, GINT_TO_POINTER(numbers[i]));
    g_thread_unref(g_thread_new("signals", await_interruption, g_main_loop_new(NULL, FALSE)));
    if (!is_ignored(SIGPIPE))
        sigaction(SIGPIPE, &(struct sigaction){.sa_handler = note_broken_pipe, .sa_flags = SA_RESTART}, NULL);
}

void signals_finish(void)
{
    if (is_pipe_broken)
        die_by(SIGPIPE);
}

const gint *signals_stop_on_interrupt(void)
{
    g_atomic_int_set(&stops_gently, 1);
    signals_guard_folder(NULL);
    return &is_stopping;
}

void signals_end_if_stopped(void)
{
    if (g_atomic_int_get(&is_stopping))
        die_by(SIGINT);
}
