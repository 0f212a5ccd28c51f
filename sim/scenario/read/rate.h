/* Reads a topic's "rate", which is a number or a curve. */
#pragma once

#include "scenario/json/node.h"

/* `points_left` is what remains of the limit that all curves share. */
void read_rate(const Node *node, Traffic *traffic, int *points_left);
