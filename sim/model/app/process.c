/* A process's life: it starts, stops, fails, is killed and restarts. */
#include "model/app/app.h"
#include "model/app/disturbances.h"
#include "model/client/skip.h"

void process_trace(const Process *process, TraceEvent event)
{
    FOR_EACH_THREAD(app, process) {
        app_trace(app, &event);
    }
}

static void tell_watcher(const Process *process)
{
    if (process->watcher.changed != NULL)
        process->watcher.changed(process->watcher.context);
}

void process_start(Process *process, const ConsumerSpec *spec)
{
    SIM_ASSERT(process_engine(process), !process_is_running(process));
    timer_cancel(process_engine(process), &process->restart);
    process->consumer_spec = spec;
    process->lives++;
    process->stopping = process->failed = false;
    process->running_threads = process->spec->entry->threads;
    link_start_up(&process->link, process_engine(process), spec->release.family->start_up, process->lives);
    disturbances_start_gc(process);
    for (int thread = 0; thread < process->running_threads; thread++)
        process->threads[thread] = app_new(process, thread);
    tell_watcher(process);
}

static void end_thread(Process *process, int thread)
{
    App *app = g_steal_pointer(&process->threads[thread]);
    /* A skip that ended here would never report its records. */
    SIM_ASSERT(process_engine(process),
               !fast_forward_is_skipping(&app->forward) && !client_is_resting(app->client));
    app_free(app);
    process->running_threads--;
}

static void end_process(void *owner)
{
    Process *process = owner;
    SIM_ASSERT(process_engine(process), process->running_threads == 0);
    process->stays_up = false;
    timer_cancel(process_engine(process), &process->exit);
    disturbances_end_pauses(process);
    tell_watcher(process);
}

void process_crash(Process *process, TraceCause cause)
{
    SIM_ASSERT(process_engine(process), process_is_running(process));
    FOR_EACH_THREAD(app, process) {
        app_interrupt(app, ASSUMED_RUNNING);
    }
    process_trace(process, (TraceEvent){.kind = TRACE_CRASHED, .cause = cause});
    FOR_EACH_THREAD(app, process) {
        end_thread(process, app->thread);
    }
    end_process(process);
}

static void stop_threads(Process *process)
{
    process->stopping = true;
    FOR_EACH_THREAD(app, process) {
        app_stop(app);
    }
}

void process_stop(Process *process)
{
    SIM_ASSERT(process_engine(process), process_is_running(process));
    process->failed = false;
    process_trace(process, (TraceEvent){.kind = TRACE_STOPPING});
    stop_threads(process);
    if (process->stays_up)
        timer_set(process_engine(process), &process->exit, process_engine(process)->now);
}

void process_thread_failed(Process *process)
{
    process->failed |= !process->stopping;
    stop_threads(process);
}

void process_thread_closed(Process *process, int thread)
{
    const ConsumerSpec *spec = process->consumer_spec;
    end_thread(process, thread);
    if (process->running_threads > 0)
        return;
    process->stays_up =
        process->failed && spec->restart_after == NEVER && spec->framework.kind != FRAMEWORK_NONE;
    if (!process->stays_up)
        end_process(process);
    if (process->failed && spec->restart_after != NEVER)
        process_restart_after(process, spec->restart_after);
}

void process_restart_after(Process *process, Micros delay)
{
    SIM_ASSERT(process_engine(process), !process_is_running(process));
    timer_set(process_engine(process), &process->restart,
              process_engine(process)->now + MAX(delay, MILLISECOND));
}

static void restart(void *owner)
{
    Process *process = owner;
    process_start(process, process->consumer_spec);
}

void process_init(Process *process, Fleet *fleet, const ProcessSpec *spec)
{
    *process =
        (Process){.fleet = fleet, .spec = spec, .threads = g_new0(App *, (size_t)spec->entry->threads)};
    link_init(&process->link, fleet->world, spec->name);
    timer_init(&process->restart, restart, process, NULL);
    timer_init(&process->exit, end_process, process, &process->link.pause);
    disturbances_init(process);
}

void process_clear(Process *process)
{
    FOR_EACH_THREAD(app, process) {
        app_free(app);
    }
    if (process_is_running(process))
        disturbances_end_pauses(process);
    g_free((void *)process->threads);
}
