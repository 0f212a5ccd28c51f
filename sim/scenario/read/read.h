/* The parts of the scenario reader that depend on Kafka's releases. */
#pragma once

#include "scenario/read/distribution.h"
#include "scenario/read/targets.h"
#include "scenario/read/topics.h"

/* Fills ClientSettings or BrokerSettings with the release's defaults and then with `config`. */
void read_config(const Node *config, SettingSide side, Release release, void *values);

/* The scenario owns the result. The topics must have been read. */
const ConsumerSpec *read_consumer_spec(const Node *node);

/* Reads the cluster, and checks that it can serve every consumer. The events must have been read. */
void read_cluster(const Node *node);
