/* Reads a consumer's "processing": one time for every record, or a time for each topic. */
#pragma once

#include "scenario/json/node.h"

/* The key that stands for every topic that is not named. */
#define OTHER_TOPICS "*"

/* Whether the value is written topic by topic, as an object without a "distribution". */
bool processing_is_by_topic(const cJSON *processing);

/* The spec's topics and slow records must have been read. */
void read_processing(const Node *node, ConsumerSpec *spec);
