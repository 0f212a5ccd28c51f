/* `check`: what will go wrong with one service's settings, and what to write instead.
 *
 * A check first mends what Kafka would refuse, and runs the standard drills (service.h). The rules
 * (rules/rules.h) then read the settings and the runs, raise findings, and propose fixes for each. Last, the
 * fixes are tried (fixes/try_fixes.h), each by a further check of the service with that fix, and the first
 * sound one is offered.
 *
 * A check prints nothing, opens no file, and changes nothing that it is given. So checks of several services
 * can run at once, each on a thread of its own. */
#pragma once

#include "import/import.h"
#include "study/check/finding.h"
#include "study/check/service.h"

typedef struct CheckOptions {
    const Import *import; /* NULL for a scenario */
    const char *text;     /* of a scenario, for its line numbers */
    const GArray *slos;   /* of Bound */
    char **ignored;       /* the ids of findings to leave out; may be NULL */
    bool exact;
    double effort;    /* how many times the usual work it may do */
    const gint *stop; /* may be NULL; once it is raised the check plays no more, and is of no use */
    bool skips_fixes; /* it ends with the drills and the rules, and so confirms no finding by its fix */
} CheckOptions;

typedef struct ServiceCheck {
    const CheckOptions *options;
    const Document *given;
    GPtrArray *findings;     /* the gravest first, once the check has ended */
    int ignored;             /* how many findings were left out */
    CheckedService *service; /* with what Kafka refuses mended; NULL if that could not be done */
    bool is_mended;
    WorkBudget *budget;  /* it is shared with the checks that try this one's fixes */
    GPtrArray *runs;     /* the standard drills, and then the scenario as written; the service owns them */
    GPtrArray *left_out; /* what the budget did not cover, each as a phrase */
    Margin pause;
    Margin record;
    Margin batched_record;
    double slowdown;
    Capacity capacity;
    GPtrArray *proposals; /* of Proposals: the fixes that are still to be tried */
    int seeded_fixes;     /* how many were played with other seeds */
    char *race_of_fix;    /* the evidence of the first of them that did worse, or NULL */
    Document *edited;     /* `given`, where the check owns it */
} ServiceCheck;

/* Makes a whole check. The document and the options must outlast it. It fails on a malformed scenario. */
ServiceCheck *check_run(const Document *document, const CheckOptions *options, GError **error);
void check_free(ServiceCheck *check);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ServiceCheck, check_free)

/* Whether no target is missed, and no finding is as grave as `fail_on`. */
bool check_passes(const ServiceCheck *check, Severity fail_on);

/* The first finding with that id, which must be one of FINDING_KINDS; NULL if there is none. */
Finding *check_finding(const ServiceCheck *check, const char *id);

/* The run of a standard drill, of DRILL_REST or of AS_WRITTEN; NULL unless it has a result. */
const DrillRun *check_drill(const ServiceCheck *check, DrillKind kind);

/* The rest is for trying fixes. */

/* Opens a check of the service with these edits, as --set would make them. NULL if the scenario is malformed
 * then, or the budget does not cover it. It has been run at rest, and has only the findings on its files and
 * refusals until check_diagnose is called. */
ServiceCheck *check_with_edits(const ServiceCheck *check, const Overrides *edits);

/* Runs the standard drills and applies the rules. It is called at most once for a check. */
void check_diagnose(ServiceCheck *check);

/* Whether the budget has covered every run that was asked for. */
bool check_is_complete(const ServiceCheck *check);
bool check_ignores(const ServiceCheck *check, const Finding *finding);
