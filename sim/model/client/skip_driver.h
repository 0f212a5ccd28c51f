/* What a driver does to opt in to fast-forward, and what it is offered in return (skip.h).
 *
 * While `client->skip.is_on`, the driver neither fetches nor returns records, and makes each auto-commit with
 * skip_commit_request. Whenever something happens through which a skip cannot go on, it calls
 * client_interrupt. It does so outside a skip too, since the polls that follow are no sample of steady
 * running. */
#pragma once

#include "model/client/skip.h"

typedef struct DriverFastForward {
    /* Whether the driver has nothing under way that a skip would get wrong. */
    bool (*can_begin_skip)(const Client *client);
    /* What must stay true until the driver interrupts. Every settle asserts it. */
    bool (*can_go_on_skipping)(const Client *client);
    /* A skip has begun, so buffered records and fetches are dropped; or it has ended, so fetching goes on. */
    void (*skip_changed)(Client *client);
    /* Until when a poll has nothing to do but return records. */
    Micros (*quiet_until)(const Client *client);
    /* Until when polls may be summed, for the batch that is being taken. If NULL, `quiet_until` says so. */
    Micros (*sums_until)(const Client *client);
    /* Takes back the end of the last batch. It is NULL in a driver that never calls the listener's catch_up.
     */
    void (*give_back)(Client *client, int64_t offset);
    /* Takes over asynchronous commits that are folded into one, and sends them without calling anybody back.
     */
    void (*send_commits)(Client *client, Exchange *commits);
    /* May be NULL. It answers client_refuses_commits, and the driver interrupts before that stops holding. */
    bool (*refuses_commits)(const Client *client);
    /* May be NULL. It answers client_sleeps_through_empty_fetch. */
    bool (*sleeps_through_empty_fetch)(const ConsumerSpec *spec, Micros poll_timeout);
    /* Its members rest (rest.h) whenever their group is quiet, whatever they commit. */
    bool rests_as_a_rule;
} DriverFastForward;

/* The client's side of a skip. It is all zeros outside one. */
typedef struct ClientSkip {
    bool is_on;
    bool leaves_out_commits; /* as its terms say */
    bool has_auto_committed;
    Micros began;
    Micros last_beat;    /* NEVER before the first */
    double owed_commits; /* left out, and not yet sent or counted as failed */
    SkipTerms terms;
    PartitionList *partitions;
    SkippingCommitter committer;
} ClientSkip;

/* Draws how long it is until the application's next poll. */
Micros skip_draw_poll_delay(Client *client);

/* The records that had arrived by the time that this returns count as processed at `time`. */
Micros skip_processed_by(const Client *client, Micros time);

/* Whether auto-commits name such a time from now on, instead of offsets. */
bool skip_commits_by_time(const Client *client);

/* An auto-commit of the positions, which are not worked out if that can be put off. */
Exchange *skip_commit_request(Client *client);

/* Ends any skip without a settle, for a client that is being freed. */
void skip_clear(Client *client);
