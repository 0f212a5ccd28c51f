/* A REST is a time in which a member of a stable group sends no heartbeats and no auto-commits, because
 * nothing can come of them. It is fast-forward's short cut for quiet protocol traffic.
 *
 * A client may rest while it skips (skip.h), or while it is IDLE: it waits in a poll that only records will
 * end, and none will come for a while. An idle client's empty fetches are left out too.
 *
 * To WAKE is to end a rest. The timers then get the phases that they would have had (beats.h), both sides'
 * sessions run from the last message that was left out, and a request that would be under way is put on the
 * network where it would be. So a rest needs no notice of what ends it.
 *
 * Without jitter, only the order of things that happen in one microsecond can differ from a run with no
 * rests.
 *
 * These things must hold:
 *
 * - A rest records what it assumes (model/assumption.h), and every settle and wake asserts it. Whatever
 *   interrupts a skip wakes the client first, and so does any change in its group (broker/resting.h).
 * - A resting client sends nothing to its coordinator.
 * - A client rests only if its loop and its driver have opted in to fast-forward, and its driver calls
 *   rest_try_to_begin. */
#pragma once

#include "model/broker/resting.h"
#include "model/client/beats.h"
#include "model/client/client.h"

/* What a driver does for a rest. */
typedef struct DriverRest {
    /* Sends one request as it always does. It stands for one that is under way at the wake. */
    void (*send)(Client *client, BeatKind kind);
    /* Takes back the phases, and sets its timers again. `answered_at` is when the last heartbeat was
     * answered, or NEVER if none was in the rest. */
    void (*resume)(Client *client, const Beats *beats, Micros answered_at);
} DriverRest;

/* The driver promises that, if every answer is good, it does nothing but send these beats until `until`. */
typedef struct RestTerms {
    const DriverRest *driver;
    Beats beats;
    Micros until;
    Micros own_session_ends; /* unless a heartbeat is answered; NEVER if the client keeps no such watch */
    Micros longest_look;     /* the most by which `next_look` puts a heartbeat off */
    bool refetches_by_timer; /* after an empty answer, and so a little late under jitter */
    bool sends_no_commits;   /* their timer runs, but finds nothing to commit */
    bool commits_first;      /* when both are due at once */
} RestTerms;

/* The course of one request that a rest has left out. */
typedef struct RoundTrip {
    Sending sent;
    Micros served_at;
    Micros done_at; /* when a commit is stored; otherwise the same as `served_at` */
    Micros answered_at;
    bool is_open; /* not all of it has been taken into account */
} RoundTrip;

typedef struct ClientRest {
    bool is_allowed;
    bool is_on;
    bool is_idle;
    const RoundTrip *resending; /* while the driver sends a request that stands for this one; else NULL */
    Micros heartbeat_sent_at;   /* the last one, in or out of a rest */
    Micros wait_for_answer;     /* that the driver adds to the interval between two */
    int heartbeat_generation;
    RestTerms terms;
    RoundTrip latest[BEAT_KIND_COUNT];
    Micros stored_at;   /* of the last commit that was passed to the coordinator */
    Micros answered_at; /* of the last heartbeat; NEVER before the first */
    RestingMember member;
    Timer end;

    /* How things stood when it began. */
    Link link;
    Identity identity;
    const Connection *coordinator;
    Micros commit_write;
} ClientRest;

/* The client waits in poll, and its driver has nothing under way. If this returns true, the driver cancels
 * the timers that would send a beat or a fetch. */
bool rest_try_to_begin(Client *client, const RestTerms *terms);

/* The client is sending a real heartbeat. */
void rest_note_heartbeat(Client *client);

/* Takes the place of connection_send while `resending` is set. */
void rest_resend(Client *client, Exchange *exchange, Micros timeout);

/* Ends any rest without a wake, for a client that is being freed at the end of a run. */
void rest_clear(Client *client);
