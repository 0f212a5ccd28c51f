#include "model/app/app.h"

// NOLINTBEGIN(bugprone-macro-parentheses): it declares `app`
#define FOR_EACH_THREAD(app, process)                                                                        \
    for (App **slot = (process)->threads, *app = NULL;                                                       \
         slot < (process)->threads + (process)->spec->entry->threads; slot++)                                \
        if (((app) = *slot) != NULL)
// NOLINTEND(bugprone-macro-parentheses)

static Engine *engine_of(const Process *process)
{
    return process->fleet->world->engine;
}

static void trace_threads(const Process *process, TraceEvent event)
{
    FOR_EACH_THREAD(app, process) {
        app_trace(app, &event);
    }
}

static void schedule_gc(GcCycle *cycle, Micros from)
{
    Micros interval = distribution_next(&cycle->spec->every, &cycle->intervals);
    timer_set(engine_of(cycle->process), &cycle->next, from + MAX(interval, 1));
}

static void collect_garbage(void *owner)
{
    GcCycle *cycle = owner;
    const Micros length = distribution_next(&cycle->spec->pause, &cycle->lengths);
    schedule_gc(cycle, engine_of(cycle->process)->now + length);
    process_pause(cycle->process, length, CAUSE_GC);
}

static void start_gc(Process *process)
{
    const RandomKey key =
        random_bits(world_key(process->fleet->world, process->spec->name, "gc"), (uint64_t)process->lives);
    process->gc = g_new(GcCycle, (size_t)process->consumer_spec->gc_count);
    for (int i = 0; i < process->consumer_spec->gc_count; i++) {
        GcCycle *cycle = &process->gc[i];
        *cycle = (GcCycle){.process = process,
                           .spec = &process->consumer_spec->gc[i],
                           .intervals = {.key = random_bits(key, 2 * (uint64_t)i)},
                           .lengths = {.key = random_bits(key, 2 * (uint64_t)i + 1)}};
        timer_init(&cycle->next, collect_garbage, cycle, NULL);
        schedule_gc(cycle, engine_of(process)->now);
    }
}

static void tell_watcher(const Process *process)
{
    if (process->watcher.changed != NULL)
        process->watcher.changed(process->watcher.context);
}

void process_start(Process *process, const ConsumerSpec *spec)
{
    SIM_ASSERT(engine_of(process), !process_is_running(process));
    timer_cancel(engine_of(process), &process->restart);
    process->consumer_spec = spec;
    process->lives++;
    process->stopping = process->failed = false;
    process->running_threads = process->spec->entry->threads;
    start_gc(process);
    for (int thread = 0; thread < process->running_threads; thread++)
        process->threads[thread] = app_new(process, thread);
    tell_watcher(process);
}

static void end_thread(Process *process, int thread)
{
    Engine *engine = engine_of(process);
    app_free(g_steal_pointer(&process->threads[thread]));
    if (--process->running_threads > 0)
        return;
    for (int i = 0; i < process->consumer_spec->gc_count; i++)
        timer_cancel(engine, &process->gc[i].next);
    g_clear_pointer(&process->gc, g_free);
    timer_cancel(engine, &process->thaw);
    process->link.pause.closed_until = 0;
    tell_watcher(process);
}

static void end_all_threads(Process *process)
{
    for (int thread = 0; thread < process->spec->entry->threads; thread++)
        if (process->threads[thread] != NULL)
            end_thread(process, thread);
}

void process_crash(Process *process, TraceCause cause)
{
    FOR_EACH_THREAD(app, process) {
        app_disturb(app);
    }
    trace_threads(process, (TraceEvent){.kind = TRACE_CRASHED, .cause = cause});
    end_all_threads(process);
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
    process->failed = false;
    trace_threads(process, (TraceEvent){.kind = TRACE_STOPPING});
    stop_threads(process);
}

void process_thread_failed(Process *process)
{
    process->failed |= !process->stopping;
    stop_threads(process);
}

void process_thread_closed(Process *process, int thread)
{
    end_thread(process, thread);
    const Micros delay = process->consumer_spec->restart_after;
    if (!process_is_running(process) && process->failed && delay != NEVER)
        process_restart_after(process, delay);
}

void process_restart_after(Process *process, Micros delay)
{
    timer_set(engine_of(process), &process->restart, engine_of(process)->now + MAX(delay, MILLISECOND));
}

static void restart(void *owner)
{
    Process *process = owner;
    process_start(process, process->consumer_spec);
}

/* The gate holds back every timer and message of the process. Work under way is put off by as much. */
void process_pause(Process *process, Micros length, TraceCause cause)
{
    Engine *engine = engine_of(process);
    const Micros added = engine->now + length - MAX(engine->now, process->link.pause.closed_until);
    if (added <= 0)
        return;
    gate_close(engine, &process->link.pause, engine->now + length);
    timer_set(engine, &process->thaw, engine->now + length);
    FOR_EACH_THREAD(app, process) {
        app_freeze(app, added);
    }
    trace_threads(process, (TraceEvent){.kind = TRACE_PAUSED, .length = length, .cause = cause});
}

static void thaw(void *process)
{
    trace_threads(process, (TraceEvent){.kind = TRACE_RESUMED});
}

void process_stall(Process *process, int thread, Micros length)
{
    App *app = process->threads[thread];
    if (app == NULL)
        return;
    app_disturb(app);
    app->stall = MIN(app->stall + length, NEVER / 4);
    app_trace(app, &(TraceEvent){.kind = TRACE_STALLED, .length = length});
}

static void set_slow_factor(Process *process, double factor)
{
    FOR_EACH_THREAD(app, process) {
        app_disturb(app);
    }
    process->slow_factor = factor;
}

static void end_slowness(void *process)
{
    set_slow_factor(process, 1);
}

void process_slow(Process *process, double factor, Micros length)
{
    set_slow_factor(process, factor);
    timer_set(engine_of(process), &process->slow_end, engine_of(process)->now + length);
    trace_threads(process, (TraceEvent){.kind = TRACE_SLOWED, .length = length, .factor = factor});
}

static void note_link_change(Process *process, TraceEvent event)
{
    FOR_EACH_THREAD(app, process) {
        client_note_link_change(app->client);
    }
    trace_threads(process, event);
}

void process_cut_network(Process *process, Micros length)
{
    process->link.cut_until = MAX(process->link.cut_until, engine_of(process)->now + length);
    note_link_change(process, (TraceEvent){.kind = TRACE_NETWORK_CUT, .length = length});
}

void process_slow_network(Process *process, Micros latency, Micros length)
{
    process->link.slow_latency = latency;
    process->link.slow_until = engine_of(process)->now + length;
    note_link_change(process, (TraceEvent){.kind = TRACE_NETWORK_SLOW, .length = length, .count = latency});
}

void process_expect_fault(Process *process, Micros at)
{
    process->faults_from =
        engine_of(process)->now > process->faults_until ? at : MIN(process->faults_from, at);
    process->faults_until = MAX(process->faults_until, at);
    FOR_EACH_THREAD(app, process) {
        skipping_heed_next_fault(app);
    }
}

Micros process_next_fault(const Process *process)
{
    Micros next = engine_of(process)->now <= process->faults_until ? process->faults_from : NEVER;
    for (int i = 0; i < process->consumer_spec->gc_count; i++)
        next = MIN(next, process->gc[i].next.due);
    return next;
}

void fleet_init(Fleet *fleet, Cluster *cluster)
{
    const Scenario *scenario = cluster->world->scenario;
    *fleet = (Fleet){.world = cluster->world,
                     .cluster = cluster,
                     .processes = g_new(Process, (size_t)scenario->process_count)};
    attempts_init(&fleet->attempts, fleet->world);
    regimes_init(&fleet->regimes);
    for (int i = 0; i < scenario->process_count; i++) {
        Process *process = &fleet->processes[i];
        *process = (Process){.fleet = fleet,
                             .spec = &scenario->processes[i],
                             .threads = g_new0(App *, (size_t)scenario->processes[i].entry->threads),
                             .link = {.latency = scenario->cluster.latency},
                             .slow_factor = 1,
                             .faults_until = -1};
        timer_init(&process->thaw, thaw, process, NULL);
        timer_init(&process->restart, restart, process, NULL);
        timer_init(&process->slow_end, end_slowness, process, NULL);
    }
}

void fleet_clear(Fleet *fleet)
{
    for (int i = 0; i < fleet->world->scenario->process_count; i++) {
        end_all_threads(&fleet->processes[i]);
        g_free((void *)fleet->processes[i].threads);
    }
    attempts_clear(&fleet->attempts);
    regimes_clear(&fleet->regimes);
    g_free(fleet->processes);
}

void fleet_settle(Fleet *fleet)
{
    for (int i = 0; i < fleet->world->scenario->process_count; i++) {
        FOR_EACH_THREAD(app, &fleet->processes[i]) {
            app_settle(app);
        }
    }
}

void fleet_report_pending(Fleet *fleet)
{
    for (int i = 0; i < fleet->world->scenario->process_count; i++) {
        FOR_EACH_THREAD(app, &fleet->processes[i]) {
            if (app->pool != NULL)
                pool_report_unfinished(app, RECORDS_PENDING);
            else
                processing_report_pending(app);
        }
    }
}
