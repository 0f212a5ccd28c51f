/* Fast-forward leaves out the polls that cannot change what happens, so that a run's cost follows its
 * protocol activity and not its records. Joins are always real messages, and so are heartbeats and
 * auto-commits unless their member rests (model/client/rest.h).
 *
 * To PLAY is to simulate each poll, fetch and record, as --exact does throughout.
 *
 * A SKIP is a time in which a consumer that keeps up makes no polls, fetches or per-batch commits. It is
 * taken to stay a fixed time behind the logs, so every older record counts as processed.
 *
 * A SAMPLE is the polls that consumers in one steady state have played for the purpose, in WINDOWS whose
 * length is fixed beforehand. Its latencies stand for those of the skipped records.
 *
 * A SUM is several polls, or the work of many records, played as one with a single draw of their total time.
 * That is the short cut for a consumer in a backlog, which may not skip (sums.h).
 *
 * To SETTLE is to work out and report how far a consumer has come. No event marks its progress during a skip
 * or a sum, so whatever reads progress or committed offsets settles first.
 *
 * To INTERRUPT is to end a skip or a window before its time, because something that it assumes is ending.
 *
 * A consumer is played until, at the top of its loop, it is steady and the wait of its oldest record has
 * stopped falling. If its state's sample is too small it opens a window, and otherwise it skips. Either lasts
 * until shortly before the next thing that is known to come: a fault, a GC pause that must be played
 * (pauses.h), a change of rate, a rare record (rare_draws.h), a duty of the loop or the end of the run. What
 * cannot be foreseen interrupts.
 *
 * These things must hold:
 *
 * - A skip records what it assumes (model/assumption.h), and every settle asserts it (assumptions.c). To let
 *   skips go on through something new, account for it in the settle, then relax its assumption, and then take
 *   out its interrupt.
 * - Positions never go back during a skip, and each skipped record is reported once.
 * - No skip rests on fewer than LEAST_SAMPLE played records, and no rare draw is in a sample.
 * - A consumer is played throughout unless both its loop and its client's driver have opted in. */
#pragma once

#include "model/attempts.h"
#include "model/client/client.h"
#include "model/fast_forward/assumptions.h"
#include "model/fast_forward/pauses.h"
#include "model/fast_forward/samples.h"

typedef bool (*RangeTest)(void *context, BatchRange range);

/* Where a loop that commits only now and then stands between two commits. */
typedef struct CommitPhase {
    Micros last_commit;
    int64_t records_since;
} CommitPhase;

/* A loop opts in by offering this, and so promises that until its next duty it does nothing but poll, process
 * and commit as its LoopShape says. Each function takes the loop's state, and is NULL where the loop has no
 * such thing. */
typedef struct LoopFastForward {
    /* These are about the records that earlier polls have returned and that are unfinished when the loop
     * polls again. The first says when the oldest of them arrived, or NEVER if there is none. */
    Micros (*oldest_arrival)(const void *loop);
    bool (*holds_any)(const void *loop, RangeTest test, void *context);
    /* A skip begins. Reports them as RECORDS_SKIPPED, and lets go of them. */
    void (*skip_held)(void *loop);

    /* Skips and sums end before this time. It may be NEVER, or in the past. */
    Micros (*next_duty)(const void *loop);
    /* A loop whose commits are some records or some time apart has both of these. */
    CommitPhase (*commit_phase)(const void *loop);
    /* A skip has ended, and every record below the client's positions is finished. */
    void (*skip_ended)(void *loop, CommitPhase phase);
    /* A skip has ended whose commits a rebalance has all turned away. */
    void (*skip_was_refused)(void *loop);
} LoopFastForward;

/* For a loop that finishes each batch before it polls again. */
extern const LoopFastForward LOOP_HOLDS_NOTHING;

/* How things stand for a consumer thread in its process. */
typedef struct ThreadConditions {
    double slow_factor;
    bool is_stalled; /* its next record will take longer */
    bool is_failing; /* every attempt at a record fails */
    bool is_stopping;
    Micros next_fault;  /* that is known to come, or NEVER; in the past while a run of faults lasts */
    const GcSeries *gc; /* one for each kind of pause */
} ThreadConditions;

/* The consumer thread that is fast-forwarded. Everything here outlives its FastForward. */
typedef struct ForwardedThread {
    World *world;
    const Cluster *cluster;
    Attempts *attempts;
    PollSamples *samples;
    const ConsumerSpec *spec;
    int consumer;
    int group;
    const Link *link;
    Client *client;
    const void *app;
    ThreadConditions (*conditions)(const void *app);
    void *loop;
    LoopShape shape;
    const LoopFastForward *held; /* NULL if the loop has not opted in */
} ForwardedThread;

typedef enum PollMode { POLLS_PLAYED, POLLS_SAMPLED, POLLS_SKIPPED } PollMode;

/* The skip that is under way. */
typedef struct Skip {
    Assumptions assumed;
    int64_t *reported;    /* for each of the client's partitions, up to which offset */
    Micros wait;          /* after which a record counts as processed */
    Micros resume_wait;   /* of the oldest record, if the skip comes to its planned end */
    Micros rare_batch_at; /* when the skip meets one; NEVER if it does not */
    CommitPhase phase;    /* at its beginning */
    Micros began;
} Skip;

/* How far out the longest draws lie. A sum would hide them. */
typedef struct LongestDraws {
    Micros work;        /* in the whole run, as a rule; 0 unless the distribution has a long tail */
    Micros batch_cost;  /* in the whole run, as a rule; 0 unless the distribution has a long tail */
    Micros summed_work; /* once the very longest draws are taken out of a sum */
} LongestDraws;

/* One consumer thread's fast-forward. Only this folder reads or changes its fields. */
typedef struct FastForward {
    PollMode mode;
    bool is_on;
    bool is_undisturbed;    /* since its last skip or window, nothing is known to have held its records up */
    bool wants_empty_polls; /* the loop's wish for the poll that it is in */
    int sample;             /* the number of the one that it adds to or skips on, or last considered */
    int batches_to_rare;    /* counts down to a rare batch that a skip has met; otherwise 0 */
    Micros next_check;
    ForwardedThread thread;
    Micros usual_wait;        /* a record that has waited longer shows that the consumer is not steady */
    Micros last_wait;         /* of its oldest record at the last check; NEVER after an interrupt */
    Micros drained_by;        /* what is left of its last backlog is surely gone by then */
    Micros lead_in;           /* polls are played for this long before whatever ends a skip */
    Micros commit_queue_ends; /* when its asynchronous commits are written, less their way there */
    int64_t window_records;
    Micros foreseen_until;   /* its sample has been told of its records up to then */
    int64_t commits_counted; /* of the client's unawaited ones, by its window */
    double rare_share;       /* the top share of batch costs from which the rare batch is drawn */
    LongestDraws longest;
    RandomStream chances;
    Timer end;       /* of the window or the skip */
    Timer next_bulk; /* of a skip whose commits are queued (commit_flow.h) */
    Skip skip;
    PauseWatch pauses;
    Timer next_episode; /* decides on it, during a window or a skip */
} FastForward;

void fast_forward_init(FastForward *forward, const ForwardedThread *thread, RandomKey key);
void fast_forward_clear(FastForward *forward);

/* Takes the place of client_poll. It may begin a skip, through which that one poll then lasts. */
void fast_forward_poll(FastForward *forward, Micros timeout, bool return_when_empty);

/* Reports the records that a skip has passed by now. Outside a skip it does nothing. */
void fast_forward_settle(FastForward *forward);

/* Settles and ends any skip or window. The consumer is then played until it is seen to be steady again. */
void fast_forward_interrupt(FastForward *forward, Assumption ended);

/* The process has just been frozen. That interrupts, unless the pause is brief and was foreseen. */
void fast_forward_note_pause(FastForward *forward);

/* Whether a skip is under way that the pause which has just frozen the process will not interrupt. */
bool fast_forward_skips_through_pause(const FastForward *forward);

/* Ends a skip or a window in time for the thread's next fault, which has just become known. */
void fast_forward_heed_next_fault(FastForward *forward);

/* Passes records to the trace, with their group, their consumer and the sample that they belong to. */
void fast_forward_report(FastForward *forward, TraceRecords *records);

/* The loop has finished a batch, which kept it away from poll for `length`. */
void fast_forward_note_batch(FastForward *forward, const Batch *batch, Micros length);

static inline bool fast_forward_is_skipping(const FastForward *forward)
{
    return forward->mode == POLLS_SKIPPED;
}

/* Whether the thread takes any short cuts. */
static inline bool fast_forward_is_on(const FastForward *forward)
{
    return forward->is_on;
}
