#include "report/run/summary.h"

#include "observe/saved/names.h"
#include "report/story/causes.h"
#include "report/story/story.h"

#include <math.h>

static void add_seconds(cJSON *object, const char *key, Micros time)
{
    cJSON_AddNumberToObject(object, key, time < NEVER ? micros_to_seconds(time) : (double)NAN);
}

static void add_consumer(cJSON *object, const char *key, const Lineup *lineup, int consumer)
{
    cJSON_AddItemToObject(object, key,
                          consumer >= 0 ? cJSON_CreateString(lineup->consumers[consumer].name)
                                        : cJSON_CreateNull());
}

static cJSON *rebalance_json(const Lineup *lineup, const Episode *episode)
{
    cJSON *json = cJSON_CreateObject();
    g_autofree char *why = story_cause(lineup, episode);
    add_seconds(json, "at_s", episode->joined_at);
    cJSON_AddNumberToObject(json, "members", episode->members);
    cJSON_AddStringToObject(json, "group", lineup->groups[episode->group].name);
    cJSON_AddNumberToObject(json, "generation", episode->generation);
    add_seconds(json, "began_s", episode->began);
    add_seconds(json, "stable_s", episode->ended);
    cJSON_AddStringToObject(json, "cause", trace_cause_name(episode->cause));
    add_consumer(json, "consumer", lineup, episode->consumer);
    cJSON_AddStringToObject(json, "why", why);
    add_consumer(json, "waited_for", lineup, episode->awaited);
    add_consumer(json, "leader", lineup, episode->leader);
    cJSON_AddStringToObject(json, "assignor", assignor_class_name(episode->assignor));
    cJSON_AddNumberToObject(json, "unowned_partition_s", round(episode->idle_s * SECOND) / SECOND);
    cJSON_AddNumberToObject(json, "repeats", episode->repeats);
    cJSON_AddNumberToObject(json, "partitions_moved", episode->moved);
    cJSON_AddNumberToObject(json, "double_assigned", episode->doubled);
    return json;
}

static int compare_ends(const void *a, const void *b)
{
    const Micros left = (*(const Episode *const *)a)->joined_at;
    const Micros right = (*(const Episode *const *)b)->joined_at;
    return (left > right) - (left < right);
}

static void add_rebalances(cJSON *summary, const RunResult *result)
{
    const Lineup *lineup = result->lineup;
    g_autoptr(GPtrArray) ended = g_ptr_array_new();
    for (guint i = 0; i < result->episodes->len; i++)
        if (episode_is_rebalance(&g_array_index(result->episodes, Episode, i)))
            g_ptr_array_add(ended, &g_array_index(result->episodes, Episode, i));
    g_ptr_array_sort(ended, compare_ends);
    cJSON *list = cJSON_AddArrayToObject(summary, "rebalances");
    for (guint i = 0; i < ended->len; i++)
        cJSON_AddItemToArray(list, rebalance_json(lineup, ended->pdata[i]));
    cJSON_AddNumberToObject(summary, "rebalances_omitted", result->metrics[METRIC_REBALANCES] - ended->len);
}

static void add_operations(cJSON *summary, const RunResult *result)
{
    const Lineup *lineup = result->lineup;
    cJSON *deploys = cJSON_AddArrayToObject(summary, "deploys");
    cJSON *scalings = cJSON_AddArrayToObject(summary, "scalings");
    for (guint i = 0; i < result->operations->len; i++) {
        const Operation *operation = &g_array_index(result->operations, Operation, i);
        if (!operation_counts(operation, lineup->warmup))
            continue;
        cJSON *json = cJSON_CreateObject();
        cJSON_AddItemToArray(operation->is_deploy ? deploys : scalings, json);
        add_seconds(json, "at_s", operation->began);
        cJSON_AddStringToObject(json, "entry", lineup->entries[operation->entry].name);
        cJSON_AddNumberToObject(json, "pods", operation->to);
        if (operation->is_deploy) {
            add_seconds(json, "rolled_out_s", operation->rolled_out);
        } else {
            cJSON_AddNumberToObject(json, "pods_before", operation->from);
            cJSON_AddNumberToObject(json, "lag", operation->lag >= 0 ? (double)operation->lag : (double)NAN);
        }
        add_seconds(json, "settled_s", operation_end(operation));
        cJSON_AddNumberToObject(json, "killed", operation->killed);
        cJSON_AddNumberToObject(json, "rebalances", operation->rebalances);
        add_seconds(json, "rebalance_total_s", operation->rebalancing);
        cJSON_AddNumberToObject(json, "unowned_partition_s", round(operation->idle_s * SECOND) / SECOND);
        cJSON_AddNumberToObject(json, "repeats", operation->repeats);
        cJSON_AddNumberToObject(json, "partitions_moved", operation->moved);
    }
}

/* A pod that has outlived the one it replaced goes by that one's name. */
static void add_final_assignment(cJSON *summary, const RunResult *result)
{
    const Lineup *lineup = result->lineup;
    cJSON *assignment = cJSON_AddObjectToObject(summary, "final_assignment");
    void *const *held = result->final_assignment->pdata;
    for (int consumer = 0; consumer < lineup->consumer_count; consumer++) {
        const int twin = lineup_namesake(lineup, consumer);
        if (held[consumer] != NULL)
            cJSON_AddItemToObject(assignment, lineup->consumers[held[twin] == NULL ? twin : consumer].name,
                                  saved_partitions_json(lineup, held[consumer]));
    }
}

static cJSON *checks_json(const GArray *checks)
{
    cJSON *list = cJSON_CreateArray();
    for (guint i = 0; i < checks->len; i++) {
        const Check *check = &g_array_index(checks, Check, i);
        cJSON *json = cJSON_CreateObject();
        cJSON_AddStringToObject(json, "source", check->source);
        cJSON_AddStringToObject(json, "metric", metric_name(check->bound.metric));
        cJSON_AddNumberToObject(json, "min", check->bound.least);
        cJSON_AddNumberToObject(json, "max", check->bound.greatest);
        cJSON_AddNumberToObject(json, "value", check->value);
        cJSON_AddBoolToObject(json, "holds", check->holds);
        cJSON_AddItemToArray(list, json);
    }
    return list;
}

static cJSON *settings_json(Release release, const void *values)
{
    cJSON *json = cJSON_CreateObject();
    for (const Setting *setting = setting_table_of(release)->rows; setting->name != NULL; setting++) {
        g_autofree char *value = setting_format(setting, values);
        if (setting_exists_in(setting, release) && value != NULL)
            cJSON_AddStringToObject(json, setting->name, value);
    }
    return json;
}

static cJSON *entry_settings_json(const ConsumerSpec *spec)
{
    cJSON *json = settings_json(spec->release, &spec->settings);
    if (spec->framework.kind == FRAMEWORK_NONE)
        return json;
    for (const Setting *setting = framework_facts(spec->framework.kind)->settings->rows;
         setting->name != NULL; setting++) {
        g_autofree char *value = setting_format(setting, &spec->framework);
        cJSON_AddStringToObject(json, setting->name, value);
    }
    return json;
}

static void add_settings(cJSON *summary, const Scenario *scenario)
{
    cJSON *settings = cJSON_AddObjectToObject(summary, "settings");
    cJSON_AddItemToObject(settings, "cluster",
                          settings_json(scenario->cluster.release, &scenario->cluster.settings));
    cJSON *consumers = cJSON_AddObjectToObject(settings, "consumers");
    for (const EntrySpec *entry = scenario->entries; entry < scenario->entries + scenario->entry_count;
         entry++)
        cJSON_AddItemToObject(consumers, entry->name, entry_settings_json(entry->spec));
}

static void add_verdict_codes(cJSON *summary, const Verdict *verdict)
{
    cJSON_AddStringToObject(summary, "verdict_code", verdict_code_name(verdict->code));
    cJSON *codes = cJSON_AddArrayToObject(summary, "verdict_codes");
    for (VerdictCode code = verdict->code; code < VERDICT_COUNT; code = verdict_next(verdict, code))
        cJSON_AddItemToArray(codes, cJSON_CreateString(verdict_code_name(code)));
    cJSON_AddBoolToObject(summary, "keeps_up", verdict_keeps_up(verdict));
}

/* Without a deadline there is no budget, and the key is null as `late` is. */
static void add_budget(cJSON *summary, const RunResult *result)
{
    const Budget *budget = &result->budget;
    if (budget->deadline == 0) {
        cJSON_AddNullToObject(summary, "budget");
        return;
    }
    add_seconds(summary, "deadline_s", budget->deadline);
    BudgetCause ranked[BUDGET_CAUSE_COUNT];
    const int count = budget_rank_causes(budget, ranked);
    cJSON *list = cJSON_AddArrayToObject(summary, "budget");
    for (int i = 0; i < count; i++) {
        cJSON *item = cJSON_CreateObject();
        cJSON_AddItemToArray(list, item);
        cJSON_AddStringToObject(item, "cause", budget_cause_name(ranked[i]));
        cJSON_AddNumberToObject(item, "late", (double)budget->spent[ranked[i]]);
    }
    if (budget->worst.late == 0)
        return;
    cJSON *worst = cJSON_AddObjectToObject(summary, "worst_window");
    add_seconds(worst, "from_s", budget->worst.from);
    add_seconds(worst, "until_s", budget->worst.until);
    cJSON_AddNumberToObject(worst, "late", (double)budget->worst.late);
    cJSON_AddNumberToObject(worst, "records", (double)budget->worst.records);
}

cJSON *summary_json(const Scenario *scenario, const RunResult *result, const GArray *checks)
{
    cJSON *summary = cJSON_CreateObject();
    g_autofree char *verdict = story_headline(result);
    g_autofree char *fingerprint =
        g_strdup_printf("%016" G_GINT64_MODIFIER "x", (guint64)result->fingerprint);
    cJSON_AddNumberToObject(summary, "format", SUMMARY_FORMAT);
    cJSON_AddStringToObject(summary, "name", scenario->name);
    cJSON_AddNumberToObject(summary, "seed", (double)result->seed);
    add_seconds(summary, "duration_s", scenario->duration);
    add_seconds(summary, "warmup_s", scenario->warmup);
    cJSON_AddBoolToObject(summary, "exact", result->exact);
    cJSON_AddStringToObject(summary, "fingerprint", fingerprint);
    cJSON_AddStringToObject(summary, "verdict", verdict);
    add_verdict_codes(summary, &result->verdict);
    cJSON *metrics = cJSON_AddObjectToObject(summary, "metrics");
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        cJSON_AddNumberToObject(metrics, metric_name(metric), result->metrics[metric]);
    cJSON_AddNumberToObject(summary, "fast_forwarded_records", (double)result->accounts.skipped_records);
    add_budget(summary, result);
    add_rebalances(summary, result);
    add_operations(summary, result);
    add_final_assignment(summary, result);
    cJSON_AddItemToObject(summary, "checks", checks_json(checks));
    g_autoptr(GPtrArray) warnings = g_ptr_array_new();
    g_ptr_array_extend(warnings, scenario->warnings, NULL, NULL);
    g_ptr_array_extend(warnings, result->warnings, NULL, NULL);
    json_set(summary, "warnings", json_texts(warnings));
    add_settings(summary, scenario);
    return summary;
}
