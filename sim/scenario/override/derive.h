/* Derives one scenario from another. A study copies a document that scenario_read has accepted, changes the
 * copy with these typed edits, and reads it again, so the one reader checks every derived scenario, and any
 * of them can be saved as a file.
 *
 * These edits are the study's own business, and each changes exactly the place that it names. A change that
 * is put to the user, such as a point of a search or a fix, is an override (scenario/override/override.h). */
#pragma once

#include "scenario/document.h"
#include "scenario/override/value.h"

typedef enum ScopeKind { SCOPE_SCENARIO, SCOPE_CLUSTER, SCOPE_TOPIC, SCOPE_ENTRY, SCOPE_EVENT } ScopeKind;

/* A part of a scenario that has keys. */
typedef struct Scope {
    ScopeKind kind;
    const char *name; /* of the topic or the consumer entry */
    int number;       /* of the event, as in EventSpec */
} Scope;

static inline Scope in_scenario(void)
{
    return (Scope){.kind = SCOPE_SCENARIO};
}

static inline Scope in_cluster(void)
{
    return (Scope){.kind = SCOPE_CLUSTER};
}

static inline Scope in_topic(const char *name)
{
    return (Scope){.kind = SCOPE_TOPIC, .name = name};
}

static inline Scope in_entry(const char *name)
{
    return (Scope){.kind = SCOPE_ENTRY, .name = name};
}

static inline Scope in_event(int number)
{
    return (Scope){.kind = SCOPE_EVENT, .number = number};
}

/* What is written for a field or a Kafka setting, with no default filled in. It is unset if the scope is
 * absent too. The value borrows from the document, until that key changes. */
Value document_value(const Document *document, Scope scope, const char *key);

/* What is written at a path such as "events/deploy/grace". The value borrows from the document. */
Value document_value_at(const Document *document, const char *path);

/* Whether an override has changed what is written at the path. */
bool document_is_overridden(const Document *document, const char *path);

bool document_has(const Document *document, Scope scope);

/* Whether the two parts are written with the same keys and values. */
bool document_parts_are_alike(const Document *document, Scope one, Scope other);

/* Returns the names of the topics or of the consumer entries, in the order in which they are written. */
char **document_names(const Document *document, ScopeKind kind);

/* Returns the names of the CSV files of rates that the topics name, as they are written. */
char **document_rate_files(const Document *document);

/* The events that are written, including those that the reader skips. */
int document_event_count(const Document *document);

/* One name in an event's `who`, which may be a list. */
typedef struct EventTarget {
    int number; /* of the event */
    int item;
    const char *name; /* it is borrowed from the document, until that name changes */
} EventTarget;

/* Returns a GArray with every EventTarget of those events. */
GArray *document_event_targets(const Document *document);

/* Whether the entry waits for an event to start it. */
bool document_entry_never_starts(const Document *document, const char *entry);

/* Sets a field or a Kafka setting. The scope must be there, unless it is the cluster, and the value must be
 * no factor. */
void derive_set(Document *document, Scope scope, const char *key, Value value);

/* Sets one member of a field, which becomes an object if it is none. */
void derive_set_member(Document *document, Scope scope, const char *key, const char *member, Value value);

void derive_retarget(Document *document, EventTarget target, const char *name);

/* Leaves the key out, so that it has its default. */
void derive_unset(Document *document, Scope scope, const char *key);

/* Appends an event, and returns the scope in which to set its other fields. `who` may be NULL. */
Scope derive_add_event(Document *document, Micros at, EventKind kind, const char *who);

/* Appends the events of another document, `delay` later. `scenario` was read from it, and none of them
 * repeats. */
void derive_take_events(Document *document, const Document *from, const Scenario *scenario, Micros delay);

/* Makes that record of the topic's first partition its only poison record. The record fails that many times,
 * or with 0 always. */
void derive_failing_record(Document *document, const char *topic, int64_t offset, int fails);

/* Adds a consumer entry that is written like an existing one. No entry may have the new name. */
void derive_copy_entry(Document *document, const char *entry, const char *new_name);

/* Removes a consumer entry, a topic and every subscription to it, or an event, which renumbers the later
 * ones. */
void derive_remove(Document *document, Scope scope);

/* What disturbs a group, as bits. */
typedef enum Disturbances {
    DISTURBANCE_EVENTS = 1, /* all events but deploys */
    DISTURBANCE_DEPLOYS = 2,
    DISTURBANCE_RANDOM = 4, /* the entries' random faults and autoscalers */
    DISTURBANCE_ALL = 7,
} Disturbances;

/* Removes those disturbances, and returns the kinds of them that there were. */
Disturbances derive_remove_faults(Document *document, Disturbances which);

/* Adds to the scenario's `expect`. An infinite end is left open, and NaN demands that the metric has no
 * value. */
void derive_expect(Document *document, Bound bound);

/* Makes the document count as written the way it is now, so that no message blames an override for it. */
void derive_forget_overrides(Document *document);
