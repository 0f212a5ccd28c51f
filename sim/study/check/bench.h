/* A service on the test bench: as it is written, and calmed for the drills. */
#pragma once

#include "study/drill.h"
#include "study/outcome.h"

/* Stands beside the kinds of drill for the scenario with its own events. */
#define AS_WRITTEN DRILL_KIND_COUNT

typedef struct Play {
    DrillKind kind;
    char *description;
    char *refusal; /* why it was not played; the rest is then empty */
    Scenario *scenario;
    RunResult *result;
    RunStatus status;
    double recovery_s;  /* NaN if the group did not recover */
    bool *lost_session; /* by entry: some member did, after the warm-up */
    int turned_away;    /* the last consumer whose join was refused, and that tried again */
} Play;

void play_free(Play *play);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Play, play_free)

static inline bool play_ran(const Play *play)
{
    return play != NULL && play->result != NULL;
}

double play_expulsions(const Play *play);

/* Consumers that Kafka turned away or that failed, and the first such error. */
double play_failures(const Play *play, KafkaError *error, int *consumer);

typedef struct Bench {
    Document *document;
    Scenario *scenario;
    /* Without events, pauses or slow records; at the peak rate, and the autoscaler's largest size. */
    Document *calm_document;
    Scenario *calm;
    bool exact;
    Play *rest;
    const char *victim; /* the process that holds the most partitions */
    int consumers;      /* that run at rest */
    int idle_consumers;
    bool runs_at_rest;    /* nobody fails or is expelled, and every partition has an owner */
    double usual_waiting; /* the most records that wait at rest */
} Bench;

/* Takes the document over. NULL if it is refused. */
Bench *bench_new(Document *document, bool exact, GError **error);
void bench_free(Bench *bench);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bench, bench_free)

/* `amount` is that of DrillOptions. */
Play *bench_play(const Bench *bench, DrillKind kind, int64_t amount);

/* NaN where nothing could be played. */
typedef struct Margin {
    double value;
    bool is_floor; /* the search ended here, with no limit found */
} Margin;

/* margins.c: the most that nobody is expelled for, in seconds. */
Margin margin_of_pause(const Bench *bench);
Margin margin_of_record(const Bench *bench);
Margin margin_of_batched_record(const Bench *bench);

typedef struct Capacity {
    double rate;         /* of all topics, in records a second */
    double highest_rate; /* NaN if it could not be measured */
    double load;         /* the share of its time that the busiest consumer needs */
    int busiest;
    int busiest_partitions;
    double work_load; /* the part of `load` that is processing */
    bool is_unstable; /* full batches get members expelled */
} Capacity;

Capacity margin_of_rate(const Bench *bench);
