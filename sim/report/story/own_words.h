/* Names settings and assignors as the run's library does. A run of several libraries is told in Kafka's
 * names, which a scenario takes for all of them. */
#pragma once

#include "kafka/assignor.h"
#include "trace/lineup.h"

/* Appends `kafkas`, with each NAME and NAME=VALUE in it respelt. It must hold no text of the user's. */
void story_append_spelt(GString *text, const Lineup *lineup, const char *kafkas);

const char *story_assignor(const Lineup *lineup, Assignor assignor);
