/* Joins the parts of a sweep. */
#pragma once

#include "study/sweep/runs_file.h"

/* The finished shards of one sweep. */
typedef struct Shards {
    Sweep *whole;
    GPtrArray *sweeps;
    GPtrArray *files; /* by shard number */
} Shards;

/* The error names every folder that is foreign, repeated or unfinished, and every shard that is missing. */
Shards *shards_open(char *const *folders, GError **error);
void shards_free(Shards *shards);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shards, shards_free)

/* Hands over every run in order. */
bool shards_read(Shards *shards, OutcomeSink sink, void *context, GError **error);

/* The header of the shards' runs.csv. */
const char *shards_header(const Shards *shards);

/* Appends the runs that the whole sweep's runs.csv lacks. */
bool shards_merge_into(Shards *shards, RunsFile *into, GError **error);
