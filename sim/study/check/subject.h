/* The consumers that a rule is looking at, and where their settings stand in the scenario. */
#pragma once

#include "kafka/family.h"
#include "study/check/check.h"

#define STRATEGY_KEY "partition.assignment.strategy"

/* A consumer entry, or the processes that an event starts with settings of their own. */
typedef struct Subject {
    ServiceCheck *check;
    const Scenario *scenario;
    const EntrySpec *entry;
    const ConsumerSpec *spec;
    const ClientSettings *settings;
    const EventSpec *event; /* NULL for the entry itself */
} Subject;

/* The entry with that number, in the scenario as written. */
Subject subject_of(ServiceCheck *check, int entry);

/* The event must have settings of its own. */
Subject subject_of_event(ServiceCheck *check, const Scenario *scenario, const EventSpec *event);

static inline const ClientFamily *subject_family(const Subject *subject)
{
    return subject->spec->release.family;
}

static inline int subject_entry_number(const Subject *subject)
{
    return (int)(subject->entry - subject->scenario->entries);
}

/* The place of a consumer field, or of a setting of the client or the brokers, for the caller to free. It is
 * in the subject's event only if that event's `set` holds the key. A setting has its library's own name
 * there, unless the scenario uses Kafka's. */
char *subject_place(const Subject *subject, const char *key);

/* Whether the scenario gives that key a value, and does not leave it at its default. */
bool subject_states(const Subject *subject, const char *key);

/* The keys that decide the subject's session, the size of its batches, and the most pods that it has. */
const char *session_key(const ConsumerSpec *spec);
const char *batch_key(const ConsumerSpec *spec);
const char *size_key(const Subject *subject);

/* The setting by which the application stores offsets for automatic commits itself; NULL if the client has
 * none. */
const char *offset_store_key(const ConsumerSpec *spec);

/* The records of a full batch, and the time that it takes, as in the drills. */
int64_t subject_full_batch(const Subject *subject);
double subject_full_batch_us(const Subject *subject);

/* What befell the subject's entry in a run that has a result. */
const EntryTrouble *subject_trouble(const Subject *subject, const DrillRun *run);

/* Whether a rebalance of that run waited over a minute for one of its members, at a cost to the others. */
bool subject_holds_up_group(const Subject *subject, const DrillRun *run);

/* The records a second of all its topics at their peaks. */
double subject_peak_rate(const Subject *subject);
bool subject_has_varying_traffic(const Subject *subject);

/* The peak rate of its topics over their mean. It is 1 for steady traffic. */
double subject_peak_ratio(const Subject *subject);

/* Whether a partition of one of its topics has over twice the traffic of a partition of another. */
bool subject_has_unequal_topics(const Subject *subject);

/* Returns a new array with the places of the objects that say how the entry's pods are removed. */
GPtrArray *subject_removals(const Subject *subject);
