/* Reads the "config" of a consumer entry or of the cluster. */
#pragma once

#include "scenario/json/node.h"

/* Fills `values` with the release's defaults, and then with `config`. `values` is a ClientSettings for a
 * client's release, and a BrokerSettings for the brokers'. */
void read_settings(const Node *config, Release release, void *values);
