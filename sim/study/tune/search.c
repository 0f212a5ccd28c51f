#include "study/tune/search.h"

#include "scenario/override/derive.h"
#include "study/tune/scenes.h"

#include <string.h>

enum { STRIDING_ROUNDS = 2, MOST_ROUNDS = 6, MOST_SIMPLIFICATIONS = 16 };

/* The final and the simplifying after it play about as many runs as so many candidates in full. */
enum { FINALISTS = 3, CANDIDATES_OF_FINAL = 8 };

/* The search follows any gain that is likely. What is only chance is then taken back, on stricter terms. */
#define ERRORS_TO_FOLLOW 0.75
#define ERRORS_TO_KEEP 1.5

/* Among runners-up, each change counts as this share more of the cost. */
#define PRICE_OF_CHANGE 0.1

static bool changes_nothing(const Document *document, const Override *edit)
{
    const Value written = document_value_at(document, edit->key);
    if (value_is_absent(written) || value_is_absent(edit->value))
        return value_is_absent(written) && edit->value.kind == VALUE_UNSET;
    g_autofree char *before = value_format(written);
    g_autofree char *after = value_format(edit->value);
    return g_str_equal(before, after);
}

Overrides *search_edits(const TuneSearch *search, const Position *at)
{
    Overrides *edits = overrides_copy(search->mends);
    for (TunableKind kind = 0; kind < TUNABLE_COUNT; kind++)
        space_add_edits(search->space, at, kind, edits, NULL);
    for (guint i = edits->len; i > 0; i--)
        if (changes_nothing(search->present, overrides_at(edits, i - 1)))
            g_ptr_array_remove_index(edits, i - 1);
    return edits;
}

static TriedPosition position_with_candidate(const TuneSearch *search, Position at)
{
    g_autoptr(Overrides) edits = search_edits(search, &at);
    return (TriedPosition){at, pool_candidate(search->pool, edits)};
}

void search_begin(TuneSearch *search)
{
    search->bans = g_array_new(FALSE, FALSE, sizeof(Ban));
    search->finishers = g_array_new(FALSE, FALSE, sizeof(TriedPosition));
    search->best = position_with_candidate(search, space_start(search->space));
}

void search_clear(TuneSearch *search)
{
    g_clear_pointer(&search->bans, g_array_unref);
    g_clear_pointer(&search->finishers, g_array_unref);
}

static bool falls_under(const TuneSpace *space, const Ban *ban, const Position *at)
{
    for (TunableKind kind = 0; kind < TUNABLE_COUNT; kind++) {
        const int beyond =
            (at->of[kind] - ban->at.of[kind]) * (ban->at.of[kind] - space->tunables[kind].start);
        const bool is_same = at->of[kind] == ban->at.of[kind] || (tunable_is_ordered(kind) && beyond > 0);
        if (ban->involves[kind] && !(is_same && space_uses(space, at, kind)))
            return false;
    }
    return true;
}

static bool is_banned(const TuneSearch *search, const Position *at)
{
    for (guint i = 0; i < search->bans->len; i++)
        if (falls_under(search->space, &g_array_index(search->bans, Ban, i), at))
            return true;
    return false;
}

/* A position that is to be raced. */
typedef struct SearchMove {
    TriedPosition to;
    TunableKind kind; /* the setting that it is about, or TUNABLE_COUNT if it joins several */
} SearchMove;

static SearchMove *move_at(const GArray *moves, guint index)
{
    return &g_array_index(moves, SearchMove, index);
}

static void add_move(const TuneSearch *search, GArray *moves, Position at, TunableKind kind)
{
    if (is_banned(search, &at))
        return;
    const SearchMove move = {position_with_candidate(search, at), kind};
    const TuneCandidate *candidate = move.to.candidate;
    if (candidate != search->best.candidate && !candidate->is_unplayable &&
        space_admits(search->space, candidate->variant->scenario))
        g_array_append_val(moves, move);
}

static Position with_value(Position at, TunableKind kind, int place)
{
    at.of[kind] = place;
    return at;
}

static int last_place(const TuneSearch *search, TunableKind kind)
{
    return (int)search->space->tunables[kind].values->len - 1;
}

/* A stride goes to either end, or half way there. */
static void add_moves_of(const TuneSearch *search, GArray *moves, TunableKind kind, bool strides)
{
    const int here = search->best.at.of[kind];
    const int last = last_place(search, kind);
    for (int place = 0; place <= last; place++) {
        const bool is_stride =
            place == 0 || place == last || place == here / 2 || place == (here + last + 1) / 2;
        if (place != here && (!tunable_is_ordered(kind) || (strides ? is_stride : abs(place - here) == 1)))
            add_move(search, moves, with_value(search->best.at, kind, place), kind);
    }
}

/* Each protocol, with each of its assignors. */
static void add_protocols(const TuneSearch *search, GArray *moves, Position from)
{
    for (int protocol = 0; protocol <= last_place(search, TUNE_PROTOCOL); protocol++) {
        const Position at = with_value(from, TUNE_PROTOCOL, protocol);
        const TunableKind kind =
            space_uses(search->space, &at, TUNE_ASSIGNOR) ? TUNE_ASSIGNOR : TUNE_SERVER_ASSIGNOR;
        for (int place = 0; place <= last_place(search, kind); place++)
            add_move(search, moves, with_value(at, kind, place), TUNABLE_COUNT);
    }
}

static int place_of_number(const TuneSearch *search, TunableKind kind, double number, int otherwise)
{
    for (int place = 0; place <= last_place(search, kind); place++)
        if (g_array_index(search->space->tunables[kind].values, TunedValue, place).number == number)
            return place;
    return otherwise;
}

/* A Deployment can replace one pod at a time too: the new one first, or the old one. */
static Position with_pods_in_turn(const TuneSearch *search, Position at, bool starts_first)
{
    at.of[TUNE_SURGE] = place_of_number(search, TUNE_SURGE, starts_first, at.of[TUNE_SURGE]);
    at.of[TUNE_UNAVAILABLE] =
        place_of_number(search, TUNE_UNAVAILABLE, !starts_first, at.of[TUNE_UNAVAILABLE]);
    return at;
}

/* Neither half of these need do any good by itself. Static ids want a session that outlasts a restart, and
 * dynamic members do not. A deploy in one wave, or of one pod at a time, takes both of its shares. A
 * cooperative rebalance waits for two heartbeats, and so wants them quick. A move back to the classic
 * protocol pays by its timers. */
static void add_pairs(const TuneSearch *search, GArray *moves)
{
    const Position best = search->best.at;
    const int last_session = last_place(search, TUNE_SESSION);
    for (int ids = 0; ids <= last_place(search, TUNE_STATIC_IDS); ids++) {
        const Position at = with_value(best, TUNE_STATIC_IDS, ids);
        const bool is_static = space_value(search->space, &at, TUNE_STATIC_IDS)->number == STATIC_IDS_ON;
        for (int step = 0; step <= MIN(2, last_session) && ids != best.of[TUNE_STATIC_IDS]; step += 2)
            add_move(search, moves, with_value(at, TUNE_SESSION, is_static ? last_session - step : step),
                     TUNABLE_COUNT);
    }
    add_move(search, moves,
             with_value(with_value(best, TUNE_SURGE, last_place(search, TUNE_SURGE)), TUNE_UNAVAILABLE, 0),
             TUNABLE_COUNT);
    add_move(search, moves, with_pods_in_turn(search, best, true), TUNABLE_COUNT);
    Position quick = with_value(with_value(best, TUNE_HEARTBEAT, 0), TUNE_STATIC_IDS,
                                search->space->tunables[TUNE_STATIC_IDS].start);
    if (!space_uses(search->space, &best, TUNE_SESSION))
        quick.of[TUNE_SESSION] = 0;
    add_protocols(search, moves, quick);
}

/* Rare trouble, such as a random crash, need not come in the first run. */
static bool has_rare_trouble(const Scenario *scenario)
{
    for (int i = 0; i < scenario->entry_count; i++)
        if (scenario->entries[i].spec->gc_count > 0 || scenario->entries[i].spec->work.slow_share > 0)
            return true;
    return scenario_has_random_faults(scenario);
}

static bool race_moves(TuneSearch *search, const GArray *moves, GoalRace race, GError **error)
{
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    for (guint i = 0; i < moves->len; i++)
        g_ptr_array_add(candidates, move_at(moves, i)->to.candidate);
    race.goal = search->goal;
    race.runs_of_sure_tie = has_rare_trouble(race.rival->variant->scenario) ? (race.runs + 1) / 2 : 1;
    const bool goes_on = pool_play(search->pool, candidates, race.runs, goal_drop_rule(&race), error);
    for (guint i = 0; i < moves->len; i++)
        if (candidate_runs(move_at(moves, i)->to.candidate) >= search->runs)
            g_array_append_val(search->finishers, move_at(moves, i)->to);
    return goes_on;
}

static int compare_moves(const void *a, const void *b, void *context)
{
    const TuneSearch *search = context;
    const TuneCandidate *one = ((const SearchMove *)a)->to.candidate;
    const TuneCandidate *other = ((const SearchMove *)b)->to.candidate;
    const int misses =
        goal_misses(search->goal, one, search->runs) - goal_misses(search->goal, other, search->runs);
    const double cost =
        goal_mean_cost(search->goal, one, search->runs) - goal_mean_cost(search->goal, other, search->runs);
    return misses != 0 ? misses : (cost > 0) - (cost < 0);
}

/* Leaves only the moves that beat the rival, the best first. */
static void keep_winners(TuneSearch *search, GArray *moves, const TuneCandidate *rival)
{
    for (guint i = moves->len; i > 0; i--)
        if (!goal_beats(search->goal, move_at(moves, i - 1)->to.candidate, rival, search->runs,
                        ERRORS_TO_FOLLOW))
            g_array_remove_index(moves, i - 1);
    g_array_sort_with_data(moves, compare_moves, search);
}

/* Adds the winners to the first of them one by one, and then puts all of them under each protocol. */
static void add_joined_winners(const TuneSearch *search, GArray *joined, const GArray *winners, Position from)
{
    Position at = from;
    for (guint i = 0; i < winners->len; i++) {
        const Position *winner = &move_at(winners, i)->to.at;
        bool is_new = true;
        for (TunableKind kind = 0; kind < TUNABLE_COUNT; kind++)
            is_new &= winner->of[kind] == from.of[kind] || at.of[kind] == from.of[kind];
        for (TunableKind kind = 0; kind < TUNABLE_COUNT && is_new; kind++)
            at.of[kind] = winner->of[kind] != from.of[kind] ? winner->of[kind] : at.of[kind];
        if (is_new)
            add_move(search, joined, at, TUNABLE_COUNT);
    }
    add_protocols(search, joined, at);
    add_move(search, joined, with_value(at, TUNE_STATIC_IDS, from.of[TUNE_STATIC_IDS]), TUNABLE_COUNT);
}

static bool play_search_round(TuneSearch *search, bool strides, GError **error)
{
    const TriedPosition from = search->best;
    g_autoptr(GArray) moves = g_array_new(FALSE, FALSE, sizeof(SearchMove));
    for (TunableKind kind = 0; kind < TUNABLE_COUNT; kind++)
        if (space_uses(search->space, &from.at, kind) && (strides || search->effects[kind] != EFFECT_NONE))
            add_moves_of(search, moves, kind, strides);
    if (strides)
        add_pairs(search, moves);
    const bool goes_on =
        race_moves(search, moves, (GoalRace){.rival = from.candidate, .runs = search->runs}, error);
    for (guint i = 0; i < moves->len; i++) {
        const SearchMove *move = move_at(moves, i);
        if (move->kind != TUNABLE_COUNT && candidate_runs(move->to.candidate) > 0 &&
            search->effects[move->kind] != EFFECT_SOME)
            search->effects[move->kind] = goal_tells_apart(search->goal, move->to.candidate, from.candidate)
                                              ? EFFECT_SOME
                                              : EFFECT_NONE;
    }
    keep_winners(search, moves, from.candidate);
    if (moves->len > 0)
        search->best = move_at(moves, 0)->to;
    if (moves->len == 0 || !goes_on)
        return goes_on;
    g_autoptr(GArray) joined = g_array_new(FALSE, FALSE, sizeof(SearchMove));
    add_joined_winners(search, joined, moves, from.at);
    if (!race_moves(search, joined, (GoalRace){.rival = search->best.candidate, .runs = search->runs}, error))
        return false;
    keep_winners(search, joined, search->best.candidate);
    if (joined->len > 0)
        search->best = move_at(joined, 0)->to;
    return true;
}

/* How far a change has been shown to be needed. */
typedef enum Necessity { NECESSITY_UNKNOWN, NECESSITY_OF_SOME_CHANGE, NECESSITY_OF_THIS_VALUE } Necessity;

static void add_simpler_moves(const TuneSearch *search, GArray *moves, Necessity *necessities)
{
    const Position best = search->best.at;
    for (TunableKind kind = 0; kind < TUNABLE_COUNT; kind++) {
        const int start = search->space->tunables[kind].start;
        const int nearer = best.of[kind] + (best.of[kind] < start ? 1 : -1);
        const guint before = moves->len;
        if (!space_has_moved(search->space, &best, kind))
            continue;
        if (necessities[kind] == NECESSITY_UNKNOWN)
            add_move(search, moves, with_value(best, kind, start), kind);
        /* All that static ids gain may come from their StatefulSet's pace, which is cheaper to have. */
        for (int first = 0; first < 2 && kind == TUNE_STATIC_IDS && necessities[kind] == NECESSITY_UNKNOWN;
             first++)
            add_move(search, moves, with_pods_in_turn(search, with_value(best, kind, start), first), kind);
        if (moves->len == before && necessities[kind] != NECESSITY_OF_THIS_VALUE &&
            tunable_is_ordered(kind) && nearer != start) {
            necessities[kind] = NECESSITY_OF_SOME_CHANGE;
            add_move(search, moves, with_value(best, kind, nearer), kind);
        }
    }
}

/* The few last comparisons can afford more seeds than the rounds, and need them to tell close rivals apart.
 */
static int runs_of_final(const TuneSearch *search)
{
    const CandidatePool *pool = search->pool;
    const double run_steps = fmax(pool->steps / (double)pool->runs, 1);
    const double affordable = (pool->most_steps - pool->steps) / run_steps / CANDIDATES_OF_FINAL;
    return (int)fmax(fmin(affordable, 4 * search->runs), 2 * search->runs);
}

/* Races the few that did best in the rounds against the best so far. */
static bool play_final(TuneSearch *search, int runs, GError **error)
{
    const TuneCandidate *leader = search->best.candidate;
    if (!pool_play_one(search->pool, search->best.candidate, runs, error))
        return false;
    g_autoptr(GArray) moves = g_array_new(FALSE, FALSE, sizeof(SearchMove));
    g_autoptr(GHashTable) entered = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < search->finishers->len && candidate_runs(leader) >= runs; i++) {
        const TriedPosition *tried = &g_array_index(search->finishers, TriedPosition, i);
        if (candidate_runs(tried->candidate) >= search->runs && g_hash_table_add(entered, tried->candidate))
            add_move(search, moves, tried->at, TUNABLE_COUNT);
    }
    g_array_sort_with_data(moves, compare_moves, search);
    g_array_set_size(moves, MIN(moves->len, FINALISTS));
    if (moves->len > 0 && !race_moves(search, moves, (GoalRace){.rival = leader, .runs = runs}, error))
        return false;
    for (guint i = 0; i < moves->len; i++)
        if (goal_beats(search->goal, move_at(moves, i)->to.candidate, search->best.candidate, runs,
                       ERRORS_TO_FOLLOW))
            search->best = move_at(moves, i)->to;
    return true;
}

/* Every step is held against the winner, and not against the step before, so small losses cannot add up. */
static bool simplify_best(TuneSearch *search, GError **error)
{
    const TuneCandidate *winner = search->best.candidate;
    const GoalRace race = {.rival = winner, .runs = candidate_runs(winner), .needs_only_tie = true};
    Necessity necessities[TUNABLE_COUNT] = {0};
    for (int step = 0; step < MOST_SIMPLIFICATIONS && race.runs > 0; step++) {
        g_autoptr(GArray) moves = g_array_new(FALSE, FALSE, sizeof(SearchMove));
        add_simpler_moves(search, moves, necessities);
        if (moves->len == 0)
            break;
        if (!race_moves(search, moves, race, error))
            return false;
        const SearchMove *simplest = NULL;
        Necessity known[TUNABLE_COUNT];
        memcpy(known, necessities, sizeof known);
        for (guint i = 0; i < moves->len; i++) {
            const SearchMove *move = move_at(moves, i);
            if (!goal_matches(search->goal, move->to.candidate, winner, race.runs, ERRORS_TO_KEEP))
                necessities[move->kind] = known[move->kind] + 1;
            else if (simplest == NULL || known[move->kind] < known[simplest->kind] ||
                     (known[move->kind] == known[simplest->kind] &&
                      compare_moves(move, simplest, search) <= 0))
                simplest = move;
        }
        if (simplest != NULL)
            search->best = simplest->to;
    }
    return true;
}

/* The rounds may take this share of the steps that are left, so that some remain for making the winner
 * simpler. */
#define SHARE_OF_ROUNDS 0.75

bool search_find_best(TuneSearch *search, double progress_from, double progress_to, GError **error)
{
    CandidatePool *pool = search->pool;
    const TriedPosition start = search->best = position_with_candidate(search, space_start(search->space));
    const double most_steps = pool->most_steps;
    const double span = progress_to - progress_from;
    pool->most_steps -= (1 - SHARE_OF_ROUNDS) * fmax(most_steps - pool->steps, 0);
    pool_begin_stage(pool, "searching", progress_from, progress_from + 0.8 * span);
    bool goes_on = true;
    for (int round = 0; round < MOST_ROUNDS && goes_on; round++) {
        const TuneCandidate *before = search->best.candidate;
        const bool strides = round < STRIDING_ROUNDS;
        goes_on = play_search_round(search, strides, error);
        search->is_cut_short |= strides && pool_is_spent(pool);
        if (search->best.candidate == before && !strides)
            break;
    }
    pool->most_steps = most_steps;
    if (!goes_on || search->best.candidate == start.candidate)
        return goes_on;
    pool_begin_stage(pool, "taking back needless changes", progress_from + 0.8 * span, progress_to);
    return play_final(search, runs_of_final(search), error) && simplify_best(search, error);
}

/* Whether `one` has every change of `other`, if perhaps by other amounts. */
static bool has_changes_of(const TuneSpace *space, const Position *one, const Position *other)
{
    for (TunableKind kind = 0; kind < TUNABLE_COUNT; kind++)
        if (space_has_moved(space, other, kind) &&
            (!space_has_moved(space, one, kind) ||
             (!tunable_is_ordered(kind) && one->of[kind] != other->of[kind])))
            return false;
    return true;
}

static int count_changes(const TuneSpace *space, const Position *at)
{
    int changes = 0;
    for (TunableKind kind = 0; kind < TUNABLE_COUNT; kind++)
        changes += space_has_moved(space, at, kind);
    return changes;
}

/* It is another way only if it is simpler, or has another protocol, assignor or kind of member, or keeps a
 * change of the best that the earlier one does without. */
static bool is_other_way(const TuneSearch *search, const Position *one, const Position *earlier)
{
    const TuneSpace *space = search->space;
    const Position *best = &search->best.at;
    bool differs =
        memcmp(earlier, best, sizeof *best) == 0 || count_changes(space, one) < count_changes(space, earlier);
    for (TunableKind kind = 0; kind < TUNABLE_COUNT; kind++) {
        const bool is_cooperative = space_value(space, one, kind)->number == ASSIGNOR_COOPERATIVE_STICKY ||
                                    space_value(space, earlier, kind)->number == ASSIGNOR_COOPERATIVE_STICKY;
        const bool is_of_protocol =
            kind == TUNE_PROTOCOL || kind == TUNE_STATIC_IDS || (kind == TUNE_ASSIGNOR && is_cooperative);
        const bool is_kept = space_has_moved(space, best, kind) && one->of[kind] == best->of[kind] &&
                             !space_has_moved(space, earlier, kind);
        differs |=
            space_uses(space, one, kind) && one->of[kind] != earlier->of[kind] && (is_of_protocol || is_kept);
    }
    return differs && !has_changes_of(space, one, earlier);
}

static double cost_with_changes(const TuneSearch *search, const TriedPosition *tried)
{
    const double cost = goal_mean_cost(search->goal, tried->candidate, search->runs);
    return cost + count_changes(search->space, &tried->at) *
                      fmax(PRICE_OF_CHANGE * fabs(cost), fmax(search->goal->least_gain, 1e-9));
}

GArray *search_runners_up(const TuneSearch *search, const TuneCandidate *present, guint most)
{
    GArray *chosen = g_array_new(FALSE, FALSE, sizeof(TriedPosition));
    g_array_append_val(chosen, search->best);
    while (chosen->len <= most) {
        const TriedPosition *next = NULL;
        for (guint i = 0; i < search->finishers->len; i++) {
            const TriedPosition *tried = &g_array_index(search->finishers, TriedPosition, i);
            bool is_other = !is_banned(search, &tried->at) &&
                            goal_beats(search->goal, tried->candidate, present, search->runs, ERRORS_TO_KEEP);
            for (guint j = 0; j < chosen->len && is_other; j++)
                is_other = is_other_way(search, &tried->at, &g_array_index(chosen, TriedPosition, j).at);
            if (is_other &&
                (next == NULL || cost_with_changes(search, tried) < cost_with_changes(search, next)))
                next = tried;
        }
        if (next == NULL)
            break;
        g_array_append_vals(chosen, next, 1);
    }
    return g_array_remove_index(chosen, 0);
}
