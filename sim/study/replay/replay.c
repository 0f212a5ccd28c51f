#include "study/replay/replay.h"

#include "engine/failure.h"
#include "scenario/override/derive.h"
#include "study/variant.h"

/* A run is given up after about half a minute. */
#define MOST_STEPS_OF_RUN 1.5e8

/* Seating takes time by the square of their number. */
enum { MOST_LIVES = 10000 };

typedef struct ReplayWatch {
    GArray *events; /* may be NULL */
    double steps;
} ReplayWatch;

static void keep_for_match(void *context, const TraceEvent *event)
{
    const ReplayWatch *watch = context;
    if (watch->events != NULL && match_wants(event))
        g_array_append_vals(watch->events, event, 1);
}

static bool has_steps_left(void *context, G_GNUC_UNUSED Micros now, double steps)
{
    ((ReplayWatch *)context)->steps = steps;
    return steps < MOST_STEPS_OF_RUN;
}

RunResult *replay_play(const Runner *runner, const Scenario *scenario, uint64_t seed, double *steps)
{
    ReplayWatch watch = {0};
    RunResult *result =
        runner_play(runner, scenario, seed, (RunWatcher){.may_go_on = has_steps_left, .context = &watch});
    *steps += watch.steps;
    return result;
}

static void reading_clear(ReplayReading *reading)
{
    g_clear_pointer(&reading->staging, replay_staging_free);
    match_clear(&reading->match);
}

/* Plays the reading's scenario, and finds its match. */
static RunResult *play_reading(ReplayReading *reading, const Runner *runner, bool with_timeline,
                               GError **error)
{
    g_autoptr(Variant) variant =
        variant_of_document(document_copy(reading->staging->document), runner->exact);
    if (variant->scenario == NULL) {
        refuse(error, "%s", variant->refusal);
        return NULL;
    }
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(TraceEvent));
    ReplayWatch watch = {.events = events};
    RunResult *result = runner_play(runner, variant->scenario, variant->scenario->seed,
                                    (RunWatcher){.event = keep_for_match,
                                                 .may_go_on = has_steps_left,
                                                 .context = &watch,
                                                 .wants_timeline = with_timeline});
    reading->steps = watch.steps;
    if (result == NULL) {
        refuse(error, "it would take too long to play");
        return NULL;
    }
    match_clear(&reading->match);
    reading->match = match_find(reading->staging, events, result);
    return result;
}

/* An event that found nothing to act on has no effect, and would only give a warning. One that is marked as a
 * guess stays, so that the mark has its place. */
static void drop_idle_events(Document *document, const RunResult *result)
{
    const int count = document_event_count(document);
    g_autofree bool *is_idle = g_new0(bool, (size_t)count + 1);
    for (guint i = 0; i < result->skipped_events->len; i++) {
        const int number = g_array_index(result->skipped_events, SkippedEvent, i).number;
        is_idle[number >= 0 ? number : count] = true;
    }
    for (int number = count - 1; number >= 0; number--)
        if (is_idle[number] && value_is_absent(document_value(document, in_event(number), "id")))
            derive_remove(document, in_event(number));
}

static bool try_guess(const IncidentReplay *replay, const Runner *runner, ReplayGuess guess,
                      ReplayReading *tried, GError **error)
{
    tried->staging = replay_staging_new(replay->cast, replay->seating, guess, error);
    g_autoptr(RunResult) result = tried->staging != NULL ? play_reading(tried, runner, false, error) : NULL;
    if (result != NULL)
        drop_idle_events(tried->staging->document, result);
    return result != NULL;
}

static bool is_better_match(const ReplayMatch *one, const ReplayMatch *other)
{
    /* A guess must mend something, and not only move a time. */
    return one->grade != other->grade ? one->grade > other->grade : floor(one->misfit) < floor(other->misfit);
}

enum { GUESS_CHANGES = 9 };

static ReplayGuess changed_guess(ReplayGuess guess, int change)
{
    static const int NUDGES[] = {-1, 1, -2};
    if (change == 0)
        guess.starts_apart = true;
    else if (change <= (int)G_N_ELEMENTS(NUDGES))
        guess.nudge = NUDGES[change - 1];
    else if (change == 4)
        guess.is_cooperative = true;
    else if (change == 5)
        guess.skips_delay = true;
    else
        guess.seed = change - 4;
    return guess;
}

/* Changes one guess at a time, and keeps each change that matches better. */
static bool fit_reading(const IncidentReplay *replay, const Runner *runner, ReplayReading *best,
                        double *steps, GError **error)
{
    if (!try_guess(replay, runner, (ReplayGuess){best->way, .seed = 1}, best, error))
        return false;
    *steps += best->steps;
    for (int change = 0; change < GUESS_CHANGES && best->match.misfit >= 1 && *steps < REPLAY_STEPS;
         change++) {
        ReplayReading tried = {.way = best->way};
        const bool is_played =
            try_guess(replay, runner, changed_guess(best->staging->guess, change), &tried, NULL);
        *steps += tried.steps;
        if (is_played && is_better_match(&tried.match, &best->match)) {
            reading_clear(best);
            *best = tried;
        } else {
            reading_clear(&tried);
        }
    }
    return true;
}

/* Only the faults that the logs leave open tell readings apart. */
static unsigned open_ways(const ReplayCast *cast)
{
    unsigned open = 0;
    unsigned settled = 0;
    for (guint i = 0; i < cast->faults->len; i++) {
        const unsigned ways = cast_fault(cast, i)->ways;
        open |= (ways & (ways - 1)) != 0 ? ways : 0;
        settled = settled != 0 ? settled : ways;
    }
    return open != 0 ? open : settled != 0 ? settled : WAY_BIT(WAY_COUNT);
}

static bool find_readings(IncidentReplay *replay, const Runner *runner, GError **error)
{
    const unsigned ways = open_ways(replay->cast);
    g_autoptr(GError) first_problem = NULL;
    double steps = 0;
    for (FaultWay way = 0; way <= WAY_COUNT; way++) {
        ReplayReading reading = {.way = way};
        if ((ways & WAY_BIT(way)) == 0 || (way == WAY_SLOW_BATCH && replay->reading_count == 0))
            continue;
        if (!fit_reading(replay, runner, &reading, &steps, first_problem == NULL ? &first_problem : NULL) ||
            (way == WAY_SLOW_BATCH && (reading.staging->ways & WAY_BIT(way)) == 0)) {
            reading_clear(&reading);
            continue;
        }
        ReplayReading *first = &replay->readings[0];
        const bool leads = replay->reading_count > 0 && way != WAY_SLOW_BATCH &&
                           is_better_match(&reading.match, &first->match);
        replay->readings[replay->reading_count++] = leads ? *first : reading;
        if (leads)
            *first = reading;
    }
    if (replay->reading_count == 0)
        g_propagate_error(error, g_steal_pointer(&first_problem));
    return replay->reading_count > 0;
}

/* Logs often end with the last rebalance, and a backlog takes longer to drain. So the scenario goes on,
 * unless that adds to its counts, as when an absence without a logged end comes to one. */
static void add_aftermath(const IncidentReplay *replay, const Runner *runner)
{
    Document *document = replay->readings[0].staging->document;
    const Value duration = value_of_duration(replay->result->lineup->duration + REPLAY_AFTERMATH);
    Document *longer = document_copy(document);
    derive_set(longer, in_scenario(), "duration", duration);
    g_autoptr(Variant) variant = variant_of_document(longer, runner->exact);
    double steps = 0;
    g_autoptr(RunResult) result =
        variant->scenario != NULL ? replay_play(runner, variant->scenario, variant->scenario->seed, &steps)
                                  : NULL;
    for (int metric = 0; metric < LOGGED_METRICS; metric++)
        if (result == NULL || result->metrics[metric] != replay->result->metrics[metric])
            return;
    derive_set(document, in_scenario(), "duration", duration);
}

static bool check_replayable(const GroupIncident *incident, GError **error)
{
    if (incident->evidence->clock == CLOCK_NONE)
        return refuse(error, "its logs have no times");
    return incident->lives->len <= MOST_LIVES ||
           refuse(error, "its logs have more than the limit of %s members", units_count(MOST_LIVES).text);
}

IncidentReplay *replay_incident(const GroupIncident *incident, const Runner *runner)
{
    IncidentReplay *replay = g_new0(IncidentReplay, 1);
    g_autoptr(GError) problem = NULL;
    replay->incident = incident;
    if (check_replayable(incident, &problem)) {
        replay->cast = replay_cast_new(incident);
        replay->seating = seating_new(replay->cast);
        if (find_readings(replay, runner, &problem))
            replay->result = play_reading(&replay->readings[0], runner, true, &problem);
    }
    if (replay->result != NULL)
        add_aftermath(replay, runner);
    if (problem != NULL) {
        replay->obstacle = failure_describe(failure_of(problem));
        while (replay->reading_count > 0)
            reading_clear(&replay->readings[--replay->reading_count]);
    }
    return replay;
}

void replay_free(IncidentReplay *replay)
{
    for (int i = 0; i < replay->reading_count; i++)
        reading_clear(&replay->readings[i]);
    g_clear_pointer(&replay->result, run_result_free);
    g_clear_pointer(&replay->seating, seating_free);
    g_clear_pointer(&replay->cast, replay_cast_free);
    g_free(replay->obstacle);
    g_free(replay);
}
