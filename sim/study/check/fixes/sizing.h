/* Proposes the pods and partitions that would take load off the busiest consumer. Here a `share` is the part
 * of its present load that this consumer is to keep. */
#pragma once

#include "study/check/proposals.h"

/* The fewest pods that reach the share on the present partitions; 0 if no number does. */
int pods_for_share(const Subject *subject, double share);

/* False if no number of pods reaches the share. */
bool propose_pods(Proposals *fixes, int rank, const Subject *subject, double share);

/* Grows only the topics that need it, and adds the pods to read them. */
void propose_partitions(Proposals *fixes, int rank, const Subject *subject, double share);
