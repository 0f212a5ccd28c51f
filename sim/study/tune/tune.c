#include "study/tune/tune.h"

#include "engine/failure.h"
#include "study/range.h"
#include "study/tune/measure.h"
#include "study/tune/scenes.h"

#include <string.h>

/* A step takes about 0.2 microseconds. */
#define SEARCH_STEPS 2.4e8

/* The fresh seeds are the scenario's own and those after it, which every other command plays too. */
#define SHIFT_OF_SEARCH_SEEDS 1000000

/* A search takes about so many runs, and so many more for each of its seeds. It always gets those of one
 * seed. */
enum { RUNS_OF_ANY_SEARCH = 50, RUNS_FOR_EACH_SEED = 45 };

enum { ENOUGH_SEARCH_SEEDS = 3, MOST_SEARCH_SEEDS = 6, SEEDS_IN_STRATUM = 3, MOST_VETOES = 4 };

/* A run that takes this many times the present settings' steps, and this share of all, is given up. */
#define COSTLY_RUN_FACTOR 10
#define COSTLY_RUN_SHARE 0.01

static void clear_change(void *memory)
{
    TuneChange *change = memory;
    g_free(change->label);
    g_ptr_array_unref(change->edits);
    g_ptr_array_unref(change->needs);
}

static void clear_alternative(void *memory)
{
    g_ptr_array_unref(((TuneAlternative *)memory)->edits);
    g_free(((TuneAlternative *)memory)->reason);
}

static GArray *array_with_clearing(guint size, GDestroyNotify clear)
{
    GArray *array = g_array_new(FALSE, FALSE, size);
    g_array_set_clear_func(array, clear);
    return array;
}

void tune_add_alternative(GArray *alternatives, const Overrides *edits, Estimate gain, char *reason)
{
    TuneAlternative alternative = {.edits = overrides_copy(edits), .gain = gain};
    alternative.reason = reason;
    g_array_append_val(alternatives, alternative);
}

Tune *tune_new(const TuneRequest *request, GError **error)
{
    g_autoptr(Tune) tune = g_new(Tune, 1);
    *tune = (Tune){.request = *request,
                   .scenario = scenario_read(request->document, error),
                   .terms_before = {*request->criteria},
                   .terms_after = {*request->criteria},
                   .mends = g_ptr_array_new(),
                   .mend_edits = overrides_new(),
                   .changes = array_with_clearing(sizeof(TuneChange), clear_change),
                   .runners_up = array_with_clearing(sizeof(TuneAlternative), clear_alternative),
                   .turned_down = array_with_clearing(sizeof(TuneAlternative), clear_alternative),
                   .costs = g_ptr_array_new_with_free_func(g_free)};
    if (tune->scenario == NULL)
        return NULL;
    if (tune->scenario->deadline == 0 && request->criteria->target_count == 0) {
        refuse(error,
               "tune needs a target, as in --slo '99.9%% within 5s', or a scenario with a \"deadline\"");
        return NULL;
    }
    tune->goal = goal_new(request->criteria, tune->scenario);
    tune->uses_drills = scenario_needs_drills(request->document, tune->scenario, request->import != NULL);
    if (tune->uses_drills)
        tune->request.limits.longest_hold = scenario_time_for_holds(tune->scenario) / HOLDS_IN_A_RUN;
    tune->scene = tune->uses_drills ? scene_of_drills(request->document, tune->scenario)
                                    : document_copy(request->document);
    if (tune->scene == NULL) {
        refuse(error, "%s: it has no events to tune for, and no consumer that starts by itself for a drill",
               request->document->origin);
        return NULL;
    }
    return g_steal_pointer(&tune);
}

void tune_free(Tune *tune)
{
    g_ptr_array_unref(tune->costs);
    g_array_unref(tune->turned_down);
    g_array_unref(tune->runners_up);
    g_array_unref(tune->changes);
    g_clear_pointer(&tune->fresh, pool_free);
    g_clear_pointer(&tune->searched, pool_free);
    search_clear(&tune->search);
    g_clear_pointer(&tune->space, space_free);
    g_ptr_array_unref(tune->mend_edits);
    g_ptr_array_unref(tune->mends);
    g_clear_pointer(&tune->advised, vetting_free);
    g_clear_pointer(&tune->started, vetting_free);
    g_clear_pointer(&tune->mended, vetting_free);
    g_clear_pointer(&tune->present, vetting_free);
    g_clear_pointer(&tune->scene, document_free);
    g_clear_pointer(&tune->scenario, scenario_free);
    g_free(tune);
}

const Vetting *tune_start_vetting(const Tune *tune)
{
    return tune->started != NULL ? tune->started : tune->mended != NULL ? tune->mended : tune->present;
}

const Vetting *tune_advice_vetting(const Tune *tune)
{
    return tune->advised != NULL ? tune->advised : tune_start_vetting(tune);
}

static Vetting *vet_edits(const Tune *tune, const Overrides *edits, const Runner *runner, bool skips_fixes,
                          GError **error)
{
    const CheckOptions options = {.import = tune->request.import,
                                  .text = tune->request.text,
                                  .exact = runner->exact,
                                  .effort = tune->request.effort,
                                  .stop = runner->stop,
                                  .skips_fixes = skips_fixes};
    return vetting_new(tune->request.document, edits, &options, error);
}

/* Traffic, work, pods, partitions, releases and the brokers are not tune's to change, and nor is what the
 * user has limited. */
static bool may_take_over(const Tune *tune, const Override *edit)
{
    /* --set cannot write a null into an event, so the advice could not be played again. */
    if (edit->value.kind == VALUE_NULL)
        return false;
    const TunableKind kind = tunable_find(edit->key);
    if (kind != TUNABLE_COUNT)
        return !tune->space->tunables[kind].is_limited;
    return (strstr(edit->key, "/config/") != NULL && !g_str_has_prefix(edit->key, "cluster/")) ||
           g_strv_contains((const char *const[]){"shutdown_timeout", "strategy", NULL}, key_field(edit->key));
}

static void choose_mends(Tune *tune)
{
    const GPtrArray *findings = tune->present->check->findings;
    for (guint i = 0; i < findings->len; i++) {
        Finding *finding = findings->pdata[i];
        bool is_taken = finding->severity == SEVERITY_ERROR && finding->edits->len > 0;
        for (guint j = 0; j < finding->edits->len; j++)
            is_taken &= may_take_over(tune, overrides_at(finding->edits, j));
        if (!is_taken)
            continue;
        g_autoptr(Overrides) all = overrides_copy(tune->mend_edits);
        edits_put_all(all, finding->edits);
        g_autoptr(Variant) variant = variant_new(tune->scene, all, false, NULL);
        if (variant == NULL || variant->scenario == NULL)
            continue;
        edits_put_all(tune->mend_edits, finding->edits);
        g_ptr_array_add(tune->mends, finding);
    }
}

static bool lay_out_space(Tune *tune, const Runner *runner, GError **error)
{
    runner_begin_stage(runner, 0, "checking the present settings");
    tune->present = vet_edits(tune, tune->mend_edits, runner, false, error);
    tune->space = tune->present != NULL ? space_new(tune->present->check, tune->request.limits, error) : NULL;
    if (tune->space == NULL)
        return false;
    choose_mends(tune);
    if (tune->mends->len == 0)
        return true;
    g_clear_pointer(&tune->space, space_free);
    tune->mended = vet_edits(tune, tune->mend_edits, runner, false, error);
    tune->space = tune->mended != NULL ? space_new(tune->mended->check, tune->request.limits, error) : NULL;
    return tune->space != NULL;
}

static TuneCandidate *present_candidate(CandidatePool *pool)
{
    g_autoptr(Overrides) none = overrides_new();
    return pool_candidate(pool, none);
}

/* Makes a pool of the scene, and plays the present settings once to learn what a run takes. */
static bool open_search_pool(Tune *tune, Document *scene, const Runner *runner, GError **error)
{
    /* The search compares figures, and so needs no run to be played again for being close to a target. */
    Runner quiet = *runner;
    quiet.slos = NULL;
    quiet.warnings = NULL;
    g_clear_pointer(&tune->searched, pool_free);
    tune->searched = pool_new(scene, tune->uses_drills, tune->scenario->seed + SHIFT_OF_SEARCH_SEEDS, &quiet);
    TuneCandidate *present = present_candidate(tune->searched);
    if (present->is_unplayable)
        return refuse(error, "%s: %s", scene->origin, present->variant->refusal);
    return pool_play_one(tune->searched, present, 1, error);
}

/* The seeds that the search can afford, after one run. */
static int affordable_seeds(const Tune *tune)
{
    const double runs = SEARCH_STEPS * tune->request.effort / fmax(tune->searched->steps, 1);
    return (int)fmax(fmin((runs - RUNS_OF_ANY_SEARCH) / RUNS_FOR_EACH_SEED,
                          MOST_SEARCH_SEEDS * sqrt(tune->request.effort)),
                     1);
}

/* Returns the number of the search's seeds, or 0 on an error. */
static int choose_scene_and_seeds(Tune *tune, const Runner *runner, GError **error)
{
    g_autoptr(Scenario) scenario = scenario_read(tune->scene, error);
    if (scenario == NULL ||
        !open_search_pool(tune, scene_with_whole_deploys(tune->scene, scenario, tune->goal.metric), runner,
                          error))
        return 0;
    Document *condensed =
        affordable_seeds(tune) < ENOUGH_SEARCH_SEEDS ? scene_condensed(tune->scene, scenario) : NULL;
    tune->is_condensed = condensed != NULL;
    if (condensed != NULL && !open_search_pool(tune, condensed, runner, error))
        return 0;
    const int seeds = affordable_seeds(tune);
    TuneCandidate *present = present_candidate(tune->searched);
    const bool is_stratified = scenario_has_random_faults(scenario);
    if (!pool_play_one(tune->searched, present, is_stratified ? SEEDS_IN_STRATUM * seeds : seeds, error))
        return 0;
    if (is_stratified)
        pool_stratify_seeds(tune->searched, present, tune->goal.metric, seeds);
    return seeds;
}

static bool prepare_search(Tune *tune, const Runner *runner, GError **error)
{
    const int seeds = choose_scene_and_seeds(tune, runner, error);
    if (seeds == 0)
        return false;
    CandidatePool *pool = tune->searched;
    const double steps = SEARCH_STEPS * tune->request.effort;
    const double run_steps = candidate_outcome(present_candidate(pool), 0)->steps;
    tune->search = (TuneSearch){.space = tune->space,
                                .present = tune->request.document,
                                .mends = tune->mend_edits,
                                .goal = &tune->goal,
                                .pool = pool,
                                .runs = seeds};
    search_begin(&tune->search);
    TuneCandidate *start = tune->search.best.candidate;
    if (start->is_unplayable)
        return refuse(error, "%s: with the pinned or bounded values: %s", pool->scene->origin,
                      start->variant->refusal);
    if (!pool_play_one(pool, start, seeds, error))
        return false;
    goal_set_against(&tune->goal, present_candidate(pool));
    goal_set_against(&tune->goal, start);
    pool->most_steps = fmax(steps, run_steps * (RUNS_OF_ANY_SEARCH + RUNS_FOR_EACH_SEED));
    pool->runner.most_steps = fmax(COSTLY_RUN_FACTOR * fmax(run_steps, candidate_outcome(start, 0)->steps),
                                   COSTLY_RUN_SHARE * steps);
    if (!edits_equal(start->edits, tune->mend_edits))
        tune->started = vet_edits(tune, start->edits, runner, false, error);
    return *error == NULL;
}

static bool has_objection(const Tune *tune, const Vetting *vetting, const Objection *objection)
{
    g_autoptr(GArray) objections = vetting_objections(vetting, tune->present, tune_start_vetting(tune));
    for (guint i = 0; i < objections->len; i++)
        if (g_str_equal(g_array_index(objections, Objection, i).id, objection->id))
            return true;
    return false;
}

/* Takes the changes back one after another, and keeps only those without which the trouble would end. */
static bool ban_culprits(Tune *tune, const Objection *objection, const Runner *runner, GError **error)
{
    const TuneSpace *space = tune->space;
    Ban ban = {.at = tune->search.best.at};
    int changes = 0;
    for (TunableKind kind = 0; kind < TUNABLE_COUNT; kind++)
        changes += space_has_moved(space, &ban.at, kind);
    for (int kind = TUNABLE_COUNT - 1; kind >= 0 && changes > 1; kind--) {
        if (!space_has_moved(space, &ban.at, (TunableKind)kind))
            continue;
        Position fewer = ban.at;
        fewer.of[kind] = space->tunables[kind].start;
        g_autoptr(Overrides) edits = search_edits(&tune->search, &fewer);
        if (pool_candidate(tune->searched, edits)->variant->scenario == NULL)
            continue;
        g_autoptr(Vetting) vetting = vet_edits(tune, edits, runner, true, error);
        if (vetting == NULL)
            return false;
        if (has_objection(tune, vetting, objection)) {
            ban.at = fewer;
            changes--;
        }
    }
    g_autoptr(Overrides) culprits = overrides_new();
    for (TunableKind kind = 0; kind < TUNABLE_COUNT; kind++) {
        ban.involves[kind] =
            space_has_moved(space, &ban.at, kind) && space_has_moved(space, &tune->search.best.at, kind);
        if (ban.involves[kind])
            space_add_edits(space, &ban.at, kind, culprits, NULL);
    }
    g_array_append_val(tune->search.bans, ban);
    tune_add_alternative(tune->turned_down, culprits, (Estimate){0}, g_strdup(objection->text));
    return true;
}

/* Leaves as the search's best a position to which nothing objects. */
static bool search_and_vet(Tune *tune, const Runner *runner, GError **error)
{
    const TriedPosition start = tune->search.best;
    for (int vetoes = 0; vetoes < MOST_VETOES; vetoes++) {
        if (!search_find_best(&tune->search, vetoes == 0 ? 0.05 : 0.7, 0.7, error))
            return false;
        if (tune->search.best.candidate == start.candidate)
            return true;
        runner_begin_stage(runner, 0.7, "playing the drills");
        g_autoptr(Vetting) vetting =
            vet_edits(tune, tune->search.best.candidate->edits, runner, false, error);
        if (vetting == NULL)
            return false;
        g_autoptr(GArray) objections = vetting_objections(vetting, tune->present, tune_start_vetting(tune));
        if (objections->len == 0) {
            tune->advised = g_steal_pointer(&vetting);
            return true;
        }
        const bool is_banned = ban_culprits(tune, &g_array_index(objections, Objection, 0), runner, error);
        tune->search.best = start;
        if (!is_banned)
            return false;
        tune->searched->most_steps = fmax(tune->searched->most_steps, 1.25 * tune->searched->steps);
    }
    tune->search.is_cut_short = true;
    return true;
}

bool tune_run(Tune *tune, const Runner *runner, GError **error)
{
    g_assert(error != NULL);
    if (!lay_out_space(tune, runner, error) || !prepare_search(tune, runner, error))
        return false;
    const bool is_done = search_and_vet(tune, runner, error) && tune_measure(tune, runner, error);
    if (tune->is_confirmed)
        vetting_add_costs(tune_advice_vetting(tune), tune->present, tune->costs);
    else
        tune_take_answer(tune, tune->searched, &tune->search.best.at);
    return is_done;
}
