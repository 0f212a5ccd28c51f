/* Which records were processed, once or again, which wait or are lost, and how late they were.
 *
 * Records are never objects: each group partition has the set of offsets that are done, and a range that
 * overlaps it has that many repeats. A record's latency counts at its first processing alone. */
#pragma once

#include "engine/histogram.h"
#include "observe/records/drains.h"
#include "observe/records/late.h"
#include "observe/records/spells.h"
#include "observe/records/swings.h"

typedef struct PartitionLedger {
    OffsetSet pending;     /* in a running consumer's hands when the run ended */
    int64_t first_counted; /* the records below it arrived in the warm-up */
} PartitionLedger;

typedef struct Ledger {
    Books *books;
    SpellWatch *spells;
    const Swings *swings;
    LateCount *late; /* NULL without a deadline */
    PartitionLedger *group_partitions;
    Histogram latency;
    GPtrArray *samples; /* the latencies of each of fast-forward's samples, by its number; or NULL */
    int64_t processed;  /* from time 0, repeats included */
    int64_t distinct;
    Drains drains;
    double
        skipped_stall_s; /* an estimate of the longest stall of commits in any skip, once it has finished */
} Ledger;

void ledger_init(Ledger *ledger, Books *books, SpellWatch *spells, const Swings *swings, LateCount *late);

/* Returns how many of the records were repeats. */
int64_t ledger_add(Ledger *ledger, const TraceRecords *records, int number);
void ledger_end_warmup(Ledger *ledger);

/* Works out the metrics of records, and tells the spells what still waits. */
void ledger_finish(Ledger *ledger);
