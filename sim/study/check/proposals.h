/* How a rule raises a finding, and proposes fixes for it.
 *
 * A finding has up to MOST_RANKS fixes, which are tried from rank 0 on: the order in which an operator would
 * take them. A fix is all the edits that were proposed at its rank. Subjects with the same trouble share one
 * finding, which has the first one's evidence, so that one fix comes to hold the edits for all of them. */
#pragma once

#include "study/check/fixes/fix_test.h"
#include "study/check/subject.h"

enum { MOST_RANKS = 7 };

/* A fix that has been simulated. */
typedef struct TriedFix {
    Overrides *edits;
    GPtrArray *remarks;
    ServiceCheck
        *after;   /* the service with it; NULL if the edits do not apply, or the budget did not cover it */
    double value; /* of the test's measure */
    bool is_measured;
    bool helps;
} TriedFix;

TriedFix *tried_fix_new(void);
void tried_fix_free(TriedFix *tried);

/* The possible fixes of one finding. The check owns both. */
typedef struct Proposals {
    Finding *finding;
    FixTest test;
    Overrides *edits_by_rank[MOST_RANKS]; /* NULL where nothing was proposed */
    char *remarks[MOST_RANKS];            /* what else each fix takes; may be NULL */
    TriedFix *tried_by_rank[MOST_RANKS];  /* NULL until it is tried */
    bool is_untried;                      /* the budget did not cover one of them */
    char *trial; /* of a masked finding: what its fix gave where the finding showed */
} Proposals;

/* Raises a finding about one of the subject's keys, with its evidence as for printf. If the check has a
 * finding with that id that is at least as grave, this returns that one's proposals instead. */
Proposals *raise_finding(const Subject *subject, const char *id, Severity severity, const char *key,
                         FixTest test, const char *format, ...) G_GNUC_PRINTF(6, 7);

/* Raises or shares a finding about any place of the scenario. */
Proposals *raise_finding_at(ServiceCheck *check, const char *id, Severity severity, const char *place,
                            FixTest test, const char *evidence);

/* Adds a finding that is never shared and has no proposals yet. It takes `evidence` over. If `place` is NULL,
 * the caller gives the finding its `setting`. */
Finding *check_add_finding(ServiceCheck *check, const char *id, Severity severity, const char *place,
                           char *evidence);
Proposals *proposals_new(ServiceCheck *check, Finding *finding, FixTest test);
void proposals_free(Proposals *fixes);

/* Notes which of these keys, separated by blanks, have assumed values. The first such key lowers the
 * finding's severity a step. */
void finding_rests_on(const ServiceCheck *check, Finding *finding, const char *keys);

/* Each of these adds one edit to the fix of that rank. */
void propose(Proposals *fixes, int rank, const Subject *subject, const char *key, Value value);
void propose_number(Proposals *fixes, int rank, const Subject *subject, const char *key, int64_t number);
void propose_at(Proposals *fixes, int rank, const char *place, Value value);
void propose_edit(Proposals *fixes, int rank, const Override *edit);

/* Says what else the fix of that rank takes, in place of an earlier remark. NULL is none. */
void propose_remark(Proposals *fixes, int rank, const char *remark);
