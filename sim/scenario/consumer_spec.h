/* How a consumer process behaves. */
#pragma once

#include "kafka/family.h"
#include "kafka/partitions.h"
#include "records/work.h"

typedef enum CommitMode { COMMIT_AUTO, COMMIT_SYNC, COMMIT_ASYNC, COMMIT_RECORD } CommitMode;

typedef struct GcSpec {
    Distribution every; /* running time from the end of one pause to the start of the next */
    Distribution pause;
} GcSpec;

/* A consumer entry, or that with an event's `set` merged over it. */
typedef struct ConsumerSpec {
    Release release;
    ClientBehaviour behaviour;
    ClientSettings settings; /* text still holds {name} and {pod} */
    TopicSet topics;
    CommitMode commit;
    bool rebalance_callback; /* without one, the client does not wait for a poll to move partitions */
    bool leaves_on_close;    /* otherwise its place is held until its session ends */
    WorkModel work;
    Distribution batch_cost;
    Distribution on_assigned;
    Distribution on_revoked;
    int gc_count;
    GcSpec *gc;
    int workers; /* 0: the polling thread does the work */
    int64_t worker_queue;
    Micros restart_after; /* a fatal client error; NEVER: the process stays down */
} ConsumerSpec;
