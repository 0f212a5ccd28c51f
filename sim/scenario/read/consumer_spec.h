/* Reads how one kind of consumer process behaves. */
#pragma once

#include "scenario/json/node.h"

/* The scenario owns the result. The topics must have been read. */
ConsumerSpec *read_consumer_spec(const Node *node);
