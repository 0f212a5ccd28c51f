#include "scenario/read/pods.h"

#include "scenario/faults/nodes.h"
#include "scenario/read/autoscale.h"
#include "scenario/read/distribution.h"
#include "scenario/read/pod_times.h"
#include "scenario/scenario_limits.h"

#include <string.h>

static PodShare read_share(const Node *node)
{
    g_autofree char *text = g_strdup(node_text_or_default(node));
    const bool is_percent = g_str_has_suffix(text, "%");
    if (is_percent)
        text[strlen(text) - 1] = '\0';
    guint64 amount = 0;
    if (!g_ascii_string_to_unsigned(g_strchomp(text), 10, 0, is_percent ? 100 : LIMIT_CONSUMERS, &amount,
                                    NULL))
        node_refuse(node, "give a whole number of pods, or a percentage from \"0%%\" to \"100%%\"");
    return (PodShare){(int)amount, is_percent};
}

static Strategy read_strategy(const Node *event)
{
    return (Strategy)node_choice(MEMBER(event, "strategy"));
}

static void read_steps(const Node *list, Rollout *rollout)
{
    const Field *row = fields_find(EVENT_FORMS[EVENT_DEPLOY].fields, list->key);
    const int count = node_is_array(list) ? cJSON_GetArraySize(list->json) : 0;
    if (count > row->most)
        node_refuse(list, "give at most %g steps", row->most);
    if (count == 0 || node_failed(list))
        return;
    if (rollout->strategy != STRATEGY_ROLLING) {
        node_warn(list, "steps count only for the rolling strategy");
        return;
    }
    RolloutStep *steps = SCENARIO_NEW(list->reader->scenario, RolloutStep, count);
    rollout->steps = steps;
    for (Node item = {0}; node_next(list, &item) && node_is_object(&item, row->items->fields);) {
        RolloutStep *step = &steps[rollout->step_count++];
        step->new_pods = read_share(MEMBER(&item, "new"));
        step->keeps_old = node_flag(MEMBER(&item, "keep_old"));
        step->pause = read_duration_within(MEMBER(&item, "pause"), 0, DAY);
    }
}

Rollout read_rollout(const Node *event)
{
    Rollout rollout = {.strategy = read_strategy(event)};
    rollout.surge = read_share(MEMBER(event, "surge"));
    rollout.unavailable = read_share(MEMBER(event, "unavailable"));
    read_steps(MEMBER(event, "steps"), &rollout);
    rollout.rolls_back = node_flag(MEMBER(event, "rollback"));
    if (rollout.rolls_back && rollout.step_count == 0)
        node_refuse(MEMBER(event, "rollback"),
                    "it needs the \"steps\" of a rolling deploy, after which to roll back");
    const bool has_shares =
        node_present(MEMBER(event, "surge")) || node_present(MEMBER(event, "unavailable"));
    if (rollout.strategy != STRATEGY_STATEFULSET && node_present(MEMBER(event, "pod_management")))
        node_warn(event, "\"pod_management\" counts only for the statefulset strategy");
    if (rollout.strategy != STRATEGY_ROLLING && has_shares)
        node_warn(event, "\"surge\" and \"unavailable\" count only for the rolling strategy");
    else if (rollout.surge.amount == 0 && rollout.unavailable.amount == 0)
        node_refuse(event, "\"surge\" and \"unavailable\" cannot both be 0: no pod could be replaced");
    return rollout;
}

static FaultSpec read_fault(const Node *node, const Field *fields, const char *length_key)
{
    if (!node_is_object(node, fields))
        return (FaultSpec){0};
    return (FaultSpec){read_duration_within(MEMBER(node, "every"), SECOND, LIMIT_DURATION),
                       read_distribution(MEMBER(node, length_key))};
}

static void add_for_entry(GHashTable *by_entry, const char *name, Node event)
{
    if (!g_hash_table_contains(by_entry, name))
        g_hash_table_insert(by_entry, (void *)name, g_array_new(FALSE, FALSE, sizeof(Node)));
    g_array_append_val(g_hash_table_lookup(by_entry, name), event);
}

PodEvents pod_events_gather(const Node *events)
{
    PodEvents found = {g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref),
                       g_array_new(FALSE, FALSE, sizeof(Node)), false};
    for (Node event = {0}; node_is_array(events) && node_next(events, &event);) {
        const char *kind = node_text(MEMBER(&event, "do"), "");
        found.topics_may_change |= strcmp(kind, event_kind_name(EVENT_ADD_PARTITIONS)) == 0 ||
                                   json_get(json_get(event.json, "set"), "topics") != NULL ||
                                   json_get(json_get(event.json, "set"), "pattern") != NULL;
        for (EventKind other = 0; other < EVENT_KIND_COUNT; other++)
            if (event_takes_nodes(other) && strcmp(kind, event_kind_name(other)) == 0)
                g_array_append_val(found.on_nodes, event);
        if (strcmp(kind, event_kind_name(EVENT_DEPLOY)) != 0 &&
            strcmp(kind, event_kind_name(EVENT_SCALE)) != 0)
            continue;
        const Node who = node_member(&event, "who");
        if (!cJSON_IsArray(who.json))
            add_for_entry(found.by_entry, node_text(&who, ""), event);
        for (Node item = {0}; cJSON_IsArray(who.json) && node_next(&who, &item);)
            add_for_entry(found.by_entry, node_text(&item, ""), event);
    }
    return found;
}

/* No real pod starts in no time. A stated 0 is the user's choice, and draws no warning. */
static void warn_of_instant_startup(const Node *node, const char *flattered)
{
    if (!node_present(MEMBER(node, "startup")))
        node_warn(
            node,
            "without \"startup\" new pods subscribe at once and share their rebalances, which flatters %s; "
            "write how long yours take, as in \"startup\": {\"distribution\": \"uniform\", \"min\": "
            "\"20s\", \"max\": \"40s\"}",
            flattered);
}

static bool is_scale(const Node *event)
{
    return strcmp(node_text(MEMBER(event, "do"), ""), event_kind_name(EVENT_SCALE)) == 0;
}

static int compare_event_nodes(const void *a, const void *b)
{
    const Micros left = node_duration(MEMBER((const Node *)a, "at"));
    const Micros right = node_duration(MEMBER((const Node *)b, "at"));
    return (left > right) - (left < right);
}

/* A scale event needs a start-up time only if it adds pods. */
static void warn_of_instant_startups(const Node *node, GArray *events, const EntrySpec *entry)
{
    if (entry->autoscale != NULL)
        warn_of_instant_startup(MEMBER(node, "autoscale"), "the autoscaler");
    if (events == NULL)
        return;
    g_array_sort(events, compare_event_nodes);
    int64_t size = entry->start == NEVER ? 0 : entry->count;
    for (guint i = 0; i < events->len; i++) {
        const Node *event = &g_array_index(events, Node, i);
        const int64_t next = is_scale(event) ? node_integer(MEMBER(event, "count")) : size;
        if ((!is_scale(event) || next > size) &&
            node_duration(MEMBER(event, "at")) < node->reader->scenario->duration)
            warn_of_instant_startup(event, is_scale(event) ? "the scale-up" : "the deploy");
        size = next;
    }
}

/* Every process that a run can have is named beforehand, so this looks ahead at the events. */
static void make_room_for_pods(const Node *node, const PodEvents *events, EntrySpec *entry)
{
    GArray *own = g_hash_table_lookup(events->by_entry, entry->name);
    for (guint i = 0; own != NULL && i < own->len; i++) {
        const Node *event = &g_array_index(own, Node, i);
        if (is_scale(event)) {
            entry->replicas = MAX(entry->replicas, (int)node_integer(MEMBER(event, "count")));
        } else if (read_strategy(event) == STRATEGY_ROLLING) {
            entry->pods_per_replica = 2;
        } else if (read_strategy(event) == STRATEGY_STATEFULSET) {
            entry->is_statefulset = true;
            entry->scales_in_order = node_choice(MEMBER(event, "pod_management")) == 0;
        }
    }
    warn_of_instant_startups(node, own, entry);
    if (entry->autoscale != NULL && !node_failed(node))
        entry->replicas = MAX(entry->replicas,
                              autoscale_most_pods(node->reader->scenario, entry, events->topics_may_change));
    entry->has_changing_pods = own != NULL || entry->autoscale != NULL;
    for (guint i = 0; i < events->on_nodes->len; i++)
        make_room_for_replacements(&g_array_index(events->on_nodes, Node, i), entry);
}

void read_pods(const Node *node, const PodEvents *events, EntrySpec *entry)
{
    const Node faults = node_member(node, "faults");
    if (node_is_object(&faults, FAULTS_FIELDS)) {
        entry->faults[FAULT_CRASH] = read_fault(MEMBER(&faults, "crash"), CRASH_FAULT_FIELDS, "down");
        entry->faults[FAULT_PAUSE] = read_fault(MEMBER(&faults, "pause"), PAUSE_FAULT_FIELDS, "for");
    }
    entry->autoscale = read_autoscale(MEMBER(node, "autoscale"), entry);
    entry->shutdown_timeout = node_duration(MEMBER(node, "shutdown_timeout"));
    entry->replicas = entry->count;
    entry->pods_per_replica = 1;
    make_room_for_pods(node, events, entry);
    if (node_failed(node))
        return;
    const char *group = entry->spec->settings.group_id;
    const Node config = node_member(node, "config");
    if (entry->autoscale != NULL && entry->start == NEVER)
        node_refuse(MEMBER(node, "start"), "an entry with an autoscaler needs a time to start");
    if (entry->autoscale != NULL && entry->count < entry->autoscale->min)
        node_warn(node,
                  "\"count\" is below the autoscaler's \"min\", so the run starts short of pods; raise it");
    if (entry->autoscale != NULL && strchr(group, '{') != NULL)
        node_refuse_clash(MEMBER(node, "autoscale"), MEMBER(&config, "group.id"),
                          "it follows the lag of one group, but group.id has a placeholder");
    if (entry->has_changing_pods && !entry->is_statefulset && strstr(group, "{pod}") != NULL)
        node_refuse_clash(
            &config, MEMBER(&config, "group.id"),
            "rebalsim does not model a new group for each new pod; write {name} in group.id, not {pod}");
}
