#include "model/race_watch.h"

enum { REMEMBERED_REQUESTS = 256 };

#define LONG_AGO (-NEVER)

/* No client looks at its poll timer more seldom than this. */
#define LONGEST_BETWEEN_LOOKS (500 * MILLISECOND)

/* A request that a coordinator took up, or with API_NONE a deadline that fired. */
typedef struct Stimulus {
    Micros at;
    int group;
    int consumer;
    Api api;
    int generation;
} Stimulus;

typedef struct Turn {
    Stimulus cause; /* it has the turn's time */
    int generation; /* that it began, if any */
} Turn;

typedef struct WatchedGroup {
    Turn rebalance;
    Turn generation;
    Turn initial_delay;
} WatchedGroup;

typedef struct WatchedConsumer {
    Turn expulsion;
    RaceKind limit; /* that the expulsion was for */
    Micros joined_at;
    Micros poll_timed_out_at;
} WatchedConsumer;

struct RaceWatch {
    Engine *engine;
    Micros warmup;
    Micros reach;
    const Race *reversed;
    ClientSettings nudged_settings;
    Stimulus latest;
    Stimulus requests[REMEMBERED_REQUESTS]; /* a ring */
    uint64_t request_count;
    WatchedGroup *groups;
    WatchedConsumer *consumers;
    Race races[RACE_KIND_COUNT][MOST_RACES_OF_A_KIND];
    int race_counts[RACE_KIND_COUNT];
};

RaceWatch *race_watch_new(Engine *engine, const Scenario *scenario, Micros reach, const Race *reversed)
{
    const Turn none = {.cause.at = LONG_AGO};
    RaceWatch *watch = g_new(RaceWatch, 1);
    *watch = (RaceWatch){.engine = engine,
                         .warmup = scenario->warmup,
                         .reach = reach,
                         .reversed = reversed,
                         .latest = none.cause,
                         .groups = g_new(WatchedGroup, (size_t)scenario->group_count),
                         .consumers = g_new(WatchedConsumer, (size_t)scenario->consumer_count)};
    for (int group = 0; group < scenario->group_count; group++)
        watch->groups[group] = (WatchedGroup){none, none, none};
    for (int consumer = 0; consumer < scenario->consumer_count; consumer++)
        watch->consumers[consumer] =
            (WatchedConsumer){.expulsion = none, .joined_at = LONG_AGO, .poll_timed_out_at = LONG_AGO};
    if (reversed != NULL && reversed->nudge.kind == NUDGE_POLL_INTERVAL) {
        watch->nudged_settings = *reversed->nudge.settings;
        watch->nudged_settings.max_poll_interval = reversed->nudge.poll_interval;
    }
    return watch;
}

void race_watch_free(RaceWatch *watch)
{
    g_free(watch->groups);
    g_free(watch->consumers);
    g_free(watch);
}

void race_watch_list(const RaceWatch *watch, GArray *races)
{
    for (RaceKind kind = 0; kind < RACE_KIND_COUNT; kind++)
        g_array_append_vals(races, watch->races[kind], (guint)watch->race_counts[kind]);
}

/* Members that are in step race together, and one nudge must reverse them all. A longer or shorter poll
 * interval likewise holds for the whole run. */
static bool is_same_race(const Race *one, const Race *other)
{
    return one->is_won == other->is_won &&
           (one->kind == RACE_POLL_INTERVAL ? one->nudge.settings == other->nudge.settings
                                            : one->at == other->at && one->group == other->group);
}

static void keep_race(RaceWatch *watch, Race race)
{
    Race *kept = watch->races[race.kind];
    int *count = &watch->race_counts[race.kind];
    if (race.at < watch->warmup)
        return;
    for (Race *known = kept; known < kept + *count; known++) {
        if (is_same_race(known, &race)) {
            known->nudge.from = MIN(known->nudge.from, race.nudge.from);
            known->nudge.until = MAX(known->nudge.until, race.nudge.until);
            return;
        }
    }
    int place = *count;
    *count = MIN(*count + 1, MOST_RACES_OF_A_KIND);
    for (; place > 0 && kept[place - 1].margin > race.margin; place--)
        if (place < MOST_RACES_OF_A_KIND)
            kept[place] = kept[place - 1];
    if (place < MOST_RACES_OF_A_KIND)
        kept[place] = race;
}

static Race race_of(RaceKind kind, const Stimulus *request, Micros turn_at, bool is_won)
{
    return (Race){.kind = kind,
                  .at = turn_at,
                  .group = request->group,
                  .consumer = request->consumer,
                  .api = request->api,
                  .is_won = is_won,
                  .margin = ABS(turn_at - request->at)};
}

static bool is_heartbeat(Api api)
{
    return api == API_HEARTBEAT || api == API_CONSUMER_GROUP_HEARTBEAT;
}

/* Whether the request's answer depends on which side of the turn it comes. A member that sent its commit
 * before its own join, or after that join was answered, is in no race. */
static bool is_rival(const RaceWatch *watch, RaceKind kind, const Stimulus *request, const Turn *turn)
{
    if (request->group != turn->cause.group || request->consumer == turn->cause.consumer)
        return false;
    if (kind == RACE_HEARTBEAT)
        return is_heartbeat(request->api);
    if (kind == RACE_COMMIT)
        return request->api == API_OFFSET_COMMIT && request->generation < turn->generation &&
               watch->consumers[request->consumer].joined_at < request->at;
    if (kind == RACE_SESSION)
        return is_heartbeat(request->api) || request->api == API_OFFSET_COMMIT ||
               request->api == API_JOIN_GROUP;
    return request->api == API_JOIN_GROUP ||
           (kind == RACE_REBALANCE_TIMEOUT &&
            (request->api == API_SYNC_GROUP || request->api == API_CONSUMER_GROUP_HEARTBEAT));
}

static void note_if_lost(RaceWatch *watch, RaceKind kind, const Turn *turn)
{
    const Stimulus *request = &watch->latest;
    if (turn->cause.at < request->at - watch->reach || !is_rival(watch, kind, request, turn))
        return;
    Race race = race_of(kind, request, turn->cause.at, false);
    race.nudge = (Nudge){.kind = turn->cause.api == API_NONE ? NUDGE_DEADLINES : NUDGE_REQUESTS_OF_ONE,
                         .consumer = turn->cause.consumer,
                         .api = turn->cause.api,
                         .from = turn->cause.at,
                         .until = request->at + 1};
    keep_race(watch, race);
}

static void note_those_that_won(RaceWatch *watch, RaceKind kind, const Turn *turn)
{
    for (uint64_t back = 1; back <= MIN(watch->request_count, REMEMBERED_REQUESTS); back++) {
        const Stimulus *request = &watch->requests[(watch->request_count - back) % REMEMBERED_REQUESTS];
        if (request->at < turn->cause.at - watch->reach)
            return;
        if (!is_rival(watch, kind, request, turn))
            continue;
        Race race = race_of(kind, request, turn->cause.at, true);
        race.nudge = (Nudge){.kind = NUDGE_REQUESTS_OF_OTHERS,
                             .consumer = turn->cause.consumer,
                             .api = request->api,
                             .from = request->at,
                             .until = turn->cause.at + 1};
        keep_race(watch, race);
    }
}

static Micros wait_for_nudge(const RaceWatch *watch, const Stimulus *stimulus)
{
    if (watch->reversed == NULL || watch->reversed->group != stimulus->group)
        return 0;
    const Nudge *nudge = &watch->reversed->nudge;
    const bool is_meant = nudge->kind == NUDGE_DEADLINES ||
                          (nudge->kind == NUDGE_REQUESTS_OF_ONE) == (stimulus->consumer == nudge->consumer);
    return is_meant && stimulus->api == nudge->api && stimulus->at >= nudge->from
               ? MAX(nudge->until - stimulus->at, 0)
               : 0;
}

Micros race_watch_request(RaceWatch *watch, const Request *request)
{
    if (watch == NULL)
        return 0;
    watch->latest = (Stimulus){watch->engine->now, request->group, request->consumer, request->api,
                               request->identity.generation};
    if (watch->reversed != NULL)
        return wait_for_nudge(watch, &watch->latest);
    watch->requests[watch->request_count++ % REMEMBERED_REQUESTS] = watch->latest;
    const WatchedGroup *group = &watch->groups[request->group];
    WatchedConsumer *consumer = &watch->consumers[request->consumer];
    note_if_lost(watch, consumer->limit, &consumer->expulsion);
    note_if_lost(watch, RACE_INITIAL_DELAY, &group->initial_delay);
    note_if_lost(watch, RACE_COMMIT, &group->generation);
    note_if_lost(watch, RACE_HEARTBEAT, &group->rebalance);
    if (request->api == API_JOIN_GROUP)
        consumer->joined_at = watch->engine->now;
    return 0;
}

/* The ring stays in order of time. */
void race_watch_past_request(RaceWatch *watch, const Request *request, Micros at)
{
    if (watch == NULL || watch->reversed != NULL || at < watch->engine->now - watch->reach)
        return;
    uint64_t place = watch->request_count++;
    for (int moved = 1; moved < REMEMBERED_REQUESTS && place > 0; moved++, place--) {
        const Stimulus *before = &watch->requests[(place - 1) % REMEMBERED_REQUESTS];
        if (before->at <= at)
            break;
        watch->requests[place % REMEMBERED_REQUESTS] = *before;
    }
    watch->requests[place % REMEMBERED_REQUESTS] =
        (Stimulus){at, request->group, request->consumer, request->api, request->identity.generation};
}

Micros race_watch_next_nudge(const RaceWatch *watch, int group)
{
    if (watch == NULL || watch->reversed == NULL || watch->reversed->group != group)
        return NEVER;
    const Nudge *nudge = &watch->reversed->nudge;
    const bool holds_requests =
        nudge->kind == NUDGE_REQUESTS_OF_ONE || nudge->kind == NUDGE_REQUESTS_OF_OTHERS;
    return holds_requests && watch->engine->now <= nudge->until ? nudge->from : NEVER;
}

bool race_watch_defers(RaceWatch *watch, int group, Timer *deadline)
{
    if (watch == NULL)
        return false;
    watch->latest = (Stimulus){.at = watch->engine->now, .group = group, .consumer = TRACE_NOBODY};
    const Micros wait = wait_for_nudge(watch, &watch->latest);
    if (wait > 0)
        timer_set(watch->engine, deadline, watch->engine->now + wait);
    return wait > 0;
}

void race_watch_deadline_met(RaceWatch *watch, RaceKind kind, const Timer *deadline)
{
    if (watch == NULL || !timer_is_set(deadline) || deadline->due - watch->engine->now > watch->reach)
        return;
    const Stimulus *request = &watch->latest;
    if (request->at != watch->engine->now || request->api == API_NONE)
        return;
    Race race = race_of(kind, request, deadline->due, true);
    race.nudge = (Nudge){.kind = NUDGE_REQUESTS_OF_ONE,
                         .consumer = request->consumer,
                         .api = request->api,
                         .from = request->at,
                         .until = deadline->due + 1};
    keep_race(watch, race);
}

void race_watch_initial_delay(RaceWatch *watch, int group)
{
    if (watch == NULL)
        return;
    watch->groups[group].initial_delay = (Turn){.cause = watch->latest};
    note_those_that_won(watch, RACE_INITIAL_DELAY, &watch->groups[group].initial_delay);
}

/* A static member that misses a join phase is not removed. Only the generation names it. */
static void note_expulsion(RaceWatch *watch, const TraceEvent *event)
{
    const bool is_late = event->cause == CAUSE_JOIN_TIMED_OUT || event->cause == CAUSE_SYNC_TIMED_OUT ||
                         event->cause == CAUSE_REVOKE_TIMED_OUT;
    const bool has_lapsed = event->cause == CAUSE_SESSION_EXPIRED && event->kind == TRACE_MEMBER_REMOVED;
    if (event->consumer == TRACE_NOBODY || !(is_late || has_lapsed))
        return;
    watch->consumers[event->consumer].expulsion = (Turn){.cause = watch->latest};
    watch->consumers[event->consumer].limit = is_late ? RACE_REBALANCE_TIMEOUT : RACE_SESSION;
}

void race_watch_event(RaceWatch *watch, const TraceEvent *event)
{
    if (watch == NULL)
        return;
    if (event->kind == TRACE_POLL_TIMEOUT)
        watch->consumers[event->consumer].poll_timed_out_at = event->at;
    /* A turn with any other cause, such as a failed write, cannot be held. */
    if (watch->latest.at != event->at || watch->latest.group != event->group)
        return;
    WatchedGroup *group = &watch->groups[event->group];
    if (event->kind == TRACE_MEMBER_REMOVED || event->kind == TRACE_GENERATION)
        note_expulsion(watch, event);
    if (event->kind == TRACE_REBALANCE_BEGAN) {
        group->rebalance = (Turn){.cause = watch->latest};
        note_those_that_won(watch, RACE_HEARTBEAT, &group->rebalance);
    } else if (event->kind == TRACE_GENERATION) {
        group->generation = (Turn){watch->latest, event->generation};
        note_those_that_won(watch, RACE_COMMIT, &group->generation);
    }
}

/* The interval at which the race goes the other way. A timeout cuts the commit before the poll short, for
 * which a longer interval must leave room. */
static Micros reversing_interval(const Race *race, Micros away)
{
    const Micros whole_ms = away / MILLISECOND * MILLISECOND;
    return race->has_escaped ? whole_ms - LONGEST_BETWEEN_LOOKS
           : race->is_won    ? whole_ms - MILLISECOND
                             : whole_ms + RACE_MARGIN;
}

/* A client notices a late poll only when it next looks. So a lost race counts from that look, and a poll that
 * is late may still win. */
void race_watch_poll(RaceWatch *watch, int group, int consumer, const ClientSettings *settings, Micros away)
{
    if (watch == NULL || away < settings->max_poll_interval - watch->reach)
        return;
    const Stimulus poll = {.at = watch->engine->now, .group = group, .consumer = consumer};
    const Micros excess = away - settings->max_poll_interval;
    const Micros noticed_at = watch->consumers[consumer].poll_timed_out_at;
    const bool is_won = noticed_at <= poll.at - away;
    Race race = race_of(RACE_POLL_INTERVAL, &poll,
                        is_won || excess <= watch->reach ? poll.at - excess : noticed_at, is_won);
    race.has_escaped = is_won && excess > 0;
    race.nudge = (Nudge){
        .kind = NUDGE_POLL_INTERVAL, .settings = settings, .poll_interval = reversing_interval(&race, away)};
    if (race.margin <= (race.has_escaped ? LONGEST_BETWEEN_LOOKS : watch->reach) &&
        race.nudge.poll_interval > 0)
        keep_race(watch, race);
}

const ClientSettings *race_watch_settings(const RaceWatch *watch, const ClientSettings *settings)
{
    return watch != NULL && watch->reversed != NULL && watch->reversed->nudge.settings == settings
               ? &watch->nudged_settings
               : settings;
}
