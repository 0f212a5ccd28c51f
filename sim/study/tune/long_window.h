/* The drills take some minutes, and a target may be for a whole day. Judged by their own records, they would
 * stand for a crash and a deploy every few minutes. So they may spend the budget of one window, less what is
 * late in the rest of it anyway, as an event may in `capacity`. */
#pragma once

#include "study/tune/candidates.h"

/* What the runs of one candidate are held to. */
typedef struct RunTerms {
    Criteria criteria;
    bool is_widened;     /* a target's window is longer than the run */
    double budget_spent; /* if so, the mean share of that window's budget; NaN if it has none */
} RunTerms;

/* Puts the terms, which have the user's criteria, in those of the candidate's first `runs`. `written` is the
 * user's scenario. It fails only if the runner is stopped. */
bool run_terms_widen(RunTerms *terms, const Scenario *written, const CandidatePool *pool,
                     const TuneCandidate *candidate, int runs, GError **error);
