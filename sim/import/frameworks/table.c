/* The list of frameworks. A row with a narrow sign stands before one with a wide sign. */
#include "import/frameworks/framework.h"

extern const Framework CONNECT_SINK;
extern const Framework CONNECT_WORKER;
extern const Framework LOGSTASH;
extern const Framework VECTOR;
extern const Framework ALPAKKA;
extern const Framework CONFLUENT_DOTNET;
extern const Framework STREAMS;
extern const Framework STREAMS_IN_SPRING;
extern const Framework STREAMS_IN_QUARKUS;
extern const Framework CLOUD_STREAM;
extern const Framework SMALLRYE;
extern const Framework MICRONAUT;
extern const Framework OWN_PREFIX;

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
