#include "study/tune/measure.h"

#include "engine/failure.h"

#include <gsl/gsl_cdf.h>

#define CONFIRMING_STEPS 5e7
#define SIDE_STEPS 6e7

enum { FEWEST_FRESH_RUNS = 4, FEWEST_SIDE_RUNS = 2, MOST_SIDE_RUNS = 10, MOST_RUNNERS_UP = 3 };

/* Returns those of `edits` that are among the advice's, or else all of the advice's that are not among them.
 */
static Overrides *part_of_advice(const Overrides *advice, const Overrides *edits, bool is_shared)
{
    Overrides *part = overrides_new();
    for (guint i = 0; i < advice->len; i++) {
        bool is_among = false;
        for (guint j = 0; j < edits->len; j++)
            is_among |= g_str_equal(overrides_at(advice, i)->text, overrides_at(edits, j)->text);
        if (is_among == is_shared)
            overrides_share(part, overrides_at(advice, i));
    }
    return part;
}

/* Each edit of the advice belongs to the last change that makes it, so the changes are added from the last.
 */
static void prepend_change(Tune *tune, Overrides **unclaimed, const Overrides *edits, TuneChange change)
{
    change.edits = part_of_advice(*unclaimed, edits, true);
    g_autoptr(Overrides) earlier = *unclaimed;
    *unclaimed = part_of_advice(earlier, edits, false);
    g_array_prepend_val(tune->changes, change);
    if (change.edits->len == 0)
        g_array_remove_index(tune->changes, 0);
}

static void list_changes(Tune *tune)
{
    const TuneSpace *space = tune->space;
    g_autoptr(Overrides) unclaimed = overrides_copy(tune->after->edits);
    g_array_set_size(tune->changes, 0);
    for (int kind = TUNABLE_COUNT - 1; kind >= 0; kind--) {
        g_autoptr(Overrides) edits = overrides_new();
        GPtrArray *needs = g_ptr_array_new_with_free_func(g_free);
        space_add_edits(space, &tune->advice, (TunableKind)kind, edits, needs);
        char *label = g_strconcat(space->tunables[kind].key != NULL ? space->tunables[kind].key : "", "=",
                                  space_value(space, &tune->advice, (TunableKind)kind)->text.text, NULL);
        prepend_change(tune, &unclaimed, edits, (TuneChange){.label = label, .needs = needs});
    }
    for (guint i = tune->mends->len; i > 0; i--) {
        const Finding *finding = tune->mends->pdata[i - 1];
        GPtrArray *needs = g_ptr_array_new_with_free_func(g_free);
        /* A finding's fix has a line for each edit, and then its remarks. */
        for (guint line = finding->edits->len; line < finding->fix->len; line++)
            g_ptr_array_add(needs, g_strdup(finding->fix->pdata[line]));
        g_autoptr(Overrides) own = part_of_advice(unclaimed, finding->edits, true);
        prepend_change(tune, &unclaimed, own,
                       (TuneChange){own->len > 0 ? edits_describe(own) : NULL, finding->id, .needs = needs});
    }
    g_assert(unclaimed->len == 0);
}

static TuneCandidate *candidate_at(const Tune *tune, CandidatePool *pool, const Position *at)
{
    g_autoptr(Overrides) edits = at != NULL ? search_edits(&tune->search, at) : overrides_new();
    return pool_candidate(pool, edits);
}

/* Whether the whole 95% interval of the gain lies above 0. */
static bool surely_beats(const TuneGoal *goal, const TuneCandidate *one, const TuneCandidate *other, int runs)
{
    return runs > 1 && goal_beats(goal, one, other, runs, gsl_cdf_tdist_Pinv(0.975, runs - 1));
}

void tune_take_answer(Tune *tune, CandidatePool *pool, const Position *at)
{
    tune->advice = *at;
    tune->before = candidate_at(tune, pool, NULL);
    tune->after = candidate_at(tune, pool, at);
    tune->runs = MIN(candidate_runs(tune->before), candidate_runs(tune->after));
    tune->beats_present = surely_beats(&tune->goal, tune->after, tune->before, tune->runs);
    list_changes(tune);
}

/* A run that is close to a target is played again exactly, so only the first runs show how many can be had.
 */
static bool play_fresh_runs(Tune *tune, const GPtrArray *candidates, GError **error)
{
    const TuneRequest *request = &tune->request;
    const int first = MIN(request->runs, FEWEST_FRESH_RUNS);
    if (!pool_play(tune->fresh, candidates, first, (DropRule){0}, error))
        return false;
    const double affordable = first * CONFIRMING_STEPS * request->effort / fmax(tune->fresh->steps, 1);
    const int runs = (int)fmin(affordable, request->runs);
    return pool_play(tune->fresh, candidates, runs, (DropRule){0}, error);
}

static char *describe_refutation(const TuneGoal *goal, const TuneCandidate *best, const TuneCandidate *start,
                                 int runs)
{
    const VerdictCode harm = goal_new_harm(goal, best);
    if (best->is_unplayable)
        return g_strdup("it takes too long to play on the whole scenario");
    if (harm != VERDICT_COUNT)
        return g_strdup_printf("on a fresh seed it ends %s", verdict_word(harm));
    return g_strdup(goal_misses(goal, best, runs) > goal_misses(goal, start, runs)
                        ? "on fresh seeds it more often falls behind or misses another target"
                        : "on fresh seeds its gain is within chance, or too small to be worth a change");
}

static bool widen_terms(Tune *tune, GError **error)
{
    if (!run_terms_widen(&tune->terms_before, tune->scenario, tune->fresh, tune->before, tune->runs, error))
        return false;
    if (tune->after != tune->before)
        return run_terms_widen(&tune->terms_after, tune->scenario, tune->fresh, tune->after, tune->runs,
                               error);
    tune->terms_after = tune->terms_before;
    return true;
}

static bool confirm_best(Tune *tune, const Runner *runner, GError **error)
{
    const Position start_at = space_start(tune->space);
    tune->fresh = pool_new(document_copy(tune->scene), tune->uses_drills, tune->scenario->seed, runner);
    pool_begin_stage(tune->fresh, "measuring on fresh seeds", 0.75, 0.9);
    TuneCandidate *present = candidate_at(tune, tune->fresh, NULL);
    TuneCandidate *start = candidate_at(tune, tune->fresh, &start_at);
    TuneCandidate *best = candidate_at(tune, tune->fresh, &tune->search.best.at);
    if (present->is_unplayable || start->is_unplayable)
        return refuse(error, "%s: %s", tune->scene->origin,
                      (present->is_unplayable ? present : start)->variant->refusal);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    g_ptr_array_add(candidates, present);
    g_ptr_array_add(candidates, start);
    g_ptr_array_add(candidates, best);
    /* The search has seen each deploy to its end where it could, and the report says if these runs do not. */
    tune->goal.allows_unfinished_deploys = true;
    if (!play_fresh_runs(tune, candidates, error))
        return false;
    goal_set_against(&tune->goal, present);
    goal_set_against(&tune->goal, start);
    /* A large gain that varies much from seed to seed needs more runs to show, whatever they take. */
    const int so_far = candidate_runs(start);
    if (goal_beats(&tune->goal, best, start, so_far, 1) && !surely_beats(&tune->goal, best, start, so_far) &&
        !pool_play(tune->fresh, candidates, MIN(3 * so_far, tune->request.runs), (DropRule){0}, error))
        return false;
    goal_set_against(&tune->goal, present);
    goal_set_against(&tune->goal, start);
    const int runs = candidate_runs(start);
    const bool stands = best == start || surely_beats(&tune->goal, best, start, runs);
    if (!stands) {
        tune_add_alternative(tune->turned_down, best->edits, goal_gain(&tune->goal, best, start),
                             describe_refutation(&tune->goal, best, start, runs));
        g_clear_pointer(&tune->advised, vetting_free);
    }
    tune_take_answer(tune, tune->fresh, stands ? &tune->search.best.at : &start_at);
    if (tune->uses_drills && !widen_terms(tune, error))
        return false;
    tune->is_confirmed = true;
    return true;
}

static TuneCandidate *enter_candidate(CandidatePool *pool, GPtrArray *entered, const Overrides *edits)
{
    TuneCandidate *candidate = pool_candidate(pool, edits);
    if (!g_ptr_array_find(entered, candidate, NULL))
        g_ptr_array_add(entered, candidate);
    return candidate;
}

static bool measure_sides(Tune *tune, GError **error)
{
    const CandidatePool *searched = tune->searched;
    g_autoptr(CandidatePool) pool =
        pool_new(document_copy(tune->is_condensed ? searched->scene : tune->scene), tune->uses_drills,
                 tune->scenario->seed, &searched->runner);
    pool_begin_stage(pool, "measuring each change", 0.9, 1.1);
    g_autoptr(GPtrArray) entered = g_ptr_array_new();
    g_autoptr(GArray) runners_up =
        search_runners_up(&tune->search, candidate_at(tune, tune->searched, NULL), MOST_RUNNERS_UP);
    const TuneCandidate *present = enter_candidate(pool, entered, tune->before->edits);
    const TuneCandidate *advice = enter_candidate(pool, entered, tune->after->edits);
    g_autoptr(GPtrArray) rests = g_ptr_array_new();
    for (guint i = 0; i < tune->changes->len; i++) {
        const Overrides *edits = g_array_index(tune->changes, TuneChange, i).edits;
        g_autoptr(Overrides) rest = part_of_advice(advice->edits, edits, false);
        enter_candidate(pool, entered, edits);
        g_ptr_array_add(rests, enter_candidate(pool, entered, rest));
    }
    for (guint i = 0; i < runners_up->len; i++)
        enter_candidate(pool, entered, g_array_index(runners_up, TriedPosition, i).candidate->edits);
    const double run_steps = fmax(searched->steps / (double)searched->runs, 1);
    const double affordable = SIDE_STEPS * tune->request.effort / run_steps / entered->len;
    const int runs = (int)fmax(fmin(affordable, MIN(tune->runs, MOST_SIDE_RUNS)), FEWEST_SIDE_RUNS);
    if (!pool_play(pool, entered, runs, (DropRule){0}, error))
        return false;
    for (guint i = 0; i < tune->changes->len; i++) {
        TuneChange *change = &g_array_index(tune->changes, TuneChange, i);
        change->alone = goal_gain(&tune->goal, pool_candidate(pool, change->edits), present);
        change->without = goal_gain(&tune->goal, advice, rests->pdata[i]);
    }
    for (guint i = 0; i < runners_up->len; i++) {
        const TuneCandidate *other =
            pool_candidate(pool, g_array_index(runners_up, TriedPosition, i).candidate->edits);
        if (other != advice && goal_beats(&tune->goal, other, present, runs, 1))
            tune_add_alternative(tune->runners_up, other->edits, goal_gain(&tune->goal, other, advice), NULL);
    }
    tune->side_gain = goal_gain(&tune->goal, advice, present);
    tune->side_runs = pool->runs;
    return true;
}

bool tune_measure(Tune *tune, const Runner *runner, GError **error)
{
    if (!confirm_best(tune, runner, error))
        return false;
    return tune->changes->len == 0 || measure_sides(tune, error);
}
