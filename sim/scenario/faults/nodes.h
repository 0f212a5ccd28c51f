/* Reads the events that take machines away: a lost node or zone, a spot node's notice, and a rolling restart
 * of the brokers. Defaults are those of Kubernetes. */
#pragma once

#include "scenario/json/node.h"

/* Reads what is particular to such an event, and does nothing for any other. */
void read_node_event(const Node *node, EventSpec *event);

/* Makes room in the entry for the pods that replace those which this event may take. */
void make_room_for_replacements(const Node *event, EntrySpec *entry);
