/* Fixes that change how a consumer retries. Each adds nothing where its framework could not do that. */
#pragma once

#include "study/check/proposals.h"

/* Whether one of the user's imported files sets the retries, so that a change needs no new code. */
bool subject_has_retries_in_file(const Subject *subject);

/* The consumer then waits with its partitions paused, and polls on. */
void propose_pause_in_backoff(Proposals *fixes, int rank, const Subject *subject);

/* A failing record then keeps the thread from poll for about that long at most. Where polls come between the
 * attempts, it gets more of them, so that it is given up no sooner. */
void propose_shorter_sleep(Proposals *fixes, int rank, const Subject *subject, Micros longest);

/* A record is then retried for longer than that, with polls in between if it can be. */
void propose_longer_retries(Proposals *fixes, int rank, const Subject *subject, Micros outage);
