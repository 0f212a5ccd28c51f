/* What the rules of `check` share. */
#pragma once

#include "scenario/in_force.h"
#include "study/check/audit.h"

#define STRATEGY "partition.assignment.strategy"
#define USUAL_SESSION (45 * SECOND)
#define SHORT_SESSION (20 * SECOND)
#define TIGHT_LOAD 0.85
#define GOOD_LOAD 0.7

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
    MEASURE_LAPSES, /* sessions that the coordinator or the client itself ended */
    MEASURE_IDLE,
    MEASURE_OUTAGE,
    MEASURE_FINAL_LAG,
    MEASURE_LOST,
    MEASURE_DUPLICATES,
    MEASURE_KILLED,
    MEASURE_FINAL_LOAD,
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
    DEMAND_NO_HARM, /* the measure is only told */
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
    bool may_be_luck; /* the gain must show with other seeds too */
    int entry;        /* whose load is measured */
} Proof;

enum { MOST_REMEDIES = 7 };

typedef struct Candidate Candidate;

/* A finding with its possible fixes, in the order in which an operator would take them. */
typedef struct Case {
    Finding *finding;
    Proof proof;
    GArray *remedies[MOST_REMEDIES];
    char *remarks[MOST_REMEDIES];         /* what else each one takes */
    Candidate *candidates[MOST_REMEDIES]; /* those that have been played */
    bool is_untried;                      /* the allowance did not cover one of them */
    char *trial; /* of a hidden finding: what its fix gave where the finding showed */
} Case;

/* cases.c. Subjects with the same trouble share one case, which has the first one's evidence. */
Subject subject_of(Audit *audit, const EntrySpec *entry);
Subject subject_of_event(Audit *audit, const Scenario *scenario, const EventSpec *event);
char *subject_place(const Subject *subject, const char *key);
const EntryTrouble *subject_trouble(const Subject *subject, const Play *play);
Finding *audit_add(Audit *audit, const char *id, Severity severity, const char *place, char *evidence);
Case *case_new(Audit *audit, Finding *finding, Proof proof);
Case *case_open(const Subject *subject, const char *id, Severity severity, const char *key, Proof proof,
                const char *format, ...) G_GNUC_PRINTF(6, 7);
Case *case_open_at(Audit *audit, const char *id, Severity severity, const char *place, Proof proof,
                   const char *evidence);
void case_edit_place(Case *item, int remedy, const char *place, const char *value);
void case_edit(Case *item, int remedy, const Subject *subject, const char *key, const char *value);
void case_edit_number(Case *item, int remedy, const Subject *subject, const char *key, int64_t value);
void case_edit_session(Case *item, int remedy, const Subject *subject, Micros session);
void case_remark(Case *item, int remedy, const char *remark);
void case_free(Case *item);
const char *session_key(const ConsumerSpec *spec);

/* Lowers the finding a step if any of these keys, which blanks separate, is assumed. */
void finding_rests_on(const Audit *audit, Finding *finding, const char *keys);

/* audit.c: the service with these edits, as --set would make it. NULL if it is malformed then, or past the
 * allowance. Its findings are complete only after audit_diagnose. */
Audit *audit_with(const Audit *audit, const GArray *edits);
void audit_diagnose(Audit *audit);

/* Whether the allowance has covered every drill that was asked for. */
bool audit_is_whole(const Audit *audit);
bool audit_ignores(const Audit *audit, const Finding *finding);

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
void rules_of_commits(const Subject *subject);
void rules_of_groups(Audit *audit);
void diagnose_failures(Audit *audit);
void diagnose_batches(const Subject *subject);
void diagnose_deploys(const Subject *subject);
void diagnose_sessions(const Subject *subject);
void diagnose_uneven_load(Audit *audit);
void diagnose_capacity(Audit *audit);
void diagnose_targets(Audit *audit);
void diagnose_verdicts(Audit *audit);
void diagnose_outages(Audit *audit);

/* backlog.c */
bool play_is_catching_up(const Play *play);
void report_catching_up(Audit *audit, const Play *own);

/* False if no autoscaler is what keeps the group behind. */
bool report_lagging_autoscaler(Audit *audit, const Play *own);

/* capacity.c: the peak rate of the subject's topics over their mean. It is 1 for steady traffic. */
double subject_peak_ratio(const Subject *subject);

/* sizing.c. A `share` is what the busiest consumer is to keep of its load. */
const char *size_key(const Subject *subject);

/* The fewest that do it on the present partitions; 0, or false, if no number does. */
int pods_for_share(const Subject *subject, double share);
bool case_edit_pods(Case *item, int remedy, const Subject *subject, double share);

/* Grows only the topics that need it, and adds the pods to read them. */
void case_edit_partitions(Case *item, int remedy, const Subject *subject, double share);

/* hidden.c. `finding` is one that the service has only with these edits. */
bool finding_was_hidden(const Audit *audit, const Finding *finding, const GArray *edits);

/* Adds the hidden findings of `after` to the audit. `fixed` is NULL for the fixes of several findings. */
void hidden_reveal(Audit *audit, const Audit *after, const GArray *edits, const Finding *fixed);

/* Adds those that show only with all the fixes together. */
void hidden_reveal_behind_all(Audit *audit);

/* harm.c: how the fix makes a run worse, as the rest of a sentence; NULL if it does not. */
char *proof_find_harm(const Proof *proof, const Audit *audit, const Audit *fixed);

/* verdicts.c. A bad verdict that is laid at some finding may outlast that finding's fix. It was then there
 * all along, and is no fault of the fix; verdicts_reveal adds such findings of `after` to the audit. */
bool verdict_was_hidden(const Audit *audit, const Finding *finding);
void verdicts_reveal(Audit *audit, const Audit *after);

/* The finding that explains such a verdict; NULL if there is none. */
Finding *verdict_cause(const Audit *audit, VerdictCode code);

/* study/check/rules/groups.c: an assignor that balances over all topics. */
void case_edit_spread(Case *item, int remedy, const Subject *subject);

/* uneven_load.c: the consumer with the most work at the end of a play, at the peak rate. */
typedef struct FinalLoad {
    int consumer;
    double rate;
    double load;
} FinalLoad;

FinalLoad final_load(const Bench *bench, const Play *play);
bool subject_has_unequal_topics(const Subject *subject);

/* An assignor that deals out each topic by itself, in place of a sticky one. */
void case_edit_deal_topics(Case *item, int remedy, const Subject *subject);

/* remedies.c */
const char *batch_key(const ConsumerSpec *spec);

/* To 1, 2, 5, 10, ... */
int64_t round_down_plainly(double number);
bool subject_states(const Subject *subject, const char *key);
bool subject_has_cooperative_bugs(const Subject *subject);

/* What the move takes beyond one rolling restart; NULL if nothing. */
const char *steps_to_cooperative(const Subject *subject);

/* The batch becomes at most that share of a full one, and at least one record. */
void case_edit_batch(Case *item, int remedy, const Subject *subject, double share);
void case_edit_poll_limit(Case *item, int remedy, const Subject *subject, double length_us);
void case_edit_safe_commits(Case *item, int remedy, const Subject *subject);
void case_edit_worker(Case *item, int remedy, const Subject *subject);
void case_edit_upgrade(Case *item, int remedy, const Subject *subject);
void case_edit_cooperative(Case *item, int remedy, const Subject *subject);
void case_edit_consumer_protocol(Case *item, int remedy, const Subject *subject);

/* measures.c: the proof's figure for `measured`, which is `audit` or that with a fix. */
double proof_measure(const Proof *proof, const Audit *audit, const Audit *measured);
bool proof_holds(const Proof *proof, const Audit *audit, double after);
bool proof_is_beyond_chance(const Proof *proof, const Audit *audit, const Audit *fixed);
char *proof_tell(const Proof *proof, const Audit *audit, const Audit *fixed, double after);

/* proof.c: gives each case's finding the first fix that holds up, or else drops it if its proof says so. */
void cases_prove(Audit *audit);

/* Whether it would be reported. That may take playing its fixes. */
bool finding_stands(const Audit *audit, const Finding *finding);

/* Gives a finding of the audit the fix that helps its twin in `after`, if there is one. */
void case_adopt(Audit *audit, Finding *finding, const Audit *after, const Finding *twin);
void candidate_free(Candidate *candidate);
