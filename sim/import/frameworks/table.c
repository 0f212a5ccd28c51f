/* The list of frameworks. A row with a narrow sign stands before one with a wide sign. */
#include "import/frameworks/table.h"

const Framework *const FRAMEWORKS[] = {
    &CONNECT_SINK,
    &CONNECT_WORKER,
    &LOGSTASH,
    &VECTOR,
    &ALPAKKA,
    &CONFLUENT_DOTNET,
    &STREAMS,
    &STREAMS_IN_SPRING,
    &STREAMS_IN_QUARKUS,
    &CLOUD_STREAM,
    &SMALLRYE,
    &MICRONAUT,
    &OWN_PREFIX,
    NULL,
};
