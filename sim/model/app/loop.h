/* The application loop: what a consumer thread does between its calls of the client.
 *
 * A loop is one folder that fills in a Loop, and one line in loops/loops.c. It is a state machine. Each of
 * its moves ends by calling the client, by setting a timer behind the process's pause gate, or by
 * app_move_later, and the answer comes back as another move. A call of the client may be answered before it
 * returns, so a move makes that call last. What loops have in common is in app.h, batch_work.h and
 * failures.h.
 *
 * Everything that a loop does to the world goes through its App, so one that also writes records needs more
 * from the App, and nothing more here. */
#pragma once

#include "model/fast_forward/fast_forward.h"

typedef struct App App;

/* Each `loop` is the state that `create` returned. */
struct Loop {
    /* Whether the settings ask for this loop. */
    bool (*takes)(const ConsumerSpec *spec);
    LoopShape (*shape)(const ConsumerSpec *spec);

    /* The App has its client. The loop does nothing until its first `go_on`. */
    void *(*create)(App *app);
    /* The process may be killed at any moment, so this cancels the loop's timers. */
    void (*destroy)(void *loop);

    /* The top of the loop. It leads to app_poll, or to app_close once the App is stopping. */
    void (*go_on)(void *loop);
    /* The batch may be empty, and is valid until the next poll. */
    void (*polled)(void *loop, const Batch *batch);
    /* A commit is over. `error` is what it threw, or ERROR_NONE. */
    void (*committed)(void *loop, KafkaError error);
    /* A poll threw an error from which the client does not recover. */
    void (*failed)(void *loop, KafkaError error);
    /* The rebalance listener, for TRACE_ASSIGNED, TRACE_REVOKED or TRACE_LOST of at least one partition. It
     * returns the time that it takes, and may ask the client for more (client_commit_in_callback). */
    Micros (*rebalanced)(void *loop, TraceKind kind, const PartitionList *partitions);
    /* A thread of the client is about to read or change the positions, whatever the loop is doing. */
    void (*catch_up)(void *loop);

    /* The App has just begun to stop, whatever the loop is doing. With NULL, a poll that is under way returns
     * at its next timeout. */
    void (*stop)(void *loop);
    /* The process has just been frozen, or frozen for longer, so work under way ends `length` later. */
    void (*postpone)(void *loop, Micros length);
    /* The run is over. Reports the records that the loop has been given and not finished, as RECORDS_PENDING.
     */
    void (*report_pending)(void *loop);

    /* A loop that times several records ahead has both of these, and any other leaves them NULL. The first
     * reports the records that are finished by now. The second also forgets the times of those that are not
     * begun, because a stall, a change of speed or a crash is about to come. */
    void (*settle)(void *loop);
    void (*retime)(void *loop);

    /* NULL has every poll played, as with --exact. */
    const LoopFastForward *fast_forward;
};

/* The first loop that takes a consumer's settings becomes its ConsumerSpec's `loop`, and the last takes any.
 * The list ends with NULL. It is alone in its library, so a program that defines a list of its own is linked
 * with that one instead. */
extern const Loop *const LOOPS[];
