/* Reads a whole document into a Scenario.
 *
 * The order of the parts matters. Topics and dependencies come first, since consumers name them. Consumers
 * look ahead at the events, to make room for every pod that a deploy or a scale event can start. Events may
 * add partitions, so partitions are numbered after them. The cluster and the groups come last, as they depend
 * on every consumer that any event may start. The first error sticks, and each later part then reads nothing.
 */
#include "scenario/application/dependencies.h"
#include "scenario/rates/start_time.h"
#include "scenario/read/cluster.h"
#include "scenario/read/consumers.h"
#include "scenario/read/events.h"
#include "scenario/read/groups.h"
#include "scenario/read/marks.h"
#include "scenario/read/topics.h"

#include <math.h>

enum { LIMIT_WINDOWS = 100000 };

static double read_limit(const Node *node, Metric metric, double fallback)
{
    const char *text = node_text(node, NULL);
    double value = fallback;
    GError *error = NULL;
    if (text != NULL)
        metric_parse_value(metric, text, &value, &error);
    node_adopt(node, &error);
    return value;
}

static void read_bound(const Node *node, Bound *bound)
{
    GError *error = NULL;
    if (!metric_parse(node->key, &bound->metric, &error)) {
        node_adopt(node, &error);
    } else if (cJSON_IsNull(node->json)) {
        bound->least = bound->greatest = (double)NAN;
    } else if (!cJSON_IsObject(node->json)) {
        bound->least = bound->greatest = read_limit(node, bound->metric, 0);
    } else if (node_is_object(node, BOUND_FIELDS)) {
        bound->least = read_limit(MEMBER(node, "min"), bound->metric, -HUGE_VAL);
        bound->greatest = read_limit(MEMBER(node, "max"), bound->metric, HUGE_VAL);
        if (isinf(bound->least) && isinf(bound->greatest))
            node_refuse(node, "give \"min\", \"max\" or both");
        if (bound->least > bound->greatest)
            node_refuse(node, "\"min\" is above \"max\"");
    }
}

static void read_expect(const Node *expect)
{
    Scenario *scenario = expect->reader->scenario;
    if (!node_is_object(expect, NULL))
        return;
    scenario->expect = SCENARIO_NEW(scenario, Bound, cJSON_GetArraySize(expect->json));
    for (Node node = {0}; node_next(expect, &node);)
        read_bound(&node, &scenario->expect[scenario->expect_count++]);
}

static void read_deadline(const Node *root)
{
    Scenario *scenario = root->reader->scenario;
    const Document *document = root->reader->document;
    if (json_given(root->json, "deadline") != NULL)
        scenario->deadline = node_positive_duration(MEMBER(root, "deadline"));
    if (json_given(root->json, "budget_window") != NULL)
        scenario->budget_window = node_positive_duration(MEMBER(root, "budget_window"));
    if (document->promised_deadline > 0 && scenario->deadline != document->promised_deadline)
        node_refuse(MEMBER(root, "deadline"),
                    "--slo has set it to %s. To vary it, give the target as 'late_share<=0.001'",
                    units_exact(document->promised_deadline).text);
    if (document->promised_window > 0 && scenario->budget_window != document->promised_window)
        node_refuse(MEMBER(root, "budget_window"),
                    "--slo has set it to %s. To vary it, give the target as 'late_share_max<=0.001'",
                    units_exact(document->promised_window).text);
    if (scenario->budget_window > 0 &&
        (scenario->duration - scenario->warmup) / scenario->budget_window > LIMIT_WINDOWS)
        node_refuse(MEMBER(root, "budget_window"), "the run has more than the limit of %s windows of %s",
                    units_count(LIMIT_WINDOWS).text, units_exact(scenario->budget_window).text);
}

static void read_heading(const Node *root)
{
    Scenario *scenario = root->reader->scenario;
    if (cJSON_GetNumberValue(json_get(root->json, "format")) > SCENARIO_FORMAT)
        node_refuse(MEMBER(root, "format"),
                    "this rebalsim reads formats up to %d; a newer one wrote the file", SCENARIO_FORMAT);
    node_is_object(root, SCENARIO_FIELDS);
    node_integer(MEMBER(root, "format"));
    g_autofree char *file_name = g_path_get_basename(root->reader->document->origin);
    scenario->name =
        node_text(MEMBER(root, "name"), scenario_keep(scenario, g_utf8_make_valid(file_name, -1)));
    scenario->description = node_text(MEMBER(root, "description"), "");
    const Node symptoms = node_member(root, "symptoms");
    for (Node symptom = {0}; node_is_array(&symptoms) && node_next(&symptoms, &symptom);)
        node_text(&symptom, NULL);
    scenario->seed = (uint64_t)node_integer(MEMBER(root, "seed"));
    scenario->duration = node_positive_duration(MEMBER(root, "duration"));
    scenario->warmup = node_duration(MEMBER(root, "warmup"));
    if (scenario->warmup >= scenario->duration)
        node_refuse(MEMBER(root, "warmup"), "it leaves nothing of the duration, %s",
                    units_exact(scenario->duration).text);
}

/* The model indexes its arrays by these numbers without a check. */
static void assert_well_formed(const Scenario *scenario)
{
    g_assert(scenario->partition_count > 0 && scenario->consumer_count > 0 && scenario->group_count > 0);
    int consumers = 0;
    for (int i = 0; i < scenario->entry_count; i++) {
        const EntrySpec *entry = &scenario->entries[i];
        g_assert(entry->first_consumer == consumers && entry->count <= entry->replicas);
        consumers += entry->consumer_count;
    }
    g_assert(consumers == scenario->consumer_count);
    for (int i = 0; i < scenario->event_count; i++) {
        const EventSpec *event = &scenario->events[i];
        g_assert(event->at < scenario->duration && (i == 0 || event[-1].at <= event->at));
        g_assert(event->first_consumer + event->consumer_count <= scenario->consumer_count);
        g_assert(event->topic < scenario->topic_count && event->group < scenario->group_count);
        g_assert(event->broker < scenario->cluster.brokers && event->spec != NULL);
    }
}

Scenario *scenario_read(const Document *document, GError **error)
{
    g_autoptr(Scenario) scenario = scenario_new();
    g_autoptr(GHashTable) targets = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    Reader reader = {.document = document, .scenario = scenario, .targets = targets};
    const Node root = {.reader = &reader, .json = document->json};
    read_heading(&root);
    read_deadline(&root);
    read_topics(MEMBER(&root, "topics"));
    read_start_time(&root);
    read_dependencies(MEMBER(&root, "dependencies"));
    read_consumers(MEMBER(&root, "consumers"), MEMBER(&root, "events"));
    read_events(MEMBER(&root, "events"), MEMBER(&root, "consumers"));
    number_partitions(MEMBER(&root, "topics"));
    read_cluster(MEMBER(&root, "cluster"));
    form_groups(&root);
    check_dependencies(&root);
    read_expect(MEMBER(&root, "expect"));
    read_assumed(MEMBER(&root, "assumed"));
    if (reader.error == NULL) {
        assert_well_formed(scenario);
        return g_steal_pointer(&scenario);
    }
    g_propagate_prefixed_error(error, reader.error, "%s%s: ", document->origin,
                               document->as_loaded != NULL ? " (with --set)" : "");
    return NULL;
}
