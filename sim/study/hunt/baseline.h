/* What a hunt starts from: the user's group without its own faults, and the times that its settings imply. */
#pragma once

#include "study/hunt/schedule.h"

/* What a fault can befall: a process, or a whole entry. */
typedef struct Actor {
    const char *name;  /* interned */
    const char *entry; /* interned */
    const char *group; /* interned */
    Micros start;      /* NEVER for a newcomer */
} Actor;

typedef struct Baseline {
    Document *group;
    uint64_t seed;
    int events_left_out;
    bool deploy_left_out;
    bool settings_left_out;      /* the `set` of an event */
    bool random_faults_left_out; /* entries' `faults` and `autoscale` */
    bool is_resized;             /* to the most pods and partitions that those would bring */
    GArray *actors;              /* of Actor: every process, newcomers' too */
    GArray *timeouts; /* of Micros: each that a fault may just reach or just pass, in rising order */
    int brokers;
    int groups;
    bool has_traffic;
    bool backs_off; /* some consumer waits between the attempts at a record */
    bool resets_to_latest;
    Micros latency;
    Micros heartbeat;      /* the longest interval */
    Micros session;        /* the longest */
    Micros begin;          /* of the faults: the end of the warm-up */
    Micros all_started;    /* the later of that and the last entry's start */
    Micros own_duration;   /* as the scenario gave it */
    Micros brief_patience; /* longer than a healthy group goes without a commit */
    Micros patience;       /* longer than all of its timeouts and longest pieces of work in a row */
} Baseline;

Baseline *baseline_new(const Document *document, GError **error);
void baseline_free(Baseline *baseline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Baseline, baseline_free)

/* Makes the warm-up, and so the time before the first fault, that long. */
void baseline_extend_warmup(Baseline *baseline, Micros warmup);

/* Returns the process of this name, or the first of the entry of this name, or else NULL. */
const Actor *baseline_actor(const Baseline *baseline, const char *interned_name);
