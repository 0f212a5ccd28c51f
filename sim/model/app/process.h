/* An application process (a pod), and what can be done to it. Its consumer threads start, freeze and die
 * together. Slowness, failures and network trouble belong to its host and outlast it; pauses end with it. */
#pragma once

#include "model/attempts.h"
#include "model/broker/cluster.h"
#include "model/fast_forward/samples.h"
#include "model/gc_series.h"

typedef struct App App;
typedef struct Process Process;

/* What all processes of a run share. */
typedef struct Fleet {
    World *world;
    Cluster *cluster;
    Attempts attempts;
    PollSamples samples;
    Process *processes; /* as in the scenario */
} Fleet;

typedef struct GcCycle {
    Process *process;
    GcSeries *series;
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
    int lives;                         /* how often it has started */
    int running_threads;
    App **threads; /* NULL where one has ended */
    bool stopping;
    bool failed;   /* it is stopping for a fatal error, and so may be restarted */
    bool stays_up; /* its framework has stopped all its consumers for an error, and nothing restarts it */
    Timer exit;    /* of such a process, once it is told to stop */
    Link link;
    Timer thaw;
    Timer restart;
    GcSeries *gc_series;
    GcCycle *gc;
    double slow_factor;
    Timer slow_end;
    Micros failing_until;
    Micros faults_from; /* the first and the last of the faults that are known to be near */
    Micros faults_until;
    ProcessWatcher watcher;
};

void fleet_init(Fleet *fleet, Cluster *cluster);
void fleet_clear(Fleet *fleet);

/* Brings every consumer's progress up to now. */
void fleet_settle(Fleet *fleet);

/* Reports the records that running consumers hold unfinished. */
void fleet_report_pending(Fleet *fleet);

static inline bool process_is_running(const Process *process)
{
    return process->running_threads > 0 || process->stays_up;
}

static inline Engine *process_engine(const Process *process)
{
    return process->fleet->world->engine;
}

static inline bool process_is_failing(const Process *process)
{
    return process_engine(process)->now < process->failing_until;
}

// NOLINTBEGIN(bugprone-macro-parentheses): it declares `app`
#define FOR_EACH_THREAD(app, process)                                                                        \
    for (App **slot = (process)->threads, *app = NULL;                                                       \
         slot < (process)->threads + (process)->spec->entry->threads; slot++)                                \
        if (((app) = *slot) != NULL)
// NOLINTEND(bugprone-macro-parentheses)

void process_init(Process *process, Fleet *fleet, const ProcessSpec *spec);

/* For the end of a run. It reports nothing, and does not tell the watcher. */
void process_clear(Process *process);

/* Passes the event to the trace once for each running thread. */
void process_trace(const Process *process, TraceEvent event);

/* Starting needs a process that is down. */
void process_start(Process *process, const ConsumerSpec *spec);
void process_restart_after(Process *process, Micros delay);

/* Everything from here to process_slow_network needs a process that runs. */

/* Ends it at once, with no commit and no leave. */
void process_crash(Process *process, TraceCause cause);

/* Each thread finishes what it has, and closes. */
void process_stop(Process *process);

/* Freezes all its threads, heartbeats too. Pauses that overlap end with the later. */
void process_pause(Process *process, Micros length, TraceCause cause);

/* The thread's next record takes that much longer. Stalls add up. */
void process_stall(Process *process, int thread, Micros length);

/* Records and batches take `factor` times as long. It replaces any slowness that is in force. */
void process_slow(Process *process, double factor, Micros length);
void process_cut_network(Process *process, Micros length);
void process_slow_network(Process *process, Micros latency, Micros length);

/* Every attempt at a record that ends in that time fails. The process need not be running. */
void process_fail(Process *process, Micros length);

/* A thread has met a fatal error, for which all threads stop. */
void process_thread_failed(Process *process);

/* A thread has closed its client. This frees its App. */
void process_thread_closed(Process *process, int thread);

/* How long before a fault its notice is given. That is longer than any lead-in that fast-forward asks for. */
#define FAULT_NOTICE (10 * SECOND)

/* Gives notice of a fault, so that skips end in time for it to meet polls that are played. */
void process_expect_fault(Process *process, Micros at);

/* When the next expected fault comes, or NEVER. It is in the past while a run of faults lasts. */
Micros process_next_fault(const Process *process);
