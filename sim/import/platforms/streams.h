/* Kafka Streams, of which only the main consumer is imported. */
#pragma once

#include "import/core/origin.h"
#include "import/core/types.h"

/* The assignor that stands in for Streams' own, which is cooperative and keeps tasks where they are too. */
#define STREAMS_STAND_IN_ASSIGNOR "org.apache.kafka.clients.consumer.CooperativeStickyAssignor"

/* States how Streams uses its main consumer, and warns of what is not modelled. */
void streams_take_habits(Import *import, Origin origin);
