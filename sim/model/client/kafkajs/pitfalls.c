#include "model/client/kafkajs/pitfalls.h"

const ClientPitfalls KAFKAJS_PITFALLS = {
    .habits =
        {
            [HABIT_DELAYS_REJOIN] = {"maxWaitTimeInMs",
                                     "KafkaJS heartbeats and rejoins only when a fetch has returned, so "
                                     "quiet partitions hold every rebalance up.",
                                     {{{"maxWaitTimeInMs", "1000"}}, NULL}},
            [HABIT_RESTARTS] =
                {"retry.retries",
                 "KafkaJS retries a coordinator that is gone, and does not seek the new one. It then crashes "
                 "with KafkaJSNumberOfRetriesExceeded, and comes back as a new member, which waits until the "
                 "session of the old one has ended.",
                 {.remark = "listen for the CRASH event, and exit if its `restart` is false; a shorter "
                            "sessionTimeout shortens the stall, if no record takes that long"}},
        },
    .silent_work = "KafkaJS has no timer for heartbeats: it sends none during a call of the handler, unless "
                   "that calls heartbeat() itself.",
    .handlers_key = "partitionsConsumedConcurrently",
};
