/* Finds the record that keeps failing when the run ends, so that its partition waits behind it. */
#pragma once

#include "observe/records/books.h"
#include "scenario/scenario.h"

/* For each group partition in which an attempt has failed, it follows the lowest such record that is not
 * done. */
typedef struct BlockageWatch {
    const Books *books;
    GHashTable *by_group_partition; /* of Blockage */
} BlockageWatch;

void blockages_init(BlockageWatch *watch, const Books *books);

/* Takes a TRACE_ATTEMPT_FAILED. */
void blockages_note_failure(BlockageWatch *watch, const TraceEvent *event);

/* Enters the worst in the accounts. It comes before the ledger's end, which takes records in hand for done.
 */
void blockages_finish(BlockageWatch *watch, const Scenario *scenario);
