/* What fast-forward (model/fast_forward/fast_forward.h) needs of a client. A skipping client sits in a poll
 * that fetches nothing and returns nothing, while its positions follow the logs. Joins go on as ever, and so
 * do heartbeats and auto-commits unless it rests (rest.h). A member that commits by itself sends none of
 * those commits; the last is applied at each settle. If they would be queued or refused, it accounts for them
 * in bulk instead (commit_backlog.h). */
#pragma once

#include "model/client/commit_backlog.h"

/* Whether the driver of this consumer's client has opted in. If not, it never skips or sums. */
bool client_fast_forwards(const ConsumerSpec *spec);

/* Whether its members can be counted on to rest (rest.h) in a quiet group, if their timers leave room. */
bool client_rests_as_a_rule(const ConsumerSpec *spec);

/* Whether, in polls with that timeout, a fetch that finds nothing leaves the consumer idle for long. */
bool client_sleeps_through_empty_fetch(const ConsumerSpec *spec, Micros poll_timeout);

/* How the application's time away from poll delays what only a poll does. It makes auto-commits drift, which
 * decides how much a crash repeats, and it makes a member late for SyncGroup, which costs another round. */
typedef struct PollDelay {
    double chance; /* of being away at any moment */
    Micros mean;   /* until the next poll, over all moments */
} PollDelay;

/* When an application that commits only now and then would do so. It is all zeros for any other. */
typedef struct CommitBeat {
    Micros first;
    Micros period;
} CommitBeat;

typedef struct SkipTerms {
    Micros wait; /* a record counts as processed this long after it arrives */
    PollDelay poll_delay;
    bool leaves_out_commits; /* the application would commit during the skip, and each would be stored */
    CommitFate fate;
    double commits_per_record; /* unless their fate is to be stored */
    CommitBeat beat;
    /* Called before a settle that the client makes by itself, for a commit or for the coordinator. */
    void (*assert_assumptions)(void *context);
    void *context;
} SkipTerms;

/* Whether records flow undisturbed from every partition, and would go on doing so until the next interrupt.
 */
bool client_can_skip(const Client *client);

/* To be called just before client_poll, if client_can_skip. It returns false, and changes nothing, if the
 * coordinator would not accept the commits that are left out. */
bool client_begin_skip(Client *client, const SkipTerms *terms);

/* Changes the wait of a skipping client. Its positions never go back. */
void client_set_skip_wait(Client *client, Micros wait);

/* Changes the `commits_per_record` of a skipping client. */
void client_set_skipped_commits(Client *client, double per_record);

/* Settles a skip whose commits are queued, and sends those that have been left out since the last call. */
void client_send_skipped_commits(Client *client);

/* Brings a skipping client's positions up to now, and applies the last of the commits that it has left out.
 */
void client_settle(Client *client);

/* The time of the last commit of the skip's beat that a settle has applied, or NEVER if there is none. */
Micros client_last_skipped_beat(const Client *client);

/* The poll goes on, fetching from the positions of the last settle. */
void client_end_skip(Client *client);

/* How things stand for a skipping client, as far as a skip's assumptions need to know. */
typedef struct ClientStanding {
    Identity identity;
    const Connection *coordinator; /* NULL while it is unknown */
    bool waits_in_poll;            /* and runs no callback */
    bool driver_can_go_on;
    bool leaves_out_commits;
} ClientStanding;

ClientStanding client_standing(const Client *client);

/* The brokers that it fetches from. */
int client_broker_count(const Client *client);

/* Until then a poll has nothing to do but return records. It may be in the past. */
Micros client_quiet_until(const Client *client);

/* Until then the client misses nothing if polls are summed. It may be in the past. */
Micros client_sums_until(const Client *client);

/* In answer to the listener's catch_up: a batch that stands for several polls ends at `offset` after all. */
void client_give_back(Client *client, int64_t offset);

/* What a commitSync takes when all is well. */
Micros client_commit_round_trip(const Client *client);

/* Lets the client rest (rest.h) from now on, if its driver can. */
void client_allow_rests(Client *client);
bool client_is_resting(const Client *client);

/* The process has just been frozen briefly, and the client's skip goes on. Returns whether its rest can too,
 * which is so if the pause holds no request or answer up. */
bool client_rest_through_pause(Client *client);

/* Wakes a client that rests, and does nothing to any other. `ended` is as for an interrupt. */
void client_end_rest(Client *client, Assumption ended);
