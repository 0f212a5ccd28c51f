/* What befalls a running process: pauses, GC, stalls, slowness, failures and trouble with its network. */
#include "model/app/disturbances.h"

#include "model/app/app.h"

static void collect_garbage(void *owner)
{
    GcCycle *cycle = owner;
    const Micros length = gc_series_take(cycle->series);
    timer_set(process_engine(cycle->process), &cycle->next, cycle->series->next);
    process_pause(cycle->process, length, CAUSE_GC);
}

void disturbances_start_gc(Process *process)
{
    const RandomKey key =
        random_bits(world_key(process->fleet->world, process->spec->name, "gc"), (uint64_t)process->lives);
    SIM_ASSERT(process_engine(process), process->gc == NULL);
    process->gc_series = g_new(GcSeries, (size_t)process->consumer_spec->gc_count);
    process->gc = g_new(GcCycle, (size_t)process->consumer_spec->gc_count);
    for (int i = 0; i < process->consumer_spec->gc_count; i++) {
        GcCycle *cycle = &process->gc[i];
        *cycle = (GcCycle){.process = process, .series = &process->gc_series[i]};
        *cycle->series = (GcSeries){.spec = &process->consumer_spec->gc[i],
                                    .intervals = {.key = random_bits(key, 2 * (uint64_t)i)},
                                    .lengths = {.key = random_bits(key, 2 * (uint64_t)i + 1)}};
        timer_init(&cycle->next, collect_garbage, cycle, NULL);
        gc_series_run_from(cycle->series, process_engine(process)->now);
        timer_set(process_engine(process), &cycle->next, cycle->series->next);
    }
}

/* The gate holds back every timer and message of the process. Work under way is put off by as much. */
void process_pause(Process *process, Micros length, TraceCause cause)
{
    Engine *engine = process_engine(process);
    SIM_ASSERT(engine, process_is_running(process));
    const Micros added = engine->now + length - MAX(engine->now, process->link.pause.closed_until);
    if (added <= 0)
        return;
    gate_close(engine, &process->link.pause, engine->now + length);
    timer_set(engine, &process->thaw, engine->now + length);
    FOR_EACH_THREAD(app, process) {
        app_freeze(app, added);
    }
    process_trace(process, (TraceEvent){.kind = TRACE_PAUSED, .length = length, .cause = cause});
}

static void thaw(void *process)
{
    process_trace(process, (TraceEvent){.kind = TRACE_RESUMED});
}

void process_stall(Process *process, int thread, Micros length)
{
    App *app = process->threads[thread];
    if (app == NULL)
        return;
    app_interrupt(app, ASSUMED_SPEED);
    app->stall = MIN(app->stall + length, NEVER / 4);
    app_trace(app, &(TraceEvent){.kind = TRACE_STALLED, .length = length});
}

static void set_slow_factor(Process *process, double factor)
{
    FOR_EACH_THREAD(app, process) {
        app_interrupt(app, ASSUMED_SPEED);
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
    timer_set(process_engine(process), &process->slow_end, process_engine(process)->now + length);
    process_trace(process, (TraceEvent){.kind = TRACE_SLOWED, .length = length, .factor = factor});
}

void process_fail(Process *process, Micros length)
{
    FOR_EACH_THREAD(app, process) {
        app_interrupt(app, ASSUMED_SUCCESS);
    }
    process->failing_until = MAX(process->failing_until, process_engine(process)->now + length);
    process_trace(process, (TraceEvent){.kind = TRACE_FAILING, .length = length});
}

static void note_link_change(Process *process, TraceEvent event)
{
    FOR_EACH_THREAD(app, process) {
        client_note_link_change(app->client);
    }
    process_trace(process, event);
}

void process_cut_network(Process *process, Micros length)
{
    process->link.cut_until = MAX(process->link.cut_until, process_engine(process)->now + length);
    note_link_change(process, (TraceEvent){.kind = TRACE_NETWORK_CUT, .length = length});
}

void process_slow_network(Process *process, Micros latency, Micros length)
{
    process->link.slow_latency = latency;
    process->link.slow_until = process_engine(process)->now + length;
    note_link_change(process, (TraceEvent){.kind = TRACE_NETWORK_SLOW, .length = length, .latency = latency});
}

void process_expect_fault(Process *process, Micros at)
{
    process->faults_from =
        process_engine(process)->now > process->faults_until ? at : MIN(process->faults_from, at);
    process->faults_until = MAX(process->faults_until, at);
    FOR_EACH_THREAD(app, process) {
        fast_forward_heed_next_fault(&app->forward);
    }
}

Micros process_next_fault(const Process *process)
{
    return process_engine(process)->now <= process->faults_until ? process->faults_from : NEVER;
}

void disturbances_init(Process *process)
{
    process->slow_factor = 1;
    process->faults_until = -1;
    timer_init(&process->thaw, thaw, process, NULL);
    timer_init(&process->slow_end, end_slowness, process, NULL);
}

void disturbances_end_pauses(Process *process)
{
    Engine *engine = process_engine(process);
    for (int i = 0; i < process->consumer_spec->gc_count; i++)
        timer_cancel(engine, &process->gc[i].next);
    g_clear_pointer(&process->gc, g_free);
    g_clear_pointer(&process->gc_series, g_free);
    timer_cancel(engine, &process->thaw);
    process->link.pause.closed_until = 0;
}
