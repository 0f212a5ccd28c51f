#include "model/client/rest.h"

#include "engine/assertion.h"
#include "model/broker/offsets.h"
#include "model/client/driver.h"
#include "model/client/idle_fetches.h"

/* A session must have this much to spare, which is more than any race that is watched for. */
#define SESSION_TO_SPARE (250 * MILLISECOND)

enum {
    TRIPS_IN_A_PERIOD = 4, /* at least, so that each request is answered long before the next */
    FEWEST_HEARTBEATS = 2, /* that make a rest worth its cost */
};

static Group *own_group(const Client *client)
{
    return &client->cluster->groups[client->group];
}

static Api api_of_beat(const Client *client, BeatKind kind)
{
    if (kind == BEAT_COMMIT)
        return API_OFFSET_COMMIT;
    return client->settings->group_protocol == PROTOCOL_CONSUMER ? API_CONSUMER_GROUP_HEARTBEAT
                                                                 : API_HEARTBEAT;
}

/* What lies before this time has happened. Within one microsecond, deadlines and the scenario's events come
 * first, as their timers were set long before. Once a real request has had its turn, so have those that are
 * left out. */
static Micros horizon(const Client *client)
{
    return client_now(client) + (client->cluster->served_at == client_now(client) ? 1 : 0);
}

#define ASSUME_IN_REST(assumption, condition)                                                                \
    (G_LIKELY(condition)                                                                                     \
         ? (void)0                                                                                           \
         : assertion_fail("a rest was not ended when " #assumption " ended", __FILE__, __LINE__))

/* `ended` is excused if its interrupt may follow the change. */
static void assert_rest(const Client *client, Assumption ended)
{
    const ClientRest *rest = &client->rest;
    const Link *link = client->link;
    const Group *group = own_group(client);
    const Identity *identity = &client->membership.identity;
    ASSUME_IN_REST(ASSUMED_TRAFFIC,
                   client_now(client) <= rest->terms.until && rest->is_idle != client->skip.is_on);
    ASSUME_IN_REST(ASSUMED_NO_PAUSE,
                   ended == ASSUMED_NO_PAUSE || link->pause.closed_until == rest->link.pause.closed_until);
    ASSUME_IN_REST(ASSUMED_LINK, ended == ASSUMED_LINK || (link->cut_until == rest->link.cut_until &&
                                                           link->slow_until == rest->link.slow_until));
    ASSUME_IN_REST(ASSUMED_LEADERS,
                   ended == ASSUMED_LEADERS || (client->cluster->unnoticed_crashes == 0 &&
                                                connection_is_at_rest(rest->coordinator, group->host)));
    ASSUME_IN_REST(ASSUMED_COORDINATOR, client->directory.coordinator == rest->coordinator);
    ASSUME_IN_REST(ASSUMED_MEMBERSHIP, identity->member_id == rest->identity.member_id &&
                                           identity->generation == rest->identity.generation);
    ASSUME_IN_REST(ASSUMED_IN_POLL,
                   client->call == CALL_POLL && !client->in_callback && !client->return_when_empty);
    ASSUME_IN_REST(ASSUMED_STABLE_GROUP, offsets_is_stable_member(group, rest->identity));
}

static Micros draw_one_way(Client *client, Api api)
{
    const Micros wire = client->rest.link.wire_latency;
    return client->link->jitter != 0 ? wire + link_draw_message_delay(client->link, api) : wire;
}

static RoundTrip draw_trip(Client *client, BeatKind kind, Sending sent)
{
    const Api api = api_of_beat(client, kind);
    RoundTrip trip = {.sent = sent, .served_at = sent.at + draw_one_way(client, api), .is_open = true};
    trip.done_at = trip.served_at + (kind == BEAT_COMMIT ? client->rest.commit_write : 0);
    trip.answered_at = trip.done_at + draw_one_way(client, api);
    return trip;
}

/* An idle member commits the offsets that are stored already. */
static void store_commit(Client *client, const RoundTrip *trip)
{
    ClientRest *rest = &client->rest;
    if (rest->is_idle || trip->done_at <= rest->stored_at)
        return;
    rest->stored_at = trip->done_at;
    offsets_store_timed(own_group(client), client->consumer,
                        &(TimedCommit){.partitions = client->skip.partitions,
                                       .arrived_by = skip_processed_by(client, trip->sent.at),
                                       .stored_at = trip->done_at,
                                       .gap = trip->sent.gap});
}

/* Takes as much of the trip into account as lies in the past. A commit renews only a classic session. */
static void take_effect(Client *client, BeatKind kind, RoundTrip *trip)
{
    ClientRest *rest = &client->rest;
    const Micros now = horizon(client);
    if (!trip->is_open || trip->served_at >= now)
        return;
    if (kind == BEAT_HEARTBEAT || client->settings->group_protocol == PROTOCOL_CLASSIC)
        resting_renew_session(&rest->member, trip->served_at);
    if (kind == BEAT_COMMIT && trip->done_at < now)
        store_commit(client, trip);
    trip->is_open = trip->answered_at >= now;
    if (kind == BEAT_HEARTBEAT && !trip->is_open)
        rest->answered_at = trip->answered_at;
}

static BeatKind first_sent(const ClientRest *rest)
{
    const Micros heartbeat = rest->latest[BEAT_HEARTBEAT].sent.at;
    const Micros commit = rest->latest[BEAT_COMMIT].sent.at;
    return commit < heartbeat || (commit == heartbeat && rest->terms.commits_first) ? BEAT_COMMIT
                                                                                    : BEAT_HEARTBEAT;
}

static BeatKind other_beat(BeatKind kind)
{
    return kind == BEAT_COMMIT ? BEAT_HEARTBEAT : BEAT_COMMIT;
}

/* A broker serves one request of a connection at a time. */
static void queue_latest_trips(ClientRest *rest)
{
    const BeatKind first = first_sent(rest);
    RoundTrip *second = &rest->latest[other_beat(first)];
    const Micros wait = second->is_open ? MAX(rest->latest[first].done_at - second->served_at, 0) : 0;
    second->served_at += wait;
    second->done_at += wait;
    second->answered_at += wait;
}

/* The latest request of a kind may still be under way, so the one before it is taken into account too. */
static void catch_up_with_beats(Client *client)
{
    ClientRest *rest = &client->rest;
    if (rest->is_idle)
        idle_fetches_advance(client, &rest->link, rest->terms.refetches_by_timer);
    beats_advance(&rest->terms.beats, client->world->engine, horizon(client));
    for (BeatKind kind = 0; kind < BEAT_KIND_COUNT; kind++) {
        const Beat *beat = &rest->terms.beats.of[kind];
        if (beat->count == 0 || (kind == BEAT_COMMIT && rest->terms.sends_no_commits))
            continue;
        if (beat->count > 1) {
            client->link->messages[api_of_beat(client, kind)] += 2 * (uint32_t)(beat->count - 2);
            rest->latest[kind] = draw_trip(client, kind, beat->before_last);
        }
        take_effect(client, kind, &rest->latest[kind]);
        rest->latest[kind] = draw_trip(client, kind, beat->last);
    }
    queue_latest_trips(rest);
    for (BeatKind kind = 0; kind < BEAT_KIND_COUNT; kind++)
        take_effect(client, kind, &rest->latest[kind]);
}

static void settle_rest(void *client)
{
    assert_rest(client, ASSUMED_NOTHING);
    catch_up_with_beats(client);
}

void rest_resend(Client *client, Exchange *exchange, Micros timeout)
{
    const ClientRest *rest = &client->rest;
    const RoundTrip *trip = rest->resending;
    Connection *coordinator = client->directory.coordinator;
    const Micros deadline = trip->sent.at + timeout;
    if (exchange->request.api == API_OFFSET_COMMIT && !rest->is_idle)
        exchange->request.arrived_by = skip_processed_by(client, trip->sent.at);
    if (trip->served_at >= horizon(client)) {
        connection_resume_request(coordinator, exchange, deadline, trip->served_at);
        return;
    }
    if (trip->done_at >= horizon(client)) {
        connection_resume_serving(coordinator, exchange, deadline);
        offsets_resume_write(exchange, trip->done_at - client_now(client));
        return;
    }
    if (exchange->request.api == API_CONSUMER_GROUP_HEARTBEAT)
        exchange->reply = (Reply){.generation = rest->identity.generation,
                                  .assignment = partition_list_ref(rest->member.assignment),
                                  .heartbeat_interval = rest->terms.beats.of[BEAT_HEARTBEAT].period};
    connection_resume_reply(coordinator, exchange, deadline, trip->answered_at);
}

static void hand_back_trip(Client *client, BeatKind kind)
{
    ClientRest *rest = &client->rest;
    const RoundTrip *trip = &rest->latest[kind];
    if (trip->served_at > 0 && trip->served_at < horizon(client))
        race_watch_past_request(client->world->races,
                                &(Request){.api = api_of_beat(client, kind),
                                           .group = client->group,
                                           .consumer = client->consumer,
                                           .identity = rest->identity},
                                trip->served_at);
    if (!trip->is_open)
        return;
    rest->resending = trip;
    rest->terms.driver->send(client, kind);
    rest->resending = NULL;
}

void client_end_rest(Client *client, Assumption ended)
{
    ClientRest *rest = &client->rest;
    if (!rest->is_on)
        return;
    assert_rest(client, ended);
    catch_up_with_beats(client);
    rest_clear(client);
    const BeatKind first = first_sent(rest);
    hand_back_trip(client, first);
    hand_back_trip(client, other_beat(first));
    const Beat *heartbeat = &rest->terms.beats.of[BEAT_HEARTBEAT];
    rest->heartbeat_sent_at = heartbeat->due - heartbeat->period;
    rest->terms.driver->resume(client, &rest->terms.beats, rest->answered_at);
}

bool client_rest_through_pause(Client *client)
{
    ClientRest *rest = &client->rest;
    /* A thread that looks at the time only now and then would do so at other times after the pause. */
    if (!rest->is_on || rest->is_idle || rest->terms.beats.next_look != NULL)
        return false;
    const Micros awake_at = client->link->pause.closed_until + jitter_most(JITTER_WAKING);
    assert_rest(client, ASSUMED_NO_PAUSE);
    catch_up_with_beats(client);
    for (BeatKind kind = 0; kind < BEAT_KIND_COUNT; kind++)
        if (rest->latest[kind].is_open || rest->terms.beats.of[kind].due <= awake_at)
            return false;
    if (rest->terms.until <= awake_at)
        return false;
    rest->link.pause = client->link->pause;
    return true;
}

static void wake_from_rest(void *client)
{
    client_end_rest(client, ASSUMED_NOTHING);
}

/* The end of the group's steadiness is the same for all its members, whose order must be kept. */
static void end_rest_as_planned(void *owner)
{
    Client *client = owner;
    if (client_now(client) >= client->rest.member.steady_until)
        resting_wake_all(own_group(client));
    else
        wake_from_rest(client);
}

/* Members keep their order for as long as they keep their phase. A classic generation sets a new one. */
void rest_note_heartbeat(Client *client)
{
    ClientRest *rest = &client->rest;
    const bool is_classic = client->settings->group_protocol == PROTOCOL_CLASSIC;
    const Micros period = is_classic ? client->settings->heartbeat_interval + rest->wait_for_answer
                                     : client->cluster->spec->settings.consumer_heartbeat_interval;
    const int generation = is_classic ? client->membership.identity.generation : 0;
    if (client_now(client) != rest->heartbeat_sent_at + period || generation != rest->heartbeat_generation)
        rest->member.rank = client->world->engine->next_order;
    rest->heartbeat_sent_at = client_now(client);
    rest->heartbeat_generation = generation;
}

void rest_clear(Client *client)
{
    if (!client->rest.is_on)
        return;
    client->rest.is_on = false;
    timer_cancel(client->world->engine, &client->rest.end);
    resting_end(own_group(client), &client->rest.member);
}

void client_allow_rests(Client *client)
{
    client->rest.is_allowed = true;
    timer_init(&client->rest.end, end_rest_as_planned, client, NULL);
    client->rest.member = (RestingMember){.settle = settle_rest, .wake = wake_from_rest, .context = client};
}

bool client_is_resting(const Client *client)
{
    return client->rest.is_on;
}

/* From when a request is due until its answer is back, at worst, with a commit ahead of it. */
static Micros longest_trip(const Client *client, Micros commit_write)
{
    const Micros noise = client->link->jitter != 0
                             ? jitter_most(JITTER_CLIENT_TIMER) + 2 * jitter_most(JITTER_ROUTINE_MESSAGE)
                             : 0;
    return 2 * client->link->wire_latency + commit_write + noise;
}

/* Whether every beat is answered in good time, for both sides' sessions and for the next beat. */
static bool beats_are_safe(const Client *client, const RestTerms *terms, Micros trip)
{
    const RestingMember *member = &client->rest.member;
    const Beat *heartbeat = &terms->beats.of[BEAT_HEARTBEAT];
    const Beat *commit = &terms->beats.of[BEAT_COMMIT];
    const Micros slack = terms->longest_look + trip + SESSION_TO_SPARE;
    const Micros shortest = MIN(heartbeat->period, commit->due != NEVER ? commit->period : NEVER);
    return TRIPS_IN_A_PERIOD * trip < MIN(shortest, client->settings->request_timeout) &&
           heartbeat->period + slack < member->session_timeout &&
           heartbeat->due + slack <
               MIN(*member->renewed_at + member->session_timeout, terms->own_session_ends);
}

/* A commit that changes an idle member's offsets, or that ends a stall, must show in the trace. */
static bool commits_are_routine(const Client *client, const RestTerms *terms, Micros trip)
{
    const Beat *commit = &terms->beats.of[BEAT_COMMIT];
    if (commit->due == NEVER || terms->sends_no_commits)
        return true;
    if (client->skip.is_on)
        return skip_commits_by_time(client) &&
               commit->due - client->cluster->timed_commits[client->consumer].stored_at <=
                   commit->period + trip;
    if (client->cluster->timed_commits[client->consumer].partitions != NULL)
        return false;
    for (guint i = 0; i < client->fetcher.holdings->len; i++) {
        const Holding *holding = fetcher_holding(&client->fetcher, i);
        if (offsets_committed(own_group(client), holding->partition) !=
            MIN(holding->position, holding->commit_ceiling))
            return false;
    }
    return true;
}

/* Under the consumer protocol each answer names the assignment, and may name a new interval. */
static bool answers_bring_no_news(const Client *client, const RestTerms *terms)
{
    if (client->settings->group_protocol == PROTOCOL_CLASSIC)
        return true;
    if (spec_matches_own_pattern(client->spec) ||
        terms->beats.of[BEAT_HEARTBEAT].period != client->cluster->spec->settings.consumer_heartbeat_interval)
        return false;
    g_autoptr(PartitionList) held = holdings_list(client);
    return partition_list_equal(held, client->rest.member.assignment);
}

/* A real heartbeat has gone out at the present phase, and so has given the member its rank. */
static bool is_in_step(const Client *client, const Beat *heartbeat)
{
    const Micros lateness = client->rest.heartbeat_sent_at - (heartbeat->due - heartbeat->period);
    return lateness == 0 || (lateness > 0 && heartbeat->keeps_beat);
}

static void begin_rest(Client *client, const RestTerms *terms, Micros until, Micros commit_write)
{
    ClientRest *rest = &client->rest;
    rest->is_on = true;
    rest->is_idle = !client->skip.is_on;
    rest->terms = *terms;
    rest->terms.until = until;
    rest->latest[BEAT_HEARTBEAT] = rest->latest[BEAT_COMMIT] = (RoundTrip){0};
    rest->answered_at = NEVER;
    rest->link = *client->link;
    rest->identity = client->membership.identity;
    rest->coordinator = client->directory.coordinator;
    rest->commit_write = commit_write;
    resting_begin(own_group(client), &rest->member);
    if (until < client->world->scenario->duration)
        timer_set(client->world->engine, &rest->end, until);
    else
        rest->terms.until = NEVER;
}

bool rest_try_to_begin(Client *client, const RestTerms *terms)
{
    ClientRest *rest = &client->rest;
    const Micros now = client_now(client);
    const Beat *beats = terms->beats.of;
    const Micros earliest_end = now + FEWEST_HEARTBEATS * beats[BEAT_HEARTBEAT].period;
    SIM_ASSERT(client->world->engine, rest->is_allowed && !rest->is_on);
    if (client->skip.terms.fate != COMMITS_STORED)
        return false;
    const Micros quiet_end = client->skip.is_on ? NEVER : idle_fetches_last_until(client);
    Micros until = MIN(terms->until, quiet_end);
    if (until < earliest_end || MIN(beats[BEAT_HEARTBEAT].due, beats[BEAT_COMMIT].due) <= now ||
        !is_in_step(client, &beats[BEAT_HEARTBEAT]) || client->call != CALL_POLL || client->in_callback ||
        client->return_when_empty || client->inbox.head != NULL || client->fatal != ERROR_NONE ||
        client->directory.coordinator == NULL || !fetches_are_healthy(client) ||
        !resting_find(own_group(client), client->membership.identity, client->directory.coordinator,
                      &rest->member))
        return false;
    const WritePlan write = group_plan_write(own_group(client));
    const Micros trip = longest_trip(client, write.delay);
    const Micros next_nudge = race_watch_next_nudge(client->world->races, client->group);
    until = MIN(until, MIN(rest->member.steady_until, next_nudge));
    if (until < earliest_end || write.times_out || !beats_are_safe(client, terms, trip) ||
        !commits_are_routine(client, terms, trip) || !answers_bring_no_news(client, terms))
        return false;
    begin_rest(client, terms, until, write.delay);
    return true;
}
