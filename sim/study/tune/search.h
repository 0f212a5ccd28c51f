/* The search for the best position in a space of settings.
 *
 * Each round races moves of one setting, and of pairs that only work together, against the best so far. It
 * then joins the winners, and tries them with each protocol and assignor. The first rounds take long strides,
 * and the later ones short steps. Last, the best few meet on more seeds, and the winner is made simpler: each
 * change is taken back, or brought nearer to the present value, for as long as that costs nothing. */
#pragma once

#include "study/tune/goal.h"
#include "study/tune/space.h"

/* What the runs have shown of a setting. Each outranks those before it. */
typedef enum Effect { EFFECT_UNTRIED, EFFECT_NONE, EFFECT_SOME } Effect;

typedef struct TriedPosition {
    Position at;
    TuneCandidate *candidate;
} TriedPosition;

/* Some values that must not be advised together. A value that has an order stands for all beyond it too. */
typedef struct Ban {
    Position at;
    bool involves[TUNABLE_COUNT];
} Ban;

/* The caller sets the first six members, and the search owns none of them. */
typedef struct TuneSearch {
    const TuneSpace *space;
    const Document *present; /* as the user has it */
    const Overrides *mends;  /* the edits by which the space's service differs from that */
    const TuneGoal *goal;
    CandidatePool *pool;
    int runs;
    GArray *bans;
    GArray *finishers; /* of TriedPosition: those that got all their runs */
    TriedPosition best;
    bool is_cut_short; /* its steps did not cover the long strides */
    Effect effects[TUNABLE_COUNT];
} TuneSearch;

/* Makes the start the best so far. */
void search_begin(TuneSearch *search);
void search_clear(TuneSearch *search);

/* Returns all the edits that make that position of the user's scenario, and none that changes nothing. */
Overrides *search_edits(const TuneSearch *search, const Position *at);

/* Sets `best`, which is the start if nothing beats it. Called again after a ban, it plays only what is new.
 * The start must have its runs. It fails only if the runner is stopped, and `best` is then the best so far.
 */
bool search_find_best(TuneSearch *search, double progress_from, double progress_to, GError **error);

/* Returns a new GArray with at most that many of TriedPosition, the best first. Each beats `present`, and
 * does without a change that `best` and those before it need. */
GArray *search_runners_up(const TuneSearch *search, const TuneCandidate *present, guint most);
