/* The inside of the Java client. The application thread is in poll_loop.c and driver.c, the heartbeat thread
 * in heartbeat.c, and replies wait in an inbox until one of the two reads the network. */
#pragma once

#include "model/client/internal.h"

/* How far a step of a blocking call got. */
typedef enum Progress {
    PROGRESS_DONE,
    PROGRESS_PENDING, /* it goes on later, and meanwhile poll may return records */
    PROGRESS_BLOCKED, /* it goes on later, and takes up the rest of this poll */
} Progress;

/* What differs, in Java, between the classic protocol and the consumer protocol. */
struct JavaRules {
    TimerFunction run_thread; /* the one that sends heartbeats */
    void (*schedule_thread)(Client *client);
    void (*heartbeat_received)(Client *client, Exchange *exchange);
    Progress (*see_to_group)(Client *client); /* in each pass of a poll */
    void (*leave)(Client *client);
    /* Acts on an error that no retry can mend, and returns the exception that the application sees. */
    KafkaError (*commit_rejected)(Client *client, const Exchange *exchange);
    bool commits_from_outside; /* of the group; otherwise such a commit fails without a request */
};

extern const JavaRules JAVA_CLASSIC_RULES;
extern const JavaRules JAVA_KIP848_RULES;

/* driver.c */
void java_end_call(Client *client);

/* Lets whichever thread can, read the network and go on. */
void java_stir(Client *client);

/* As client_run_callback; its time counts against max.poll.interval.ms. */
void java_call_back(Client *client, TraceKind kind, const PartitionList *partitions);

/* As coordinator_ensure, and has the blocked call go on when the search can. */
bool java_await_coordinator(Client *client);

/* buffer.c */
void buffer_fetch(Client *client);
void buffer_hold_fetches_until(Client *client, Micros time);
void buffer_receive(Client *client);
void buffer_drop(Client *client);

/* When a reply comes or a back-off ends. */
Micros buffer_next_event(const Client *client);

/* Moves up to max.poll.records to the batch. The positions advance now, before any work. */
bool buffer_take_batch(Client *client);

/* poll_loop.c */
void poll_continue(Client *client);

/* membership.c */
void membership_request_rejoin(Client *client, JoinReason reason);
void membership_send_join(Client *client);
void membership_send_sync(Client *client, GArray *roster);
void membership_join_received(Client *client, Exchange *exchange);
void membership_sync_received(Client *client, Exchange *exchange);
void membership_fail_join(Client *client, KafkaError error);
void membership_leave(Client *client);
void membership_drop_identity(Client *client, KafkaError why);

/* Whether a reply's error is about the identity that the client still has. */
bool membership_error_applies(const Client *client, const Exchange *exchange);

/* leader.c */
void leader_begin(Client *client);
void leader_assign_if_waiting(Client *client);
void leader_check_metadata(Client *client);

/* rebalance.c */
Progress rebalance_continue(Client *client);

static inline bool rebalance_needs_coordinator(const Client *client)
{
    return client->membership.step != STEP_REVOKING_MOVED && client->membership.step != STEP_FAILED;
}

static inline bool rebalance_is_due(const Client *client)
{
    return client->membership.rejoin_needed || client->membership.step != STEP_IDLE;
}

/* heartbeat.c */
void heartbeat_start(Client *client);
void heartbeat_note_pause(Client *client);
bool heartbeat_is_active(const Client *client);
void heartbeat_note_poll(Client *client);
Micros heartbeat_poll_expires_at(const Client *client);

/* From inside a blocking call: wakes the thread if a heartbeat is due, or stands in for it before 0.10.1. */
void heartbeat_prompt(Client *client);

static inline void heartbeat_schedule(Client *client)
{
    client->java_rules->schedule_thread(client);
}

/* commits.c */
KafkaError commit_react_to_rejection(Client *client, const Exchange *exchange);
void commit_restart_auto_timer(Client *client);
void commit_periodically(Client *client);
void commit_async(Client *client);
void commit_received(Client *client, const Exchange *exchange);
void commit_coordinator_searched(Client *client, bool found);

/* A commit that is retried until `deadline`. Call the second until it returns true. */
void commit_begin(Client *client, Micros deadline);
bool commit_continue(Client *client);
