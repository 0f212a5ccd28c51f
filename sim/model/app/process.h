/* An application process (a pod). Its consumer threads start, freeze and die together. */
#pragma once

#include "model/app/attempts.h"
#include "model/app/regimes.h"
#include "model/broker/cluster.h"

typedef struct App App;
typedef struct Process Process;

/* What all processes of a run share. */
typedef struct Fleet {
    World *world;
    Cluster *cluster;
    Attempts attempts;
    Regimes regimes;
    Process *processes;
} Fleet;

typedef struct GcCycle {
    Process *process;
    const GcSpec *spec;
    RandomStream intervals;
    RandomStream lengths;
    Timer next;
} GcCycle;

/* Told whenever the process has started or ended. */
typedef struct ProcessWatcher {
    void (*changed)(void *context);
    void *context;
} ProcessWatcher;

struct Process {
    Fleet *fleet;
    const ProcessSpec *spec;
    const ConsumerSpec *consumer_spec; /* of its present or last life */
    int lives;
    int running_threads;
    App **threads; /* NULL where one has ended */
    bool stopping;
    bool failed;
    Link link;
    Timer thaw;
    Timer restart;
    GcCycle *gc;
    double slow_factor;
    Timer slow_end;
    Micros faults_from; /* the faults that are known to be near */
    Micros faults_until;
    ProcessWatcher watcher;
};

/* fleet.c */
void fleet_init(Fleet *fleet, Cluster *cluster);
void fleet_clear(Fleet *fleet);

/* Brings every consumer's progress up to now. */
void fleet_settle(Fleet *fleet);

/* Reports the records that running consumers hold unfinished. */
void fleet_report_pending(Fleet *fleet);

static inline bool process_is_running(const Process *process)
{
    return process->running_threads > 0;
}

static inline Engine *process_engine(const Process *process)
{
    return process->fleet->world->engine;
}

// NOLINTBEGIN(bugprone-macro-parentheses): it declares `app`
#define FOR_EACH_THREAD(app, process)                                                                        \
    for (App **slot = (process)->threads, *app = NULL;                                                       \
         slot < (process)->threads + (process)->spec->entry->threads; slot++)                                \
        if (((app) = *slot) != NULL)
// NOLINTEND(bugprone-macro-parentheses)

/* process.c */
void process_init(Process *process, Fleet *fleet, const ProcessSpec *spec);
void process_clear(Process *process);
void process_trace(const Process *process, TraceEvent event); /* once for each thread */

/* The first two need a process that is down, the others one that runs. */
void process_start(Process *process, const ConsumerSpec *spec);
void process_restart_after(Process *process, Micros delay);
void process_crash(Process *process, TraceCause cause);
void process_stop(Process *process);

/* From its threads. */
void process_thread_failed(Process *process);
void process_thread_closed(Process *process, int thread);

/* disturbances.c. Slowness and network trouble are the host's, and outlast the process; pauses end with it.
 */
void disturbances_init(Process *process);
void disturbances_start_gc(Process *process);
void disturbances_end_pauses(Process *process);

/* These need a process that runs. */
void process_pause(Process *process, Micros length, TraceCause cause);
void process_stall(Process *process, int thread, Micros length);
void process_slow(Process *process, double factor, Micros length);
void process_cut_network(Process *process, Micros length);
void process_slow_network(Process *process, Micros latency, Micros length);

/* Longer than any lead-in that a fast-forward asks for. */
#define FAULT_NOTICE (10 * SECOND)

/* So that a fast-forward ends in time for the fault to meet polls that are played. */
void process_expect_fault(Process *process, Micros at);

/* The next such fault or GC pause. It is in the past while a run of them lasts. */
Micros process_next_fault(const Process *process);
