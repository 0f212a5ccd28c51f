#include "model/app/held_batch.h"

void held_batch_keep(Batch *held, const App *app, const Batch *batch)
{
    const int64_t limit = app->spec->settings.max_poll_records;
    if (batch == held)
        return;
    g_free(held->ranges);
    *held = (Batch){MIN(batch->records, limit), batch->range_count,
                    g_memdup2(batch->ranges, (size_t)batch->range_count * sizeof(BatchRange))};
    held->ranges[0].offsets.first += batch->records - held->records;
}

void held_batch_clear(Batch *held)
{
    g_free(held->ranges);
    *held = (Batch){0};
}

void held_batch_drop(Batch *held, const PartitionList *partitions)
{
    int kept = 0;
    for (int i = 0; i < held->range_count; i++) {
        const BatchRange range = held->ranges[i];
        if (partition_list_has(partitions, range.partition))
            held->records -= range.offsets.end - range.offsets.first;
        else
            held->ranges[kept++] = range;
    }
    held->range_count = kept;
}

void held_batch_report_pending(const Batch *held, App *app)
{
    for (int i = 0; i < held->range_count; i++)
        app_report(app, &(TraceRecords){.kind = RECORDS_PENDING,
                                        .partition = held->ranges[i].partition,
                                        .range = held->ranges[i].offsets});
}
