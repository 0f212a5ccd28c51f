#include "study/check/drill_run.h"

#include "scenario/in_force.h"
#include "study/runner.h"

#define RECORD_KEEPING_STEPS 300 /* for each partition of a run: its arrivals, and the samples of its lag */
#define CONSUMER_STEPS 400       /* to set one up, and for its memory */
#define ASSIGNING_STEPS 0.02     /* for each pair of a member and a partition, in one generation */

/* The pace of a run is taken between the first two shares of the steps that it may take, and it is given up
 * if that pace would need more than the third. */
#define PACE_FROM 0.15
#define PACE_UNTIL 0.35
#define PACE_LEEWAY 1.1

/* Some clients report these errors and try again for ever, so they never become fatal. */
static const KafkaError RETRIED[] = {ERROR_INCONSISTENT_GROUP_PROTOCOL, ERROR_GROUP_MAX_SIZE_REACHED};

typedef struct ConsumerWatch {
    bool is_away;
    Absence absence;
    Micros frozen; /* the part of the absence for which the whole process stood still */
    bool is_expelled;
    bool was_killed; /* kept for the first process of each replica */
} ConsumerWatch;

typedef struct DrillWatch {
    DrillRun *run;
    ConsumerWatch *consumers;
    Micros *joining_since; /* by group; NEVER outside a join phase */
    double most_steps;
    double run_steps;   /* as the present run counts them */
    double other_steps; /* of earlier runs, and of work that a run does not count */
    Micros pace_since;
    double pace_steps; /* the steps that had been taken by `pace_since` */
    bool is_paced;
} DrillWatch;

static const EntrySpec *entry_of(const DrillWatch *watch, int consumer)
{
    return scenario_process_of(watch->run->scenario, consumer)->entry;
}

static EntryTrouble *trouble_of(const DrillWatch *watch, int consumer)
{
    return &watch->run->troubles[drill_run_entry_of(watch->run, consumer)];
}

/* A classic join phase cannot end until a member that is away polls again, or is removed. */
static void note_wait(const DrillWatch *watch, int consumer, Micros now)
{
    const ConsumerWatch *own = &watch->consumers[consumer];
    const ConsumerSpec *spec = entry_of(watch, consumer)->spec;
    const Micros began = watch->joining_since[scenario_group_of(watch->run->scenario, spec, consumer)];
    EntryTrouble *trouble = trouble_of(watch, consumer);
    const Micros wait = now - MAX(MAX(began, own->absence.since), watch->run->scenario->warmup);
    if (!own->is_away || own->is_expelled || began == NEVER || wait - own->frozen <= trouble->wait ||
        spec->settings.group_protocol != PROTOCOL_CLASSIC)
        return;
    trouble->wait = wait;
    trouble->awaited = own->absence;
    trouble->awaited.length = now - own->absence.since;
}

static void end_absence(const DrillWatch *watch, int consumer, Micros now, bool is_unfinished)
{
    ConsumerWatch *own = &watch->consumers[consumer];
    if (!own->is_away)
        return;
    note_wait(watch, consumer, now);
    own->is_away = false;
    own->absence.length = now - own->absence.since - own->frozen;
    own->absence.is_unfinished = is_unfinished;
    EntryTrouble *trouble = trouble_of(watch, consumer);
    Absence *longest = own->absence.cause == CAUSE_SLOW_RECORD ? &trouble->record
                       : own->absence.cause == CAUSE_BACKOFF   ? &trouble->backoff
                                                               : &trouble->batch;
    /* A member that was expelled in a shorter absence lost its session, which has other causes. */
    if (own->is_expelled && own->absence.cause != CAUSE_CALLBACK && own->absence.cause != CAUSE_FLUSH &&
        now >= watch->run->scenario->warmup && own->absence.length > longest->length &&
        2 * own->absence.length > spec_poll_limit(entry_of(watch, consumer)->spec))
        *longest = own->absence;
}

static void note_absence(const DrillWatch *watch, const TraceEvent *event)
{
    ConsumerWatch *own = &watch->consumers[event->consumer];
    if (event->kind == TRACE_BUSY) {
        if (!own->is_away)
            *own = (ConsumerWatch){.is_away = true, .was_killed = own->was_killed};
        own->absence = (Absence){.consumer = event->consumer, .cause = event->cause, .since = event->since};
    } else if (event->kind == TRACE_PAUSED) {
        own->frozen += event->length;
    } else if (event->kind == TRACE_POLL_TIMEOUT || event->kind == TRACE_MEMBER_REMOVED) {
        note_wait(watch, event->consumer, event->at);
        own->is_expelled |= event->kind == TRACE_POLL_TIMEOUT || event->cause != CAUSE_SESSION_EXPIRED ||
                            !entry_of(watch, event->consumer)->spec->behaviour.has_heartbeat_thread;
    } else if (event->kind == TRACE_BUSY_ENDED || event->kind == TRACE_CRASHED ||
               event->kind == TRACE_CLOSED) {
        end_absence(watch, event->consumer, event->at, event->kind != TRACE_BUSY_ENDED);
    }
}

static void note_trouble(const DrillWatch *watch, const TraceEvent *event)
{
    DrillRun *run = watch->run;
    ConsumerWatch *replica =
        &watch->consumers[scenario_consumer_in_first_process(run->scenario, event->consumer)];
    replica->was_killed |= event->kind == TRACE_CRASHED;
    if (event->at < run->scenario->warmup)
        return;
    if (event->kind == TRACE_MEMBER_REMOVED && event->cause == CAUSE_SESSION_EXPIRED)
        trouble_of(watch, event->consumer)->lost_session = true;
    if (event->kind == TRACE_MEMBER_REMOVED && event->cause == CAUSE_JOIN_TIMED_OUT)
        run->late_for_rebalance += entry_of(watch, event->consumer)->spec->settings.rebalance_timeout > 0;
    if (event->kind == TRACE_CRASHED && event->cause != CAUSE_NONE &&
        run->scenario->consumers[event->consumer].thread == 0)
        trouble_of(watch, event->consumer)->killed++;
    if (event->kind == TRACE_FATAL && event->error == ERROR_UNRELEASED_INSTANCE_ID)
        run->met_own_static_id |= replica->was_killed;
    for (size_t i = 0; i < G_N_ELEMENTS(RETRIED) && event->kind == TRACE_CLIENT_ERROR; i++)
        if (event->error == RETRIED[i])
            run->turned_away = event->consumer;
}

static void note_event(void *context, const TraceEvent *event)
{
    DrillWatch *watch = context;
    watch->other_steps += 1 + partition_list_count(event->partitions) + event->offset_count;
    if (event->kind == TRACE_REBALANCE_BEGAN)
        watch->joining_since[event->group] = MIN(watch->joining_since[event->group], event->at);
    if (event->kind == TRACE_GENERATION || event->kind == TRACE_STABLE || event->kind == TRACE_GROUP_UNLOADED)
        watch->joining_since[event->group] = NEVER;
    if (event->kind == TRACE_GENERATION)
        watch->other_steps += (ASSIGNING_STEPS * (double)event->members + 1) *
                              watch->run->scenario->groups[event->group].group_partition_count;
    if (event->consumer != TRACE_NOBODY) {
        note_absence(watch, event);
        note_trouble(watch, event);
    }
}

/* A long run that is far from fitting is given up early, which leaves steps for the fixes. Its pace is taken
 * once, over a stretch that begins well after the start. */
static bool keeps_pace(DrillWatch *watch, Micros now, double spent)
{
    if (spent < PACE_FROM * watch->most_steps) {
        watch->pace_since = now;
        watch->pace_steps = spent;
    }
    if (spent < PACE_UNTIL * watch->most_steps || watch->is_paced || now <= watch->pace_since)
        return true;
    watch->is_paced = true;
    const double pace = (spent - watch->pace_steps) / (double)(now - watch->pace_since);
    return spent + pace * (double)(watch->run->scenario->duration - now) < PACE_LEEWAY * watch->most_steps;
}

static bool may_go_on(void *context, Micros now, double steps)
{
    DrillWatch *watch = context;
    /* The count starts afresh when a run is played again exactly, for a target's sake. */
    if (steps < watch->run_steps)
        watch->other_steps += watch->run_steps;
    watch->run_steps = steps;
    watch->other_steps += 0.1; /* This call has its cost too. */
    const double spent = watch->run_steps + watch->other_steps;
    return spent <= watch->most_steps && (watch->run->kind != AS_WRITTEN || keeps_pace(watch, now, spent));
}

void drill_run_give_up(DrillRun *run, WorkBudget *budget)
{
    run->refusal = g_strdup("it takes more work than a check may do");
    run->is_too_long = true;
    budget->shortfalls++;
}

/* Another seed moves a process's start by up to a tenth of a second, and so may reverse a wider margin than
 * `run` tells of. That is worth the runs only where a member may be expelled. */
#define REACH_OF_SEEDS (150 * MILLISECOND)

static bool has_close_race(const GArray *races)
{
    for (guint i = 0; i < races->len; i++) {
        const Race *race = &g_array_index(races, Race, i);
        if (race_may_expel(race->kind) || race->margin <= RACE_MARGIN)
            return true;
    }
    return false;
}

void drill_run_simulate(DrillRun *run, const DrillRunOptions *options)
{
    g_assert(run->scenario != NULL && run->result == NULL);
    const Scenario *scenario = run->scenario;
    const double setting_up = (double)RECORD_KEEPING_STEPS * scenario->group_partition_count +
                              (double)CONSUMER_STEPS * scenario->consumer_count;
    if (setting_up > options->most_steps) {
        drill_run_give_up(run, options->budget);
        return;
    }
    g_autofree ConsumerWatch *consumers = g_new0(ConsumerWatch, (size_t)scenario->consumer_count);
    g_autofree Micros *joining_since = g_new(Micros, (size_t)scenario->group_count);
    for (int group = 0; group < scenario->group_count; group++)
        joining_since[group] = NEVER;
    DrillWatch watch = {.run = run,
                        .consumers = consumers,
                        .joining_since = joining_since,
                        .most_steps = options->most_steps,
                        .other_steps = setting_up};
    run->troubles = g_new0(EntryTrouble, (size_t)scenario->entry_count);
    g_autoptr(GArray) races = g_array_new(FALSE, FALSE, sizeof(Race));
    RaceLog log = {.reach = REACH_OF_SEEDS, .races = races};
    run->result = runner_play(
        &(Runner){.exact = options->exact, .slos = options->slos, .stop = options->budget->stop}, scenario,
        scenario->seed + options->seed_shift,
        (RunWatcher){.event = note_event, .may_go_on = may_go_on, .context = &watch, .race_log = &log});
    run->has_race = has_close_race(races);
    run->steps = watch.run_steps + watch.other_steps;
    options->budget->left -= run->steps;
    if (run->result == NULL) {
        drill_run_give_up(run, options->budget);
        return;
    }
    for (int consumer = 0; consumer < scenario->consumer_count; consumer++)
        end_absence(&watch, consumer, scenario->duration, true);
    run->status = run_status_of(&run->result->verdict);
}

void drill_run_free(DrillRun *run)
{
    g_clear_pointer(&run->result, run_result_free);
    g_clear_pointer(&run->scenario, scenario_free);
    g_free(run->description);
    g_free(run->refusal);
    g_free(run->troubles);
    g_free(run);
}

double drill_run_expulsions(const DrillRun *run)
{
    /* A member that passes the poll interval may lose its session too. */
    return fmax(run->result->metrics[METRIC_POLL_TIMEOUTS],
                run->result->metrics[METRIC_SESSION_EXPIRIES] + run->late_for_rebalance);
}

ConsumerFailures drill_run_failures(const DrillRun *run)
{
    const RunResult *result = run->result;
    ConsumerFailures failures = {result->metrics[METRIC_FATAL_ERRORS], ERROR_NONE, run->turned_away};
    for (size_t i = 0; i < G_N_ELEMENTS(RETRIED); i++) {
        failures.count += (double)result->errors[RETRIED[i]];
        if (result->errors[RETRIED[i]] > 0)
            failures.error = RETRIED[i];
    }
    for (guint i = 0; i < result->episodes->len; i++) {
        const Episode *episode = &g_array_index(result->episodes, Episode, i);
        if (episode->kind == EPISODE_FATAL)
            return (ConsumerFailures){failures.count, episode->error, episode->consumer};
    }
    return failures;
}

int drill_run_entry_of(const DrillRun *run, int consumer)
{
    return (int)(scenario_process_of(run->scenario, consumer)->entry - run->scenario->entries);
}

const char *drill_run_name(const DrillRun *run)
{
    return run->kind == AS_WRITTEN ? "as-written" : drill_name(run->kind);
}

Text drill_phrase(DrillKind kind)
{
    Text phrase;
    if (kind == AS_WRITTEN || kind == DRILL_REST)
        g_strlcpy(phrase.text, kind == AS_WRITTEN ? "the run as written" : "a run at rest",
                  sizeof phrase.text);
    else
        g_snprintf(phrase.text, sizeof phrase.text, "the %s drill", drill_name(kind));
    return phrase;
}
