/* Who has the most work. Partitions do not divide evenly, keys need not either, and each assignor has its own
 * ways, so the real assignors are asked: the group is formed without traffic, which costs next to nothing,
 * and what each consumer then holds is weighed by the rates of the peak. */
#pragma once

#include "study/capacity/service.h"

typedef struct Busiest {
    double load;     /* the greatest share of its time that any consumer needs */
    const char *pod; /* the name of the pod with the most work, which the scenario owns */
} Busiest;

/* `empty` comes from situation_empty. The pod is one of the entry with the number `among`, or of an entry
 * that is written like it; it is NULL if `among` is negative. */
Busiest busiest_in(const SizedService *service, const Scenario *empty, uint64_t seed, int among);

/* What no number of pods can divide, at the peak. */
typedef struct Undivided {
    const TopicSpec *topic;           /* of the partition with the most work */
    double load;                      /* that partition's, as a share of one consumer's time */
    double share;                     /* of its topic's records */
    bool is_hot;                      /* that is clearly more than an even share */
    const DependencySpec *dependency; /* the fullest; NULL if none is called */
    double dependency_load;
} Undivided;

Undivided undivided_work(const SizedService *service);
