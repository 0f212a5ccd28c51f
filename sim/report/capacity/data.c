#include "report/capacity/data.h"

#include "report/capacity/wording.h"
#include "report/page/command_line.h"
#include "scenario/override/derive.h"
#include "scenario/scenario_limits.h"

/* A review has 0 for what it did not find. */
static void add_found(cJSON *object, const char *key, double value)
{
    cJSON_AddItemToObject(object, key, value > 0 ? cJSON_CreateNumber(value) : cJSON_CreateNull());
}

static void add_names(cJSON *object, const char *key, ConditionSet set)
{
    cJSON *names = cJSON_AddArrayToObject(object, key);
    for (Condition condition = 0; condition < CONDITION_COUNT; condition++)
        if (is_among(condition, set))
            cJSON_AddItemToArray(names, cJSON_CreateString(condition_name(condition)));
}

static void add_runs(cJSON *object, const Probe *probe)
{
    const Summary *summary = &probe->summary;
    const VerdictCode gravest = summary_gravest(summary);
    cJSON_AddNumberToObject(object, "runs", (double)summary->runs);
    cJSON_AddNumberToObject(object, "passed", (double)summary->passed);
    cJSON_AddNumberToObject(object, "budget_spent", probe_budget_spent(probe));
    cJSON_AddItemToObject(object, "verdict_code",
                          gravest < VERDICT_COUNT ? cJSON_CreateString(verdict_code_name(gravest))
                                                  : cJSON_CreateNull());
    json_add_estimates(object, "metrics", summary->metrics);
}

static void add_conditions(cJSON *json, const CapacityReview *review, const View *view)
{
    cJSON *needs = cJSON_AddObjectToObject(json, "needs");
    cJSON *obstacles = cJSON_AddObjectToObject(json, "obstacles");
    cJSON *conditions = cJSON_AddObjectToObject(json, "conditions");
    for (Condition condition = 0; condition < CONDITION_COUNT; condition++) {
        const PodsNeeded *need = &review->needs[condition];
        const char *name = condition_name(condition);
        if (is_among(condition, review->searched))
            add_found(needs, name, need->pods);
        if (need->chosen != NULL)
            add_runs(cJSON_AddObjectToObject(conditions, name), need->chosen);
        if (!is_among(condition, review->asked & ~review->met))
            continue;
        cJSON *obstacle = cJSON_AddObjectToObject(obstacles, name);
        g_autofree char *reason = obstacle_reason(review, view, condition);
        g_autofree char *cure = obstacle_cure(review, condition);
        cJSON_AddStringToObject(obstacle, "cause", obstacle_name(need->obstacle.kind));
        cJSON_AddStringToObject(obstacle, "reason", reason);
        cJSON_AddStringToObject(obstacle, "cure", cure);
    }
}

static void add_growth(cJSON *json, const CapacityReview *review)
{
    const Undivided *work = &review->work;
    cJSON *limit = cJSON_AddObjectToObject(json, "limit");
    add_found(limit, "factor", review->ceiling / 100.0);
    cJSON_AddStringToObject(limit, "cause", obstacle_name(obstacle_to_growth(work)));
    cJSON_AddStringToObject(limit, "topic", work->topic->name);
    cJSON_AddNumberToObject(limit, "partition_load", work->load);
    cJSON_AddItemToObject(limit, "binding",
                          review->ceiling > 0 && review->ceiling_binding != CONDITION_COUNT
                              ? cJSON_CreateString(condition_name(review->ceiling_binding))
                              : cJSON_CreateNull());
    add_names(limit, "conditions", review->ceiling_conditions);
    cJSON *points = cJSON_AddArrayToObject(json, "growth");
    for (const GrowthPoint *point = review->growth; point < review->growth + review->growth_count; point++) {
        cJSON *item = cJSON_CreateObject();
        cJSON_AddNumberToObject(item, "factor", point->traffic / 100.0);
        add_found(item, "steady", point->steady);
        add_found(item, "count", point->all);
        cJSON_AddItemToArray(points, item);
    }
}

static void add_cost(cJSON *cost, const char *key, const Probe *probe)
{
    if (probe == NULL) {
        cJSON_AddNullToObject(cost, key);
        return;
    }
    cJSON *json = cJSON_AddObjectToObject(cost, key);
    cJSON_AddNumberToObject(json, "pod_hours", probe->summary.metrics[METRIC_CONSUMER_HOURS].mean);
    add_runs(json, probe);
}

double capacity_proven_share(const CapacityReview *review)
{
    g_assert(review->is_confirmed);
    double share = 1;
    for (Condition condition = 0; condition < CONDITION_COUNT; condition++)
        if (is_among(condition, review->met)) {
            const Summary *summary = &review->needs[condition].chosen->summary;
            share = fmin(share, share_at_least(summary->passed, summary->runs));
        }
    return share;
}

void capacity_add_json(cJSON *json, const CapacityReview *review, const View *view)
{
    const SizedService *service = review->service;
    const bool meets_all = review->met == review->asked;
    add_found(json, "count", meets_all ? review->pods : 0);
    add_found(json, "headroom", meets_all ? review->headroom / 100.0 : 0);
    add_names(json, "binding", review->binding);
    cJSON_AddBoolToObject(json, "confirmed", review->is_confirmed);
    add_found(json, "share_at_least", review->is_confirmed ? capacity_proven_share(review) : 0);
    add_found(json, "count_otherwise", meets_all ? 0 : review->pods);
    add_found(json, "headroom_otherwise", meets_all ? 0 : review->headroom / 100.0);

    add_found(json, "total_pods", meets_all ? (double)review->pods * service->entries->len : 0);
    add_found(json, "peak_rate", sized_service_peak_rate(service));
    add_found(json, "budget_period_s", micros_to_seconds(shortest_period(service)));
    add_conditions(json, review, view);
    add_growth(json, review);
    cJSON *cost = cJSON_AddObjectToObject(json, "cost");
    cJSON_AddNumberToObject(cost, "over_s",
                            micros_to_seconds(service->scenario->duration - service->scenario->warmup));
    add_cost(cost, "fixed", review->fixed);
    add_cost(cost, "autoscaler", review->autoscaled);
}

/* The file expects what the review held each run to. */
static bool save_condition(OutDir *out, Table *table, const SizedService *service, Condition condition,
                           const Probe *probe, GError **error)
{
    const uint64_t seed = probe_first_seed(service, probe->rigour);
    g_auto(Staging) staging = staging_new(service, probe->situation, probe->stretch);
    g_autoptr(Variant) variant = staging_variant(&staging, seed);
    if (variant->refusal != NULL)
        return true;
    g_autoptr(Document) document = document_copy(variant->document);
    derive_set(document, in_scenario(), "seed", value_of_number((double)(seed % (LIMIT_SEED + 1))));
    for (int i = 0; i < probe->criteria.target_count && condition != CONDITION_DRAIN; i++)
        derive_expect(document, probe->criteria.targets[i]);
    g_autofree char *name = g_strdup_printf("condition-%s.json", condition_name(condition));
    g_autofree char *text = json_format(document->json);
    g_autofree char *command = command_for_report(
        (RunLine){.file = name, .seed = seed % (LIMIT_SEED + 1), .exact = service->question.exact});
    table_row(table);
    table_cell(table, "%s", condition_label(&service->question, condition).text);
    table_command(table, command);
    return out_dir_write(out, name, text, error);
}

bool capacity_save_conditions(OutDir *out, Page *page, const CapacityReview *review, GError **error)
{
    g_autoptr(Table) table = table_new(1);
    table_cell(table, "condition");
    table_cell(table, "its first run");
    for (Condition condition = 0; condition < CONDITION_COUNT; condition++) {
        const Probe *probe = review->needs[condition].chosen;
        if (probe != NULL && !save_condition(out, table, review->service, condition, probe, error))
            return false;
    }
    page_runs(page, "The runs at the chosen size", table);
    return true;
}
