/* What the rules of `check` share. */
#pragma once

#include "scenario/in_force.h"
#include "study/check/audit.h"

#define STRATEGY "partition.assignment.strategy"
#define USUAL_SESSION (45 * SECOND)

/* A consumer entry, or the processes that an event starts with settings of their own. */
typedef struct Subject {
    Audit *audit;
    const Scenario *scenario;
    const EntrySpec *entry;
    const ConsumerSpec *spec;
    const ClientSettings *settings;
    const EventSpec *event; /* NULL for the entry itself */
} Subject;

typedef enum Measure {
    MEASURE_FAILURES,
    MEASURE_EXPULSIONS,
    MEASURE_IDLE,
    MEASURE_LOST,
    MEASURE_DOUBLE_OWNERS,
    MEASURE_IDLE_CONSUMERS,
    MEASURE_IMBALANCE,
    MEASURE_FLAPS,
    MEASURE_LOAD,
    MEASURE_PAUSE_MARGIN,
    MEASURE_BATCH_MARGIN,
    MEASURE_TARGET,
} Measure;

typedef enum Demand {
    DEMAND_CURE,    /* the measure comes down to `goal` */
    DEMAND_GAIN,    /* it gets clearly better */
    DEMAND_NO_HARM, /* the group runs; the measure is only told */
} Demand;

/* How a fix is tried. */
typedef struct Proof {
    DrillKind drill;
    int64_t amount;
    Measure measure;
    Demand demand;
    double goal;
    const Bound *target;
    bool or_drop; /* if no fix holds up, there is nothing to say */
    bool tells_crash_cost;
} Proof;

enum { MOST_REMEDIES = 6, NO_REMEDY = -1 };

/* A finding with its possible fixes, of which the first that holds up is offered. */
typedef struct Case {
    Finding *finding;
    Proof proof;
    GArray *remedies[MOST_REMEDIES];
    char *remarks[MOST_REMEDIES]; /* what else each one takes */
    int chosen;
} Case;

/* cases.c. Subjects with the same trouble share one case, which has the first one's evidence. */
Subject subject_of(Audit *audit, const EntrySpec *entry);
Subject subject_of_event(Audit *audit, const Scenario *scenario, const EventSpec *event);
char *subject_place(const Subject *subject, const char *key);
Finding *audit_add(Audit *audit, const char *id, Severity severity, const char *place, char *evidence);
Case *case_new(Audit *audit, Finding *finding, Proof proof);
Case *case_open(const Subject *subject, const char *id, Severity severity, const char *key, Proof proof,
                const char *format, ...) G_GNUC_PRINTF(6, 7);
void case_edit_place(Case *item, int remedy, const char *place, const char *value);
void case_edit(Case *item, int remedy, const Subject *subject, const char *key, const char *value);
void case_edit_number(Case *item, int remedy, const Subject *subject, const char *key, int64_t value);
void case_edit_session(Case *item, int remedy, const Subject *subject, Micros session);
void case_remark(Case *item, int remedy, const char *remark);
void case_free(Case *item);
const char *session_key(const ConsumerSpec *spec);

/* Lowers the finding a step if any of these keys, which blanks separate, is assumed. */
void finding_rests_on(const Audit *audit, Finding *finding, const char *keys);

/* NULL if it was not played. */
const Play *audit_play(const Audit *audit, DrillKind kind);

/* "the crash drill" */
Text drill_phrase(DrillKind kind);

/* places.c */
const cJSON *place_value(const cJSON *root, const char *place);
bool place_edit(Document *document, const Edit *edit);
const Origin *place_origin(const Audit *audit, const char *place);
bool place_is_overridden(const Audit *audit, const char *place);
void finding_locate(const Audit *audit, Finding *finding);
void finding_add_fix(const Audit *audit, Finding *finding, const Edit *edit);

/* json_line.c: the line of a place, or else of the nearest place above it, whose length goes to `found`. */
int json_line(const char *text, const char *place, size_t *found);

/* refusals.c: returns the document as Kafka would take it. NULL without an error if there is none. */
Document *refusals_mend(Audit *audit, GError **error);
void notes_report(Audit *audit);

void rules_of_release(const Subject *subject);
void rules_of_settings(const Subject *subject);
void rules_of_groups(Audit *audit);
void diagnose_failures(Audit *audit);
void diagnose_timeouts(Audit *audit);
void diagnose_sessions(Audit *audit);
void diagnose_capacity(Audit *audit);
void diagnose_targets(Audit *audit);

/* rules_groups.c: an assignor that balances over all topics. */
void case_edit_spread(Case *item, int remedy, const Subject *subject);

/* rules_release.c. The second does nothing if the first holds, or the member is static. */
bool subject_has_cooperative_bugs(const Subject *subject);
void case_edit_cooperative(Case *item, int remedy, const Subject *subject);

/* proof.c: gives each case's finding the first fix that holds up, or else drops it if its proof says so. */
void cases_prove(Audit *audit);
