/* Gives each process of an incident a pod of the scenario. Processes with the same settings share an entry,
 * and one that starts takes the seat of one that has ended. So an entry's count is the size of the service,
 * and the other studies can use it. Pods beyond that size are in an entry that only events start. */
#pragma once

#include "diagnose/staging/cast.h"
#include "scenario/json/json.h"

typedef struct SeatedEntry {
    char *name;
    cJSON *json; /* as logged_entry gives it */
    int count;
    bool is_dormant;
    bool is_twin; /* its one pod has the static id of another seat */
} SeatedEntry;

typedef struct PodSeat {
    char *name;
    int entry;
    int first; /* process */
    int last;
    int rival; /* the seat whose static id it has too, or NOT_LOGGED */
} PodSeat;

typedef struct Seating {
    GArray *entries; /* of SeatedEntry */
    GArray *seats;   /* of PodSeat */
    int consumers;   /* of the entries that are not dormant */
} Seating;

/* It fills in each process's `seat` and `next`. */
Seating *seating_new(ReplayCast *cast);
void seating_free(Seating *seating);

static inline SeatedEntry *seating_entry(const Seating *seating, int number)
{
    return &g_array_index(seating->entries, SeatedEntry, number);
}

static inline PodSeat *seating_seat(const Seating *seating, int number)
{
    return &g_array_index(seating->seats, PodSeat, number);
}
