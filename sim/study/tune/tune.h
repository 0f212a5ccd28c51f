/* `tune`: the settings that do best together, for the user's own service.
 *
 * It first takes over check's fixes for any errors that the present settings have. It searches from there
 * (search.h), and puts the winner through `check` and its drills (vetting.h). If they object, the values at
 * fault are banned and the search goes on. The advice is then measured on seeds that the search has not seen
 * (measure.h), and stands only if it wins there too. Work is counted in steps and not by the clock, so the
 * answer is the same on every machine. */
#pragma once

#include "study/tune/long_window.h"
#include "study/tune/search.h"
#include "study/tune/vetting.h"

enum { LIMIT_TUNE_RUNS = 1000, LIMIT_TUNE_EFFORT = 1000 };

typedef struct TuneRequest {
    const Document *document;
    const Import *import; /* NULL for a scenario */
    const char *text;     /* of a scenario, for its line numbers */
    const Criteria *criteria;
    TuneLimits limits;
    int runs;   /* on fresh seeds; it gets fewer if they take too many steps */
    int effort; /* how many times the usual work it may do */
} TuneRequest;

/* One thing to change, with the edits that go with it. */
typedef struct TuneChange {
    char *label;
    const char *cures; /* the id of the error of `check` that it ends; NULL if the search chose it */
    Overrides *edits;
    GPtrArray *needs;
    Estimate alone;   /* its gain over the present settings; the count is 0 if that cannot be played */
    Estimate without; /* the advice's gain over the advice without it */
} TuneChange;

/* Settings that are not advised. */
typedef struct TuneAlternative {
    Overrides *edits;
    Estimate gain; /* over the advice, and so mostly below 0; the count is 0 if it was not measured */
    char *reason;  /* why it was turned down; NULL for a runner-up */
} TuneAlternative;

typedef struct Tune {
    TuneRequest request;
    Scenario *scenario;
    TuneGoal goal;
    bool uses_drills;  /* as the scenario has no trouble of its own */
    bool is_condensed; /* the search played a short stand-in */
    bool is_confirmed; /* the figures are from fresh seeds; if not, it was stopped, and they are the search's
                        */

    Document *scene; /* on which the gain is measured */
    Vetting *present;
    Vetting *mended;  /* NULL if there is nothing to mend */
    Vetting *started; /* NULL unless the limits leave out a present value */
    Vetting *advised; /* NULL if the advice is the start */
    GPtrArray *mends; /* of Finding: the errors whose fixes are taken over */
    Overrides *mend_edits;
    TuneSpace *space;
    TuneSearch search;
    CandidatePool *searched;
    CandidatePool *fresh;
    int64_t side_runs; /* that went into the worth of the changes and the runners-up */

    /* The answer. Both candidates are NULL if it was stopped before any run. */
    Position advice;
    const TuneCandidate *before;
    const TuneCandidate *after;
    int runs; /* that both have */
    RunTerms terms_before;
    RunTerms terms_after;
    bool beats_present;
    Estimate side_gain; /* the advice's, on the seeds of the changes' worth */
    GArray *changes;
    GArray *runners_up;
    GArray *turned_down;
    GPtrArray *costs;
} Tune;

/* Reads the scenario, and plays nothing yet. The tune borrows all that the request points to. */
Tune *tune_new(const TuneRequest *request, GError **error);
void tune_free(Tune *tune);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tune, tune_free)

/* If it fails because the runner is stopped, the tune holds the best so far. */
bool tune_run(Tune *tune, const Runner *runner, GError **error);

/* The check of the settings that the search starts from, and of those that are advised. Both are NULL if it
 * was stopped before the first check had ended. */
const Vetting *tune_start_vetting(const Tune *tune);
const Vetting *tune_advice_vetting(const Tune *tune);

/* Takes `reason` over, which may be NULL. */
void tune_add_alternative(GArray *alternatives, const Overrides *edits, Estimate gain, char *reason);
