/* Follows the trace for what is holding each consumer, each group and the cluster up, and why. Each trouble
 * is named by its root: a rebalance that a crash set off is that crash, and so is the rebalance for the
 * restart. blame.h charges these troubles to the records that waited through them. */
#pragma once

#include "observe/records/books.h"
#include "scenario/scenario.h"

/* A time in which records are held up. All zeros is none. */
typedef struct Hindrance {
    BudgetCause cause;
    Micros from;
    Micros until;  /* NEVER while that is not known */
    double weight; /* the share of that time that is lost */
} Hindrance;

/* A consumer has at most one hindrance of each sort at a time. */
typedef enum HindranceSort {
    HELD_IN_WORK,
    HELD_SLOWED,
    HELD_BY_NETWORK,
    HELD_FAILING,
    HELD_SORT_COUNT
} HindranceSort;

typedef struct ConsumerTroubles {
    BudgetCause motive;       /* why its process came, or is going or gone */
    bool is_deleted;          /* its pod */
    const ConsumerSpec *spec; /* that it runs with, or is about to */
    bool is_deployed;         /* a deploy has given it that spec */
    Hindrance hindrances[HELD_SORT_COUNT];
} ConsumerTroubles;

typedef struct GroupTroubles {
    Hindrance rebalance; /* the latest */
    int last_gone;       /* the consumer that last ended or was expelled; TRACE_NOBODY if none has */
    BudgetCause gone_for;
} GroupTroubles;

typedef struct EntryTroubles {
    int running;                     /* consumers */
    BudgetCause scaling;             /* who last changed its size */
    const ConsumerSpec *spec;        /* of its new pods */
    const ConsumerSpec *stable_spec; /* to which a deploy rolls back */
} EntryTroubles;

typedef struct Troubles {
    const Books *books;
    const Scenario *scenario;
    ConsumerTroubles *consumers;
    GroupTroubles *groups;
    EntryTroubles *entries;
    Hindrance *dependencies;
    Hindrance cluster;
    int brokers_down;
    int fewest_replicas; /* with so many brokers down, some partition may have no leader */
    Micros zone_lost_at;
    int next_event; /* the first of the scenario's that is not in the past */
} Troubles;

void troubles_init(Troubles *troubles, const Books *books, const Scenario *scenario);
void troubles_clear(Troubles *troubles);

/* The observer has had the event. */
void troubles_event(Troubles *troubles, const TraceEvent *event);

/* Why a partition lost its holder by this event, which troubles_event has had. It is BUDGET_REBALANCE if the
 * partition waits for its group's rebalance, whose own cause may yet change. */
BudgetCause troubles_cause_of_release(const Troubles *troubles, const TraceEvent *event);

/* What a failed attempt, or a record that is given up, is put down to. */
static inline BudgetCause troubles_cause_of_failure(const TraceEvent *event)
{
    return event->cause == CAUSE_DEPENDENCY_FAILED || event->cause == CAUSE_DEPENDENCY_TIMEOUT
               ? BUDGET_DEPENDENCY
               : BUDGET_FAILURE;
}

/* Why the group has fewer members than it should, or BUDGET_QUEUEING if it has not. */
BudgetCause troubles_cause_of_shortage(const Troubles *troubles, int group);
