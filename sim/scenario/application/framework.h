/* Reads the framework of a consumer entry, with its settings and the defaults that it gives the client. */
#pragma once

#include "scenario/json/node.h"

/* Sets the spec's framework and its client's release, since each may decide the other. */
void read_framework_and_client(const Node *entry, ConsumerSpec *spec);

/* Reads the framework's own settings, and changes those of the client as the framework does. The client's
 * settings have been read. It also decides the commit mode, and does nothing without a framework. */
void read_framework_settings(const Node *entry, ConsumerSpec *spec);

/* Refuses the keys that belong to another framework, or that the entry's own does not go with. */
void check_framework_keys(const Node *entry, const ConsumerSpec *spec);
