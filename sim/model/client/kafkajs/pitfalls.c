#include "model/client/kafkajs/pitfalls.h"

const ClientPitfalls KAFKAJS_PITFALLS = {
    .habits = {[HABIT_DELAYS_REJOIN] = {"maxWaitTimeInMs",
                                        "KafkaJS heartbeats and rejoins only when a fetch has returned, so "
                                        "quiet partitions hold every rebalance up.",
                                        {{{"maxWaitTimeInMs", "1000"}}, NULL}}},
    .silent_work = "KafkaJS has no timer for heartbeats: it sends none during a call of the handler, unless "
                   "that calls heartbeat() itself.",
    .handlers_key = "partitionsConsumedConcurrently",
};
