/* An event's "who": a name, a share of an entry's pods such as "25% of app" or "2 of app", a share of every
 * entry's such as "25%", or a list of those. */
#pragma once

#include "scenario/json/node.h"
#include "scenario/read/targets.h"

/* Some of the consumers that an event befalls. */
typedef struct WhoPart {
    Target target;
    const DependencySpec *dependency; /* in place of a target; may be NULL */
    PodPortion portion;               /* of the target's pods, where only the run can tell which those are */
    bool is_whole_entry;
    int item; /* its place in the list; 0 if there is no list */
} WhoPart;

/* Returns a new array of WhoPart, without those that an override removed and without repeats. An absent "who"
 * stands for every entry. */
GArray *read_who(const Node *who);

/* Whether it may name pods of that entry. It needs no consumer to have been read. */
bool who_may_name(const Node *who, const char *entry);
