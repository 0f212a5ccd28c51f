#include "observe/records/blockages.h"

#include "engine/assertion.h"
#include "observe/records/loads.h"

void blockages_init(BlockageWatch *watch, const Books *books)
{
    *watch = (BlockageWatch){books, g_hash_table_new_full(NULL, NULL, NULL, g_free)};
}

static bool is_done(const Books *books, int group_partition, int64_t offset)
{
    return offset_set_count_missing(&books->done[group_partition], (OffsetRange){offset, offset + 1}) == 0;
}

/* Spring takes a commit that fails for a failure of the record, but that holds no partition up. */
void blockages_note_failure(BlockageWatch *watch, const TraceEvent *event)
{
    RUN_ASSERT(event->kind == TRACE_ATTEMPT_FAILED && event->offset_count == 1);
    const PartitionOffset record = event->offsets[0];
    const int number = lineup_group_partition(watch->books->lineup, event->group, record.partition);
    if (event->cause == CAUSE_COMMIT_FAILED || is_done(watch->books, number, record.offset))
        return;
    Blockage *blockage = g_hash_table_lookup(watch->by_group_partition, GINT_TO_POINTER(number));
    if (blockage == NULL) {
        blockage = g_new0(Blockage, 1);
        g_hash_table_insert(watch->by_group_partition, GINT_TO_POINTER(number), blockage);
    }
    if (!blockage->known || record.offset < blockage->offset ||
        is_done(watch->books, number, blockage->offset))
        *blockage = (Blockage){.known = true,
                               .partition = record.partition,
                               .offset = record.offset,
                               .records = event->records,
                               .since = event->at};
    if (record.offset != blockage->offset)
        return;
    blockage->was_counted_afresh |= event->attempt <= blockage->last_attempt;
    blockage->last_attempt = event->attempt;
    blockage->attempts++;
    blockage->cause = event->cause;
    blockage->consumer = event->consumer;
    blockage->next_attempt_at = event->at + event->length;
}

/* Whether one of the records that failed together fails on every attempt. */
static bool holds_endless_poison(const Scenario *scenario, const Blockage *blockage)
{
    const TopicSpec *topic = scenario_topic_of(scenario, blockage->partition);
    for (int i = 0; i < topic->poison_count; i++) {
        const PoisonRecord *poison = &topic->poison[i];
        if (poison->partition == blockage->partition && poison->fails == INT64_MAX &&
            poison->offset >= blockage->offset && poison->offset < blockage->offset + blockage->records)
            return true;
    }
    return false;
}

/* A failure that may pass must have lasted, and must still be going on: a record that failed once, before its
 * consumer died, is not what its partition waits for. */
static bool still_blocks(const Books *books, int number, const Blockage *blockage)
{
    const Micros end = books->lineup->duration;
    const Micros least = CLAMP(end / 4, LEAST_BACKLOG, LONG_SPELL);
    const bool is_going_on = blockage->next_attempt_at >= end - least;
    if (is_done(books, number, blockage->offset))
        return false;
    if (blockage->is_endless)
        return is_going_on || blockage->offset >= books->committed[number];
    return is_going_on && end - blockage->since >= least;
}

void blockages_finish(BlockageWatch *watch, const Scenario *scenario)
{
    const Books *books = watch->books;
    Blockage *worst = &books->accounts->blockage;
    const int count =
        g_hash_table_size(watch->by_group_partition) > 0 ? books->lineup->group_partition_count : 0;
    int blocked = 0;
    for (int number = 0; number < count; number++) {
        Blockage *blockage = g_hash_table_lookup(watch->by_group_partition, GINT_TO_POINTER(number));
        if (blockage == NULL)
            continue;
        const ConsumerSpec *spec = loads_final_spec(scenario, blockage->consumer);
        blockage->stops = spec->retry.stops && spec->retry.attempts != ATTEMPTS_UNLIMITED;
        blockage->is_endless = (blockage->stops || spec->retry.attempts == ATTEMPTS_UNLIMITED) &&
                               (spec->failure_share >= 1 || holds_endless_poison(scenario, blockage));
        if (!still_blocks(books, number, blockage))
            continue;
        blocked++;
        if (!worst->known || blockage->is_endless > worst->is_endless ||
            (blockage->is_endless == worst->is_endless && blockage->since < worst->since))
            *worst = *blockage;
    }
    worst->group_partitions = blocked;
    g_hash_table_unref(watch->by_group_partition);
}
