/* What a skip of polls rests on (model/fast_forward/fast_forward.h). Whoever ends one of these for a
 * consumer interrupts it just before the change, and names the assumption. Every settle asserts them all,
 * that of an interrupt too, so a forgotten interrupt ends the run. */
#pragma once

typedef enum Assumption {
    ASSUMED_NOTHING,      /* for a settle that comes with no change */
    ASSUMED_RUNNING,      /* the process neither stops nor dies */
    ASSUMED_SPEED,        /* records take as long as they did: no stall, and the same slowness */
    ASSUMED_SUCCESS,      /* no record fails, and the loop waits out no back-off */
    ASSUMED_TRAFFIC,      /* the rate holds and nothing rare comes; the skip's own timer sees to that */
    ASSUMED_ASSIGNMENT,   /* the client holds the same partitions */
    ASSUMED_IN_POLL,      /* the application waits in poll, and runs no callback */
    ASSUMED_STABLE_GROUP, /* the coordinator would accept each commit that is skipped */

    /* For these the interrupt may also come just after the change, at the same instant. A member's id and
     * generation are the exception, since the settle commits with them. */
    ASSUMED_NO_PAUSE,    /* the process is frozen only by brief pauses that were foreseen */
    ASSUMED_LINK,        /* the network is neither cut nor slowed */
    ASSUMED_LEADERS,     /* no broker has crashed, and every partition has the same leader */
    ASSUMED_COORDINATOR, /* the client keeps its connection to the coordinator */
    ASSUMED_MEMBERSHIP,  /* its driver has no rebalance to attend to, and it keeps its id and a generation */
} Assumption;
