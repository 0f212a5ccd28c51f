#include "scenario/read/consumers.h"

#include "scenario/application/likeness.h"
#include "scenario/read/consumer_spec.h"
#include "scenario/read/pods.h"
#include "scenario/read/targets.h"
#include "scenario/scenario_limits.h"

static void add_target(const Node *node, const char *name, Target target)
{
    if (!g_hash_table_insert(node->reader->targets, (void *)name, g_memdup2(&target, sizeof target)))
        node_refuse(node, "the name \"%s\" stands for two consumers once counts are expanded", name);
}

/* `first_alike` leads from a likeness to the first spec that has it. */
static const ConsumerSpec *read_entry_spec(const Node *node, GHashTable *first_alike)
{
    ConsumerSpec *spec = read_consumer_spec(node);
    g_autofree char *likeness = node_failed(node) ? NULL : likeness_of_entry(node, spec);
    if (likeness == NULL)
        return spec;
    if (g_hash_table_contains(first_alike, likeness))
        spec->first_alike = g_hash_table_lookup(first_alike, likeness);
    else
        g_hash_table_insert(first_alike, g_steal_pointer(&likeness), spec);
    return spec;
}

static void read_entry(const Node *node, const PodEvents *events, GHashTable *first_alike, EntrySpec *entry)
{
    Scenario *scenario = node->reader->scenario;
    node_check_name(node);
    entry->name = scenario_keep(scenario, g_strdup(node->key));
    entry->spec = read_entry_spec(node, first_alike);
    entry->start = node_duration(MEMBER(node, "start"));
    entry->threads = (int)node_integer(MEMBER(node, "threads"));
    entry->count = (int)node_integer(MEMBER(node, "count"));
    read_pods(node, events, entry);
    if (entry->spec->framework.kind != FRAMEWORK_NONE && !node_present(MEMBER(node, "shutdown_timeout")))
        entry->shutdown_timeout = framework_facts(entry->spec->framework.kind)->shutdown_timeout;
    const int processes = entry->replicas * entry->pods_per_replica;
    entry->first_process = scenario->process_count;
    entry->first_consumer = scenario->consumer_count;
    entry->consumer_count = processes * entry->threads;
    scenario->process_count += processes;
    scenario->consumer_count += entry->consumer_count;
    if (scenario->consumer_count > LIMIT_CONSUMERS)
        node_refuse(node, "with this entry there are more than the limit of %d consumers%s", LIMIT_CONSUMERS,
                    entry->pods_per_replica > 1 ? "; a rolling deploy counts each twice" : "");
    if (entry->start != NEVER && entry->start >= scenario->duration)
        node_warn(MEMBER(node, "start"), "it never starts, as the run ends at %s",
                  units_exact(scenario->duration).text);
}

static void name_threads(const Node *node, int process)
{
    Scenario *scenario = node->reader->scenario;
    const ProcessSpec *spec = &scenario->processes[process];
    for (int thread = 0; thread < spec->entry->threads; thread++) {
        g_assert(spec->first_consumer + thread < scenario->consumer_count);
        ConsumerSlot *slot = &scenario->consumers[spec->first_consumer + thread];
        *slot = (ConsumerSlot){spec->name, process, thread};
        if (spec->entry->threads > 1) {
            slot->name = scenario_keep(scenario, g_strdup_printf("%s-t%d", spec->name, thread));
            add_target(node, slot->name,
                       (Target){spec->entry,
                                scenario_consumer_in_first_process(scenario, spec->first_consumer + thread),
                                1});
        }
    }
}

static void name_processes(const Node *node, const EntrySpec *entry)
{
    Scenario *scenario = node->reader->scenario;
    const bool counted = node_member(node, "count").json != NULL || entry->replicas > 1;
    add_target(node, entry->name, (Target){entry, entry->first_consumer, entry->consumer_count});
    for (int i = 0; i < entry->consumer_count / entry->threads; i++) {
        ProcessSpec *process = &scenario->processes[entry->first_process + i];
        *process = (ProcessSpec){entry->name, entry, entry->first_consumer + i * entry->threads,
                                 i / entry->pods_per_replica, i % entry->pods_per_replica > 0};
        if (process->is_spare)
            process->name = scenario_keep(scenario, g_strconcat(process[-1].name, ".b", NULL));
        else if (counted)
            process->name = scenario_keep(scenario, g_strdup_printf("%s-%d", entry->name, process->replica));
        if (process->name != entry->name)
            add_target(node, process->name,
                       (Target){entry, scenario_replica(scenario, entry, process->replica)->first_consumer,
                                entry->threads});
        name_threads(node, entry->first_process + i);
    }
}

void read_consumers(const Node *consumers, const Node *events)
{
    Scenario *scenario = consumers->reader->scenario;
    if (!node_is_object(consumers, NULL))
        return;
    if (consumers->json->child == NULL)
        node_refuse(consumers, "give at least one consumer");
    /* Reading stops at the first entry past the limit. */
    const int room = MIN(cJSON_GetArraySize(consumers->json), LIMIT_ENTRIES + 1);
    scenario->entries = SCENARIO_NEW(scenario, EntrySpec, room);
    const PodEvents pod_events = pod_events_gather(events);
    g_autoptr(GHashTable) first_alike = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (Node node = {0}; node_next(consumers, &node);)
        read_entry(&node, &pod_events, first_alike, &scenario->entries[scenario->entry_count++]);
    g_hash_table_unref(pod_events.by_entry);
    g_array_unref(pod_events.on_nodes);
    if (node_failed(consumers))
        return;
    scenario->processes = SCENARIO_NEW(scenario, ProcessSpec, scenario->process_count);
    scenario->consumers = SCENARIO_NEW(scenario, ConsumerSlot, scenario->consumer_count);
    for (Node node = {0}; node_next(consumers, &node);)
        name_processes(&node, &scenario->entries[node.index]);
}
