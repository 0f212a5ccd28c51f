/* The application's blocking calls: poll, commitSync and close.
 *
 * The model has no threads, so a call that blocks is a state machine. The driver's `continue_call` goes as
 * far as it can and returns. A reply or the wake timer takes it up again from the top, through call_resume,
 * and so does any waking that was not needed. Each step must therefore be safe to repeat, and what has been
 * done must be in the driver's state and not on the stack. A call ends when the driver sets `call` to
 * CALL_NONE and then tells the listener, which may begin the next call at once; so the driver touches nothing
 * after that.
 *
 * The application makes one call at a time. A rebalance callback that runs inside a call holds it up: until
 * the callback has ended, call_resume does not reach the driver. Nothing else in this folder depends on there
 * being a call. A driver may read the network, join, commit and fetch on timers of its own, and may run the
 * callback on one of them with client_call_listener. */
#pragma once

#include "model/client/client.h"

typedef enum Call { CALL_NONE, CALL_POLL, CALL_COMMIT, CALL_CLOSE } Call;

/* A callback passes through these in order, but for those that its listener has not asked for. */
typedef enum CallbackStage {
    CALLBACK_POSITIONING,
    CALLBACK_COMMITTING_RESETS,
    CALLBACK_WORKING, /* the listener's own time */
    CALLBACK_COMMITTING,
} CallbackStage;

/* The rebalance callback that is under way. The offsets that it commits are the client's `commit_offsets`. */
typedef struct Callback {
    CallbackStage stage;
    bool commits_resets;
    bool waits_for_commit;
    Micros length; /* of the listener's own time */
    Micros stage_began;
} Callback;

/* Takes up the blocked call, if there is one. It is the function of the wake timer, whose owner is the
 * client. */
void call_resume(void *owner);

/* Runs the rebalance callback inside the present call. Afterwards `in_callback` says whether it takes time.
 */
void call_run_callback(Client *client, TraceKind kind, const PartitionList *partitions);

/* auto.offset.reset has chosen a position, which the callback may have asked to commit. */
void call_note_reset(Client *client, PartitionOffset position);
