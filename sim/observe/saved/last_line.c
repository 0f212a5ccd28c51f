#include "observe/saved/last_line.h"

#include "engine/failure.h"

#include <math.h>

G_STATIC_ASSERT(offsetof(Mishap, incident.known) == 0 && offsetof(Spell, known) == 0 &&
                offsetof(Overload, known) == 0 && offsetof(HotPartition, known) == 0 &&
                offsetof(EarlyCommits, known) == 0 && offsetof(DependencyOverload, known) == 0 &&
                offsetof(Blockage, known) == 0);

static const SavedField MISHAP_FIELDS[] = {
    {"event", SAVED_KIND, .offset = offsetof(Mishap, incident.kind), SAVED_REQUIRED},
    {"at_s", SAVED_TIME, .offset = offsetof(Mishap, incident.at), SAVED_REQUIRED},
    {"length_s", SAVED_TIME, .offset = offsetof(Mishap, incident.length), SAVED_SPARSE, NEVER},
    {"cause", SAVED_CAUSE, .offset = offsetof(Mishap, incident.cause)},
    {"error", SAVED_ERROR, .offset = offsetof(Mishap, incident.error)},
    {"client", SAVED_CLIENT, .offset = offsetof(Mishap, incident.client)},
    {"records", SAVED_COUNT, .offset = offsetof(Mishap, incident.records)},
    {"factor", SAVED_REAL, .offset = offsetof(Mishap, incident.factor)},
    {"framework", SAVED_FRAMEWORK, .offset = offsetof(Mishap, incident.framework)},
    {"backoffs", SAVED_INT, .offset = offsetof(Mishap, incident.backoffs)},
    {"waited_s", SAVED_TIME, .offset = offsetof(Mishap, incident.waited)},
    {"dependency_number", SAVED_INT, .offset = offsetof(Mishap, incident.dependency)},
    {"delayed_share", SAVED_REAL, .offset = offsetof(Mishap, incident.delayed_share)},
    {"group", SAVED_GROUP, .offset = offsetof(Mishap, group), SAVED_SPARSE, TRACE_NOBODY},
    {"consumer", SAVED_CONSUMER, .offset = offsetof(Mishap, consumer), SAVED_SPARSE, TRACE_NOBODY},
    {"consumers", SAVED_INT, .offset = offsetof(Mishap, consumers), SAVED_REQUIRED},
    {"broker", SAVED_INT, .offset = offsetof(Mishap, broker)},
    {0},
};

static const SavedField SPELL_FIELDS[] = {
    {"from_s", SAVED_TIME, .offset = offsetof(Spell, from), SAVED_REQUIRED},
    {"until_s", SAVED_TIME, .offset = offsetof(Spell, until), SAVED_REQUIRED},
    {"worst_s", SAVED_TIME, .offset = offsetof(Spell, worst), SAVED_REQUIRED},
    {"partitions", SAVED_INT, .offset = offsetof(Spell, group_partitions)},
    {"after", SAVED_PART, .offset = offsetof(Spell, cause), .parts = MISHAP_FIELDS},
    {"backlog", SAVED_REAL, .offset = offsetof(Spell, backlog)},
    {"rate_before", SAVED_REAL, .offset = offsetof(Spell, rate_before)},
    {"peak_rate", SAVED_REAL, .offset = offsetof(Spell, peak_rate)},
    {0},
};

static const SavedField OVERLOAD_FIELDS[] = {
    {"consumer", SAVED_CONSUMER, .offset = offsetof(Overload, consumer), SAVED_REQUIRED},
    {"load", SAVED_REAL, .offset = offsetof(Overload, load), SAVED_REQUIRED},
    {0},
};

static const SavedField HOT_PARTITION_FIELDS[] = {
    {"partition", SAVED_PARTITION, .offset = offsetof(HotPartition, partition), SAVED_REQUIRED},
    {"load", SAVED_REAL, .offset = offsetof(HotPartition, load), SAVED_REQUIRED},
    {0},
};

static const SavedField DEPENDENCY_OVERLOAD_FIELDS[] = {
    {"dependency", SAVED_DEPENDENCY, .offset = offsetof(DependencyOverload, dependency), SAVED_REQUIRED},
    {"load", SAVED_REAL, .offset = offsetof(DependencyOverload, load), SAVED_REQUIRED},
    {0},
};

static const SavedField BLOCKAGE_FIELDS[] = {
    {"partition", SAVED_PARTITION, .offset = offsetof(Blockage, partition), SAVED_REQUIRED},
    {"offset", SAVED_COUNT, .offset = offsetof(Blockage, offset), SAVED_REQUIRED},
    {"records", SAVED_COUNT, .offset = offsetof(Blockage, records), SAVED_REQUIRED},
    {"since_s", SAVED_TIME, .offset = offsetof(Blockage, since), SAVED_REQUIRED},
    {"attempts", SAVED_COUNT, .offset = offsetof(Blockage, attempts), SAVED_REQUIRED},
    {"was_counted_afresh", SAVED_FLAG, .offset = offsetof(Blockage, was_counted_afresh)},
    {"is_endless", SAVED_FLAG, .offset = offsetof(Blockage, is_endless)},
    {"stops", SAVED_FLAG, .offset = offsetof(Blockage, stops)},
    {"partitions", SAVED_INT, .offset = offsetof(Blockage, group_partitions)},
    {"cause", SAVED_CAUSE, .offset = offsetof(Blockage, cause)},
    {0},
};

static const SavedField EARLY_COMMIT_FIELDS[] = {
    {"in_background", SAVED_FLAG, .offset = offsetof(EarlyCommits, in_background)},
    {"client", SAVED_CLIENT, .offset = offsetof(EarlyCommits, client), SAVED_REQUIRED},
    {0},
};

static const SavedField ACCOUNT_FIELDS[] = {
    {"seed", SAVED_COUNT, .offset = offsetof(RunResult, seed), SAVED_REQUIRED},
    {"exact", SAVED_FLAG, .offset = offsetof(RunResult, exact), SAVED_REQUIRED},
    {"processed_after_warmup", SAVED_COUNT, .offset = offsetof(RunResult, accounts.processed_after_warmup)},
    {"unprocessed_of_warmup", SAVED_COUNT, .offset = offsetof(RunResult, accounts.unprocessed_of_warmup)},
    {"warmup_duplicates", SAVED_COUNT, .offset = offsetof(RunResult, accounts.warmup_duplicates)},
    {"passed_over", SAVED_COUNT, .offset = offsetof(RunResult, accounts.passed_over)},
    {"passed_over_at_start", SAVED_COUNT, .offset = offsetof(RunResult, accounts.passed_over_at_start)},
    {"fast_forwarded_records", SAVED_COUNT, .offset = offsetof(RunResult, accounts.skipped_records)},
    {"unplayed_latency_s", SAVED_TIME, .offset = offsetof(RunResult, accounts.unplayed_latency)},
    {"unplayed_drain_s", SAVED_TIME, .offset = offsetof(RunResult, accounts.unplayed_drain)},
    {"unplayed_lag", SAVED_COUNT, .offset = offsetof(RunResult, accounts.unplayed_lag)},
    {"outages", SAVED_INT, .offset = offsetof(RunResult, accounts.outages.count)},
    {"worst_outage", SAVED_PART, .offset = offsetof(RunResult, accounts.outages.worst),
     .parts = SPELL_FIELDS},
    {"delays", SAVED_INT, .offset = offsetof(RunResult, accounts.delays.count)},
    {"worst_delay", SAVED_PART, .offset = offsetof(RunResult, accounts.delays.worst), .parts = SPELL_FIELDS},
    {"last_delay", SAVED_PART, .offset = offsetof(RunResult, accounts.last_delay), .parts = SPELL_FIELDS},
    {"unheld", SAVED_PART, .offset = offsetof(RunResult, accounts.unheld), .parts = SPELL_FIELDS},
    {"wait_in_backlog_s", SAVED_TIME, .offset = offsetof(RunResult, accounts.wait_in_backlog)},
    {"wait_in_blackout_s", SAVED_TIME, .offset = offsetof(RunResult, accounts.wait_in_blackout)},
    {"commit_stall_s", SAVED_TIME, .offset = offsetof(RunResult, accounts.commit_stall)},
    {"backlog_rises", SAVED_FLAG, .offset = offsetof(RunResult, accounts.backlog_rises)},
    {"backlog_falls", SAVED_FLAG, .offset = offsetof(RunResult, accounts.backlog_falls)},
    {"overload", SAVED_PART, .offset = offsetof(RunResult, accounts.overload), .parts = OVERLOAD_FIELDS},
    {"hot_partition", SAVED_PART, .offset = offsetof(RunResult, accounts.hot_partition),
     .parts = HOT_PARTITION_FIELDS},
    {"dependency_overload", SAVED_PART, .offset = offsetof(RunResult, accounts.dependency_overload),
     .parts = DEPENDENCY_OVERLOAD_FIELDS},
    {"blockage", SAVED_PART, .offset = offsetof(RunResult, accounts.blockage), .parts = BLOCKAGE_FIELDS},
    {"usual_wait_s", SAVED_TIME, .offset = offsetof(RunResult, accounts.usual_wait)},
    {"auto_commit_interval_s", SAVED_TIME, .offset = offsetof(RunResult, accounts.auto_commit_interval)},
    {"early_commits", SAVED_PART, .offset = offsetof(RunResult, accounts.early_commits),
     .parts = EARLY_COMMIT_FIELDS},
    {"deadline_s", SAVED_TIME, .offset = offsetof(RunResult, budget.deadline)},
    {"budget_window_s", SAVED_TIME, .offset = offsetof(RunResult, budget.window)},
    {"worst_window_from_s", SAVED_TIME, .offset = offsetof(RunResult, budget.worst.from)},
    {"worst_window_until_s", SAVED_TIME, .offset = offsetof(RunResult, budget.worst.until)},
    {"worst_window_late", SAVED_COUNT, .offset = offsetof(RunResult, budget.worst.late)},
    {"worst_window_records", SAVED_COUNT, .offset = offsetof(RunResult, budget.worst.records)},
    {0},
};

/* Each cause of late records is a key of an object that stands for the array `spent`. */
static void list_cause_fields(SavedField fields[BUDGET_CAUSE_COUNT + 1])
{
    for (BudgetCause cause = 0; cause < BUDGET_CAUSE_COUNT; cause++)
        fields[cause] =
            (SavedField){budget_cause_name(cause), SAVED_COUNT, .offset = cause * sizeof(int64_t)};
    fields[BUDGET_CAUSE_COUNT] = (SavedField){0};
}

static const SavedField GROUP_FIELDS[] = {
    {"total_rate", SAVED_REAL, .offset = offsetof(GroupResult, total_rate)},
    {"busiest_rate", SAVED_REAL, .offset = offsetof(GroupResult, busiest_rate)},
    {"busiest", SAVED_CONSUMER, .offset = offsetof(GroupResult, busiest), SAVED_REQUIRED},
    {0},
};

static const SavedField ENTRY_ACCOUNT_FIELDS[] = {
    {"fullest_batch", SAVED_COUNT, .offset = offsetof(EntryResult, fullest_batch)}, {0}};

static const SavedField EPISODE_FIELDS[] = {{"repeats", SAVED_REAL, .offset = offsetof(Episode, repeats)},
                                            {0}};

/* An array of the result's in which each item has some fields of the accounts. It is saved as a list of
 * objects. */
typedef struct AccountList {
    const char *key;
    const SavedField *fields;
    char *items;
    size_t size;
    int count;
} AccountList;

enum { ACCOUNT_LISTS = 3 };

static void find_lists(const RunResult *result, AccountList lists[ACCOUNT_LISTS])
{
    const Lineup *lineup = result->lineup;
    lists[0] = (AccountList){"groups", GROUP_FIELDS, (char *)result->groups, sizeof(GroupResult),
                             lineup->group_count};
    lists[1] = (AccountList){"entries", ENTRY_ACCOUNT_FIELDS, (char *)result->entries, sizeof(EntryResult),
                             lineup->entry_count};
    lists[2] = (AccountList){"episodes", EPISODE_FIELDS, result->episodes->data, sizeof(Episode),
                             (int)result->episodes->len};
}

static cJSON *metrics_json(const double *values)
{
    cJSON *json = cJSON_CreateObject();
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        if (metric_needs_accounts(metric))
            cJSON_AddNumberToObject(json, metric_name(metric), values[metric]);
    return json;
}

cJSON *saved_accounts_json(const RunResult *result)
{
    g_assert(result->accounts.known);
    const SavedNames names = {.lineup = result->lineup};
    cJSON *json = cJSON_CreateObject();
    saved_fields_write(json, ACCOUNT_FIELDS, result, &names);
    cJSON_AddItemToObject(json, "metrics", metrics_json(result->metrics));
    cJSON_AddItemToObject(json, "judged", metrics_json(result->judged));
    SavedField causes[BUDGET_CAUSE_COUNT + 1];
    list_cause_fields(causes);
    if (result->budget.deadline > 0)
        saved_fields_write(cJSON_AddObjectToObject(json, "budget"), causes, result->budget.spent, NULL);
    AccountList lists[ACCOUNT_LISTS];
    find_lists(result, lists);
    for (const AccountList *list = lists; list < lists + ACCOUNT_LISTS; list++) {
        cJSON *array = cJSON_AddArrayToObject(json, list->key);
        for (int i = 0; i < list->count; i++) {
            cJSON *item = cJSON_CreateObject();
            cJSON_AddItemToArray(array, item);
            saved_fields_write(item, list->fields, list->items + list->size * (size_t)i, &names);
        }
    }
    return json;
}

/* There is no latency where nothing was processed, and no time to drain where the group is still behind. The
 * metrics from `late` on need a deadline, or are newer than the first saved traces. */
static bool read_metrics(const cJSON *json, double *values, GError **error)
{
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        const cJSON *value = saved_member(json, metric_name(metric));
        if (!metric_needs_accounts(metric))
            continue;
        if (value == NULL && (metric_is_latency(metric) || metric == METRIC_DRAIN_S || metric >= METRIC_LATE))
            values[metric] = (double)NAN;
        else if (!saved_number_read(value, SAVED_REAL, &values[metric], error))
            return saved_refuse_in(error, metric_name(metric));
    }
    return true;
}

static bool read_list(const cJSON *array, const AccountList *list, const SavedNames *names, GError **error)
{
    if (!cJSON_IsArray(array) || cJSON_GetArraySize(array) != list->count)
        return refuse(error, "it must list %d, as many as the lines before it give", list->count);
    char *into = list->items;
    for (const cJSON *item = array->child; item != NULL; item = item->next, into += list->size)
        if (!saved_fields_read(item, list->fields, into, names, error))
            return false;
    return true;
}

bool saved_accounts_read(const cJSON *json, const SavedNames *names, RunResult *result, GError **error)
{
    if (!saved_fields_read(json, ACCOUNT_FIELDS, result, names, error))
        return false;
    if (!read_metrics(saved_member(json, "metrics"), result->metrics, error))
        return saved_refuse_in(error, "metrics");
    if (!read_metrics(saved_member(json, "judged"), result->judged, error))
        return saved_refuse_in(error, "judged");
    SavedField causes[BUDGET_CAUSE_COUNT + 1];
    list_cause_fields(causes);
    if (result->budget.deadline > 0 &&
        !saved_fields_read(saved_member(json, "budget"), causes, result->budget.spent, NULL, error))
        return saved_refuse_in(error, "budget");
    AccountList lists[ACCOUNT_LISTS];
    find_lists(result, lists);
    for (const AccountList *list = lists; list < lists + ACCOUNT_LISTS; list++)
        if (!read_list(saved_member(json, list->key), list, names, error))
            return saved_refuse_in(error, list->key);
    result->accounts.known = true;
    return true;
}
