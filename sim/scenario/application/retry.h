/* Reads how often a consumer's records fail, and what it then does. */
#pragma once

#include "scenario/json/node.h"

/* The spec has its framework, which decides the defaults. */
void read_retry(const Node *entry, ConsumerSpec *spec);

/* Reads a whole number, or the one word of the key's row, for which it returns INT64_MAX. */
int64_t read_count_or_endless(const Node *node);
