/* What a skip of polls rests on (model/fast_forward/fast_forward.h). Whoever ends one of these for a consumer
 * interrupts it at that very instant, just before or just after the change, and names the assumption. All the
 * others are asserted then, and all of them at every settle, so a forgotten interrupt ends the run. */
#pragma once

typedef enum Assumption {
    ASSUMED_NOTHING,      /* for a settle or an interrupt at which every assumption still holds */
    ASSUMED_ASSIGNMENT,   /* the client holds the same partitions */
    ASSUMED_MEMBERSHIP,   /* it keeps its id and a generation, and its driver has no rebalance to attend to */
    ASSUMED_IN_POLL,      /* the application waits in poll, and runs no callback */
    ASSUMED_COORDINATOR,  /* the client keeps its connection to the coordinator */
    ASSUMED_STABLE_GROUP, /* the coordinator would accept each commit that is skipped */
    ASSUMED_LEADERS,      /* no broker has crashed, and every partition has the same leader */
    ASSUMED_LINK,         /* the network is neither cut nor slowed */
    ASSUMED_NO_PAUSE,     /* the process is not frozen */
    ASSUMED_SPEED,        /* records take as long as they did: no stall, and the same slowness */
    ASSUMED_RUNNING,      /* the process neither stops nor dies */
    ASSUMED_TRAFFIC,      /* the rate holds, and no rare record comes; the skip's own timer sees to that */
} Assumption;
