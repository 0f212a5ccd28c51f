/* How a consumer process behaves. */
#pragma once

#include "kafka/family.h"
#include "kafka/partitions.h"
#include "records/work.h"

typedef struct Loop Loop; /* model/app/loop.h */

typedef enum CommitMode { COMMIT_AUTO, COMMIT_SYNC, COMMIT_ASYNC, COMMIT_RECORD } CommitMode;

typedef struct GcSpec {
    Distribution every; /* running time from the end of one pause to the start of the next */
    Distribution pause;
} GcSpec;

/* A consumer entry as it is written, or with an event's `set` merged over it. */
typedef struct ConsumerSpec {
    Release release;
    ClientBehaviour behaviour;
    ClientSettings settings; /* its texts still hold {name} and {pod} */
    const Loop *loop;
    TopicSet topics;
    CommitMode commit;
    bool rebalance_callback; /* without one, the client does not wait for a poll to move partitions */
    bool leaves_on_close;    /* if it does not, its place is held until its session ends */
    WorkModel work;
    Distribution batch_cost;
    Distribution on_assigned;
    Distribution on_revoked;
    int gc_count;
    GcSpec *gc;
    int workers; /* with none, the polling thread does the work */
    int64_t worker_queue;
    Micros restart_after; /* from a fatal client error to the next start; NEVER if it stays down */
} ConsumerSpec;

/* The first loop of the one list that takes this consumer. There always is one. The model defines this. */
const Loop *loop_for(const ConsumerSpec *spec);
