/* Whether a run put the poll interval to the test. A poll returns only the records that are waiting, so a
 * group that keeps up has small batches, and passes with a max.poll.records that would expel it after the
 * first outage. */
#pragma once

#include "scenario/scenario.h"

/* The number of the consumer entry whose full batch would come nearest to its poll limit. It is -1 if no
 * entry's time between polls depends on the size of its batch. */
int batch_fill_entry(const Scenario *scenario);

/* `fullest_batch` is the most records that one batch of that entry held, or NaN if that is unknown. If a
 * fuller batch could be a danger, this returns whole sentences that say that no batch filled and what would
 * test it. Otherwise it returns NULL. */
char *batch_fill_caveat(const Scenario *scenario, double fullest_batch);

/* Returns the sentences that say that no batch filled, or NULL, even where a full batch would be well within
 * the limit. It is for a question that is about batches. */
char *batch_fill_remark(const Scenario *scenario, double fullest_batch);

/* Whether these targets, or a study of this key, make the question one about batches. */
bool batch_fill_matters_to_targets(const Bound *targets, int count);
bool batch_fill_matters_to_key(const char *key_or_assignment);
