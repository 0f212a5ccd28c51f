/* The rows of the table of frameworks. Each is defined in the file of its framework. */
#pragma once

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
