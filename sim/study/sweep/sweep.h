/* A grid of points, each played with the same seeds. Runs are numbered point by point, with the last key
 * changing fastest; shard I of N takes the numbers that leave I when divided by N. */
#pragma once

#include "study/run_queue.h"
#include "study/sweep/axis.h"

#define LIMIT_SWEEP_RUNS 100000000
enum { LIMIT_SWEEP_KEYS = 12, LIMIT_SHARDS = 1000 };

typedef struct Sweep {
    Document *document;
    GPtrArray *axes;
    int64_t runs; /* of each point */
    bool exact;
    int shard;
    int shard_count;
    uint64_t seed;
    char *name;
    char *version; /* of the program that plays it */
    char *command; /* without the flags that only choose how it is shown */
    char **slos;   /* those flags, which may differ from one look at the runs to the next */
    char **metrics;
    char *share;
    char **played_for; /* the --slo with which it began, for whose sake some runs are played exactly */
} Sweep;

Sweep *sweep_new(void);
void sweep_free(Sweep *sweep);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sweep, sweep_free)

/* Reads one --vary. */
bool sweep_add_axis(Sweep *sweep, const char *text, GError **error);

/* Checks the size and every key, and finds the name and the seed. At least one point must be valid. */
bool sweep_prepare(Sweep *sweep, GError **error);

static inline const Axis *sweep_axis(const Sweep *sweep, guint number)
{
    return sweep->axes->pdata[number];
}

/* The count stops just past the limit of runs, so that it cannot overflow. */
int64_t sweep_point_count(const Sweep *sweep);

/* Returns the number of runs that this shard plays. */
int64_t sweep_shard_size(const Sweep *sweep);

/* Returns what a key has at a point, as the tables spell it. */
const char *sweep_value(const Sweep *sweep, int64_t point, guint axis);

/* These append the columns that repeat the keys' durations and factors as numbers. */
void sweep_append_number_header(GString *row, const Sweep *sweep);
void sweep_append_numbers(GString *row, const Sweep *sweep, int64_t point);

/* These fail if one of the point's values cannot be applied. */
Overrides *sweep_overrides(const Sweep *sweep, int64_t point, GError **error);
Variant *sweep_variant(const Sweep *sweep, int64_t point, GError **error);

/* Plays the shard's runs after the first `done`, until `*stop`. Each is tagged with its number. */
void sweep_play(const Sweep *sweep, int64_t done, const Runner *runner, OutcomeSink sink, void *context,
                const bool *stop);
