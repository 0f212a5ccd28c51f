/* Plays a scenario poll by poll, and keeps its accounts the slow way: with a counter for each record, and
 * none of the observers' interval arithmetic. test_properties.py holds the metrics to what it prints.
 *
 * usage: count-records SCENARIO    (of one group, without a warm-up) */
#include "model/model.h"
#include "run/arrival_maps.h"
#include "scenario/document.h"

#include <stdio.h>

typedef struct RecordCount {
    int times_processed;
    bool is_in_hand; /* at the end */
} RecordCount;

typedef struct Books {
    Arrivals *logs;
    RecordCount **records; /* by partition and offset */
    int64_t *committed;
    Micros worst_latency;
} Books;

static void note_event(void *context, const TraceEvent *event)
{
    Books *books = context;
    if (event->kind == TRACE_COMMITTED || event->kind == TRACE_OFFSET_RESET)
        for (int i = 0; i < event->offset_count; i++)
            books->committed[event->offsets[i].partition] = event->offsets[i].offset;
}

static void note_records(void *context, const TraceRecords *records)
{
    Books *books = context;
    g_assert(records->kind == RECORDS_EACH || records->kind == RECORDS_PENDING);
    for (int64_t offset = records->range.first; offset < records->range.end; offset++) {
        RecordCount *record = &books->records[records->partition][offset];
        if (records->kind == RECORDS_PENDING) {
            record->is_in_hand = true;
        } else if (record->times_processed++ == 0) {
            const Micros arrival = arrivals_time(&books->logs[records->partition], offset);
            books->worst_latency =
                MAX(books->worst_latency, records->ends[offset - records->range.first] - arrival);
        }
    }
}

static Books open_books(const Scenario *scenario)
{
    const size_t partitions = (size_t)scenario->partition_count;
    Books books = {arrival_maps_new(scenario, scenario->seed), g_new(RecordCount *, partitions),
                   g_new0(int64_t, partitions), 0};
    for (int partition = 0; partition < scenario->partition_count; partition++)
        books.records[partition] =
            g_new0(RecordCount, (size_t)arrivals_count(&books.logs[partition], scenario->duration - 1));
    return books;
}

static void print_and_close(Books *books, const Scenario *scenario)
{
    long produced = 0, processed = 0, duplicates = 0, unprocessed = 0, lost = 0, lag = 0;
    for (int partition = 0; partition < scenario->partition_count; partition++) {
        const int64_t end = arrivals_count(&books->logs[partition], scenario->duration - 1);
        for (int64_t offset = 0; offset < end; offset++) {
            const RecordCount *record = &books->records[partition][offset];
            const bool is_committed = offset < books->committed[partition];
            produced++;
            processed += record->times_processed;
            duplicates += MAX(record->times_processed - 1, 0);
            unprocessed += record->times_processed == 0;
            lost += record->times_processed == 0 && is_committed && !record->is_in_hand;
            lag += !is_committed;
        }
        g_free(books->records[partition]);
    }
    printf(
        "{\"produced\": %ld, \"processed\": %ld, \"duplicates\": %ld, \"unprocessed\": %ld, \"lost\": %ld, "
        "\"lag_end\": %ld, \"latency_max_s\": %.6f}\n",
        produced, processed, duplicates, unprocessed, lost, lag, micros_to_seconds(books->worst_latency));
    arrival_maps_free(books->logs, scenario);
    g_free(books->records);
    g_free(books->committed);
}

int main(int argc, char **argv)
{
    g_autofree char *text = NULL;
    gsize length = 0;
    if (argc != 2 || !g_file_get_contents(argv[1], &text, &length, NULL))
        return 2;
    g_autoptr(Document) document = document_parse(argv[1], text, length, NULL);
    g_autoptr(Scenario) scenario = document != NULL ? scenario_read(document, NULL) : NULL;
    if (scenario == NULL || scenario->group_count != 1 || scenario->warmup > 0)
        return 2;
    Books books = open_books(scenario);
    Engine engine;
    engine_init(&engine, scenario->seed);
    Model *model = model_new(&engine, scenario, books.logs,
                             (TraceSink){note_event, note_records, &books, false}, NULL, true);
    engine_run_until(&engine, scenario->duration);
    model_finish(model);
    model_free(model);
    engine_clear(&engine);
    print_and_close(&books, scenario);
    return 0;
}
