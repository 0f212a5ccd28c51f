/* SmallRye Reactive Messaging, which Quarkus uses. Each incoming channel is a consumer. */
#include "import/frameworks/framework.h"

#define CHANNEL "mp.messaging.incoming.{}."

const Framework SMALLRYE = {
    .name = "SmallRye Reactive Messaging",
    .noun = "channel",
    .sign = "^mp\\.messaging\\.incoming\\.([^.=]+)\\.",
    .levels =
        (const KeyLevel[]){
            {.key = CHANNEL},
            {CHANNEL "topics", .means = "topics"},
            {CHANNEL "topic", .means = "topics"},
            {CHANNEL "concurrency", .means = "threads"},
            {.key = "mp.messaging.connector.smallrye-kafka."},
            {.key = "kafka."},
            {0},
        },
    .defaults =
        (const FrameworkDefault[]){{"enable.auto.commit", .value = "false"}, {"topics", .value = "{}"}, {0}},
    .reads_variables = true,
};
