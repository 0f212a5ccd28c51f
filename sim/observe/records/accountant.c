#include "observe/records/accountant.h"

#include "engine/assertion.h"
#include "observe/records/blockages.h"
#include "observe/records/busy.h"
#include "observe/records/ledger.h"
#include "observe/records/loads.h"
#include "observe/records/shown_series.h"
#include "observe/records/time_series.h"

#include <string.h>

/* A point of the series looks at every group partition, so a run with many of them gets fewer points. */
enum { MOST_SERIES_STEPS = 240, FEWEST_SERIES_STEPS = 12, SERIES_LOOKUPS = 72000 };

struct Accountant {
    const Scenario *scenario;
    Books books;
    SpellWatch *spells;
    LateCount *late; /* NULL without a deadline */
    BusyWatch *busy;
    Ledger ledger;
    Lag lag;
    BlockageWatch blockages;
    TimeSeries series;
    ShownSeries *shown; /* NULL without a timeline */
};

static Books open_books(const Observer *observer, Arrivals *logs)
{
    RunResult *result = observer->result;
    const Lineup *lineup = result->lineup;
    const size_t count = (size_t)lineup->group_partition_count;
    const Books books = {.lineup = lineup,
                         .observer = observer,
                         .result = result,
                         .metrics = result->metrics,
                         .accounts = &result->accounts,
                         .logs = g_new(Arrivals *, count),
                         .committed = g_new0(int64_t, count),
                         .done = g_new0(OffsetSet, count),
                         .first_owed = g_new0(int64_t, count)};
    for (int group = 0; group < lineup->group_count; group++) {
        const TopicSet *topics = &lineup->groups[group].topics;
        for (int i = 0; i < topics->count; i++) {
            const LineupTopic *topic = &lineup->topics[topics->topics[i]];
            for (int id = topic->first_partition; id < topic->first_partition + topic->most_partitions; id++)
                books.logs[lineup_group_partition(lineup, group, id)] = &logs[id];
        }
    }
    return books;
}

static void close_books(Books *books)
{
    for (int number = 0; number < books->lineup->group_partition_count; number++)
        offset_set_clear(&books->done[number]);
    g_free(books->logs);
    g_free(books->committed);
    g_free(books->done);
    g_free(books->first_owed);
}

Accountant *accountant_new(const Observer *observer, const Scenario *scenario, Arrivals *logs)
{
    Accountant *accountant = g_new(Accountant, 1);
    Books *books = &accountant->books;
    accountant->scenario = scenario;
    accountant->shown = NULL;
    *books = open_books(observer, logs);
    accountant->spells = spells_new(books, usual_waits_new(scenario));
    accountant->late = late_new(books, scenario);
    accountant->busy = busy_new(books);
    lag_init(&accountant->lag, books);
    ledger_init(&accountant->ledger, books, accountant->spells, accountant->lag.swings, accountant->late);
    blockages_init(&accountant->blockages, books);
    time_series_init(&accountant->series, books, &accountant->lag);
    return accountant;
}

bool accountant_event(Accountant *accountant, const TraceEvent *event)
{
    RunResult *result = accountant->books.result;
    result->fingerprint = trace_fingerprint_event(result->fingerprint, event);
    if (accountant->shown != NULL)
        shown_series_event(accountant->shown, event);
    if (event->kind == TRACE_ATTEMPT_FAILED)
        blockages_note_failure(&accountant->blockages, event);
    if (trace_is_about_offsets(event)) {
        lag_event(&accountant->lag, event);
    } else {
        time_series_note_counts(&accountant->series, event->at);
        spells_event(accountant->spells, event);
        busy_event(accountant->busy, event);
        if (accountant->late != NULL)
            late_event(accountant->late, event);
    }
    return accountant->lag.wants_sample;
}

/* The repeats of a partition that has two owners are no cost of the latest episode: they go on after it. */
static double charge_repeats(const Books *books, int group, int group_partition, double repeats)
{
    Episode *episode = episodes_latest(&books->observer->episodes, group);
    books->metrics[METRIC_DUPLICATES] += repeats;
    if (shares_is_doubled(&books->observer->shares, group, group_partition)) {
        books->metrics[METRIC_DOUBLE_OWNER_DUPLICATES] += repeats;
        return 0;
    }
    if (episode != NULL)
        episode->repeats += repeats;
    return repeats;
}

double accountant_records(Accountant *accountant, const TraceRecords *records)
{
    const Books *books = &accountant->books;
    RunResult *result = books->result;
    const int group_partition = lineup_group_partition(books->lineup, records->group, records->partition);
    result->fingerprint = trace_fingerprint_records(result->fingerprint, records);
    lag_note_records(&accountant->lag, records);
    busy_note_records(accountant->busy, records, group_partition);
    if (accountant->shown != NULL)
        shown_series_records(accountant->shown, records, group_partition);
    const int64_t repeats = ledger_add(&accountant->ledger, records, group_partition);
    EntryResult *entry = &result->entries[books->lineup->consumers[records->consumer].entry];
    entry->fullest_batch = MAX(entry->fullest_batch, records->batch_records);
    return repeats > 0 ? charge_repeats(books, records->group, group_partition, (double)repeats) : 0;
}

int accountant_series_steps(const Accountant *accountant)
{
    return CLAMP(SERIES_LOOKUPS / accountant->books.lineup->group_partition_count, FEWEST_SERIES_STEPS,
                 MOST_SERIES_STEPS);
}

void accountant_show_series(Accountant *accountant, const GArray *times, bool are_runs_own)
{
    accountant->shown = shown_series_new(&accountant->books, times, are_runs_own);
}

SeriesPoint accountant_sample(Accountant *accountant, Micros now, bool for_series)
{
    SeriesPoint point = {.at = now, .processed = accountant->ledger.processed};
    const int64_t just_committed = accountant->lag.just_committed;
    lag_sample(&accountant->lag, &point);
    point.unprocessed = point.produced - accountant->ledger.distinct;
    count_range_include(&accountant->books.step.unprocessed, point.unprocessed);
    if (accountant->shown != NULL)
        shown_series_note_sample(accountant->shown, &point, point.lag + just_committed);
    if (for_series)
        time_series_add_point(&accountant->series, point);
    return point;
}

Milestone accountant_milestone(const Accountant *accountant, Micros now)
{
    const Books *books = &accountant->books;
    const Ownership *ownership = &books->observer->ownership;
    Milestone milestone = {.at = now, .pods = books->observer->operations.pod_count};
    milestone.is_calm = ownership->unowned == 0 && ownership->overlapping == 0 &&
                        spells_are_over(accountant->spells, &milestone.outages, &milestone.delays);
    for (int group = 0; group < books->lineup->group_count; group++) {
        milestone.is_calm &= !books->observer->episodes.groups[group].rebalancing;
        milestone.running += ownership->groups[group].running;
    }
    for (int number = 0; milestone.is_calm && number < books->lineup->group_partition_count; number++)
        milestone.loads += random_uniform(0, (uint64_t)ownership->group_partitions[number].active_sum) *
                           arrivals_rate(books->logs[number], now);
    memcpy(milestone.metrics, books->metrics, sizeof milestone.metrics);
    return milestone;
}

void accountant_end_warmup(Accountant *accountant)
{
    RUN_ASSERT(accountant->books.observer->is_warming_up);
    RunResult *result = accountant->books.result;
    accountant->books.counted_from = result->lineup->warmup;
    ledger_end_warmup(&accountant->ledger);
    busy_end_warmup(accountant->busy);
    result->accounts.warmup_duplicates = (int64_t)result->metrics[METRIC_DUPLICATES];
    result->accounts.processed_after_warmup = 0;
    for (int entry = 0; entry < result->lineup->entry_count; entry++)
        result->entries[entry].fullest_batch = 0;
}

/* In steady running a record is committed, at the latest, an interval after the batch that holds it. A longer
 * stall in a sample is that of a fault between two of its windows. */
static void enter_skipped_stall(const Accountant *accountant)
{
    const Accounts *accounts = accountant->books.accounts;
    const Micros most = accounts->auto_commit_interval + 2 * accounts->unplayed_latency;
    run_result_raise(accountant->books.result, METRIC_COMMIT_STALL_MAX_S,
                     fmin(accountant->ledger.skipped_stall_s, micros_to_seconds(most)));
}

void accountant_finish(Accountant *accountant)
{
    Books *books = &accountant->books;
    g_clear_pointer(&accountant->shown, shown_series_finish);
    blockages_finish(&accountant->blockages, accountant->scenario);
    ledger_finish(&accountant->ledger);
    lag_finish(&accountant->lag);
    for (Metric metric = METRIC_LATE; metric <= METRIC_LATE_SHARE_MAX; metric++)
        books->metrics[metric] = (double)NAN;
    g_clear_pointer(&accountant->late, late_finish);
    busy_finish(accountant->busy);
    spells_finish(accountant->spells);
    time_series_finish(&accountant->series);
    loads_enter(accountant->scenario, &books->observer->ownership, books->result);
    enter_skipped_stall(accountant);
    books->accounts->known = true;
    close_books(books);
    g_free(accountant);
}
