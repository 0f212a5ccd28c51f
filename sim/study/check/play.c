#include "study/check/play.h"

#include "run/targets.h"
#include "scenario/in_force.h"

#define RECORD_KEEPING_STEPS 300 /* for each partition of a run: its arrivals, and the samples of its lag */
#define CONSUMER_STEPS 400       /* to set one up, and for its memory */
#define ASSIGNING_STEPS 0.02     /* for each pair of a member and a partition, in one generation */

/* These are shares of the steps that a run may take. */
#define PACE_FROM 0.15
#define PACE_UNTIL 0.35
#define PACE_LEEWAY 1.1

/* librdkafka reports these and tries again, for ever. */
static const KafkaError RETRIED[] = {ERROR_INCONSISTENT_GROUP_PROTOCOL, ERROR_GROUP_MAX_SIZE_REACHED};

typedef struct ConsumerWatch {
    bool is_away;
    Absence absence;
    Micros frozen; /* the part of the absence for which the whole process stood still */
    bool is_expelled;
    bool was_killed; /* kept for the first process of each replica */
} ConsumerWatch;

typedef struct Watch {
    Play *play;
    ConsumerWatch *consumers;
    Micros *joining_since; /* by group; NEVER outside a join phase */
    double most_steps;
    double run_steps;   /* as the present run counts them */
    double other_steps; /* of earlier runs, and of work that a run does not count */
    Micros pace_since;
    double pace_steps; /* that had been done by then */
    bool is_paced;
} Watch;

static const EntrySpec *entry_of(const Watch *watch, int consumer)
{
    return scenario_process_of(watch->play->scenario, consumer)->entry;
}

static EntryTrouble *trouble_of(const Watch *watch, int consumer)
{
    return &watch->play->troubles[entry_of(watch, consumer) - watch->play->scenario->entries];
}

/* A classic join phase cannot end until a member that is away polls again, or is removed. */
static void note_wait(const Watch *watch, int consumer, Micros now)
{
    const ConsumerWatch *own = &watch->consumers[consumer];
    const ConsumerSpec *spec = entry_of(watch, consumer)->spec;
    const Micros began = watch->joining_since[scenario_group_of(watch->play->scenario, spec, consumer)];
    EntryTrouble *trouble = trouble_of(watch, consumer);
    const Micros wait = now - MAX(MAX(began, own->absence.since), watch->play->scenario->warmup);
    if (!own->is_away || own->is_expelled || began == NEVER || wait - own->frozen <= trouble->wait ||
        spec->settings.group_protocol != PROTOCOL_CLASSIC)
        return;
    trouble->wait = wait;
    trouble->awaited = own->absence;
    trouble->awaited.length = now - own->absence.since;
}

static void end_absence(const Watch *watch, int consumer, Micros now, bool is_unfinished)
{
    ConsumerWatch *own = &watch->consumers[consumer];
    if (!own->is_away)
        return;
    note_wait(watch, consumer, now);
    own->is_away = false;
    own->absence.length = now - own->absence.since - own->frozen;
    own->absence.is_unfinished = is_unfinished;
    EntryTrouble *trouble = trouble_of(watch, consumer);
    Absence *longest = own->absence.cause == CAUSE_SLOW_RECORD ? &trouble->record : &trouble->batch;
    /* A member that was expelled in a shorter absence lost its session, which has other causes. */
    if (own->is_expelled && own->absence.cause != CAUSE_CALLBACK && now >= watch->play->scenario->warmup &&
        own->absence.length > longest->length &&
        2 * own->absence.length > spec_poll_limit(entry_of(watch, consumer)->spec))
        *longest = own->absence;
}

static void note_absence(const Watch *watch, const TraceEvent *event)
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

static void note_trouble(const Watch *watch, const TraceEvent *event)
{
    Play *play = watch->play;
    ConsumerWatch *replica = &watch->consumers[scenario_first_twin(play->scenario, event->consumer)];
    replica->was_killed |= event->kind == TRACE_CRASHED;
    if (event->at < play->scenario->warmup)
        return;
    if (event->kind == TRACE_MEMBER_REMOVED && event->cause == CAUSE_SESSION_EXPIRED)
        trouble_of(watch, event->consumer)->lost_session = true;
    if (event->kind == TRACE_CRASHED && event->cause != CAUSE_NONE &&
        play->scenario->consumers[event->consumer].thread == 0)
        trouble_of(watch, event->consumer)->killed++;
    if (event->kind == TRACE_FATAL && event->error == ERROR_UNRELEASED_INSTANCE_ID)
        play->met_own_static_id |= replica->was_killed;
    for (size_t i = 0; i < G_N_ELEMENTS(RETRIED) && event->kind == TRACE_CLIENT_ERROR; i++)
        if (event->error == RETRIED[i])
            play->turned_away = event->consumer;
}

static void note_event(void *context, const TraceEvent *event)
{
    Watch *watch = context;
    watch->other_steps += 1 + partition_list_count(event->partitions) + event->offset_count;
    if (event->kind == TRACE_REBALANCE_BEGAN)
        watch->joining_since[event->group] = MIN(watch->joining_since[event->group], event->at);
    if (event->kind == TRACE_GENERATION || event->kind == TRACE_STABLE || event->kind == TRACE_GROUP_UNLOADED)
        watch->joining_since[event->group] = NEVER;
    if (event->kind == TRACE_GENERATION)
        watch->other_steps += (ASSIGNING_STEPS * (double)event->count + 1) *
                              watch->play->scenario->groups[event->group].group_partition_count;
    if (event->consumer != TRACE_NOBODY) {
        note_absence(watch, event);
        note_trouble(watch, event);
    }
}

/* A long run that is far from fitting is given up early, which leaves steps for the fixes. Its pace is taken
 * once, over a stretch that begins well after the start. */
static bool keeps_pace(Watch *watch, Micros now, double spent)
{
    if (spent < PACE_FROM * watch->most_steps) {
        watch->pace_since = now;
        watch->pace_steps = spent;
    }
    if (spent < PACE_UNTIL * watch->most_steps || watch->is_paced || now <= watch->pace_since)
        return true;
    watch->is_paced = true;
    const double pace = (spent - watch->pace_steps) / (double)(now - watch->pace_since);
    return spent + pace * (double)(watch->play->scenario->duration - now) < PACE_LEEWAY * watch->most_steps;
}

static bool may_go_on(void *context, Micros now, double steps)
{
    Watch *watch = context;
    /* The count starts afresh when a run is played again exactly, for a target's sake. */
    if (steps < watch->run_steps)
        watch->other_steps += watch->run_steps;
    watch->run_steps = steps;
    watch->other_steps += 0.1; /* for being asked */
    const double spent = watch->run_steps + watch->other_steps;
    return spent <= watch->most_steps && (watch->play->kind != AS_WRITTEN || keeps_pace(watch, now, spent));
}

void play_give_up(Play *play, Allowance *allowance)
{
    play->refusal = g_strdup("it takes more work than a check may do");
    play->is_too_long = true;
    allowance->refusals++;
}

void play_run(Play *play, const PlayOptions *options)
{
    const Scenario *scenario = play->scenario;
    const double setting_up = (double)RECORD_KEEPING_STEPS * scenario->group_partition_count +
                              (double)CONSUMER_STEPS * scenario->consumer_count;
    if (setting_up > options->most_steps) {
        play_give_up(play, options->allowance);
        return;
    }
    g_autofree ConsumerWatch *consumers = g_new0(ConsumerWatch, (size_t)scenario->consumer_count);
    g_autofree Micros *joining_since = g_new(Micros, (size_t)scenario->group_count);
    for (int group = 0; group < scenario->group_count; group++)
        joining_since[group] = NEVER;
    Watch watch = {.play = play,
                   .consumers = consumers,
                   .joining_since = joining_since,
                   .most_steps = options->most_steps,
                   .other_steps = setting_up};
    const RunOptions run = {.seed = scenario->seed + options->seed_shift,
                            .exact = options->exact,
                            .trace = note_event,
                            .context = &watch,
                            .may_go_on = may_go_on};
    play->troubles = g_new0(EntryTrouble, (size_t)scenario->entry_count);
    play->result = run_for_targets(scenario, &run, (Targets){.slos = options->slos});
    play->steps = watch.run_steps + watch.other_steps;
    options->allowance->left -= play->steps;
    if (play->result == NULL) {
        play_give_up(play, options->allowance);
        return;
    }
    for (int consumer = 0; consumer < scenario->consumer_count; consumer++)
        end_absence(&watch, consumer, scenario->duration, true);
    play->status = outcome_of_run(scenario, play->result).status;
}

void play_free(Play *play)
{
    g_clear_pointer(&play->result, run_result_free);
    g_clear_pointer(&play->scenario, scenario_free);
    g_free(play->description);
    g_free(play->refusal);
    g_free(play->troubles);
    g_free(play);
}

double play_expulsions(const Play *play)
{
    /* A member that passes the poll interval may lose its session too. */
    return fmax(play->result->metrics[METRIC_POLL_TIMEOUTS], play->result->metrics[METRIC_SESSION_EXPIRIES]);
}

double play_failures(const Play *play, KafkaError *error, int *consumer)
{
    const RunResult *result = play->result;
    double failures = result->metrics[METRIC_FATAL_ERRORS];
    *error = ERROR_NONE;
    *consumer = play->turned_away;
    for (size_t i = 0; i < G_N_ELEMENTS(RETRIED); i++) {
        failures += (double)result->errors[RETRIED[i]];
        if (result->errors[RETRIED[i]] > 0)
            *error = RETRIED[i];
    }
    for (guint i = result->episodes->len; i > 0; i--) {
        const Episode *episode = &g_array_index(result->episodes, Episode, i - 1);
        if (episode->kind == EPISODE_FATAL) {
            *error = episode->error;
            *consumer = episode->consumer;
        }
    }
    return failures;
}
