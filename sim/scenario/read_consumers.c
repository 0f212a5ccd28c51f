/* Expands the consumer entries into processes and their threads, each with a name of its own. */
#include "scenario/read.h"
#include "scenario/scenario_limits.h"

static void add_target(const Node *node, const char *name, Target target)
{
    if (!g_hash_table_insert(node->reader->targets, (void *)name, g_memdup2(&target, sizeof target)))
        node_refuse(node, "the name \"%s\" stands for two consumers once counts are expanded", name);
}

static void read_entry(const Node *node, EntrySpec *entry)
{
    Scenario *scenario = node->reader->scenario;
    node_check_name(node);
    entry->name = scenario_keep(scenario, g_strdup(node->key));
    entry->spec = read_consumer_spec(node);
    entry->start = node_duration_or_never(MEMBER(node, "start"), 0);
    entry->threads = (int)node_integer(MEMBER(node, "threads"), 1, 1, LIMIT_THREADS);
    const int processes = (int)node_integer(MEMBER(node, "count"), 1, 1, LIMIT_CONSUMERS);
    entry->first_consumer = scenario->consumer_count;
    entry->consumer_count = processes * entry->threads;
    scenario->process_count += processes;
    scenario->consumer_count += entry->consumer_count;
    if (scenario->consumer_count > LIMIT_CONSUMERS)
        node_refuse(node, "with this entry there are more than the limit of %d consumers", LIMIT_CONSUMERS);
    if (entry->start != NEVER && entry->start >= scenario->duration)
        node_warn(MEMBER(node, "start"), "it never starts, as the run ends at %s",
                  units_exact(scenario->duration).text);
}

static void name_threads(const Node *node, int process)
{
    Scenario *scenario = node->reader->scenario;
    const ProcessSpec *spec = &scenario->processes[process];
    for (int thread = 0; thread < spec->entry->threads; thread++) {
        ConsumerSlot *slot = &scenario->consumers[spec->first_consumer + thread];
        *slot = (ConsumerSlot){spec->name, process, thread};
        if (spec->entry->threads > 1) {
            slot->name = scenario_keep(scenario, g_strdup_printf("%s-t%d", spec->name, thread));
            add_target(node, slot->name, (Target){spec->entry, spec->first_consumer + thread, 1});
        }
    }
}

static void name_processes(const Node *node, const EntrySpec *entry, int *next_process)
{
    Scenario *scenario = node->reader->scenario;
    const bool counted = node_member(node, "count").json != NULL;
    add_target(node, entry->name, (Target){entry, entry->first_consumer, entry->consumer_count});
    for (int i = 0; i < entry->consumer_count / entry->threads; i++) {
        ProcessSpec *process = &scenario->processes[*next_process];
        *process = (ProcessSpec){entry->name, entry, entry->first_consumer + i * entry->threads};
        if (counted) {
            process->name = scenario_keep(scenario, g_strdup_printf("%s-%d", entry->name, i));
            add_target(node, process->name, (Target){entry, process->first_consumer, entry->threads});
        }
        name_threads(node, (*next_process)++);
    }
}

void read_consumers(const Node *consumers)
{
    Scenario *scenario = consumers->reader->scenario;
    if (!node_is_object(consumers, NULL))
        return;
    if (consumers->json->child == NULL)
        node_refuse(consumers, "give at least one consumer");
    scenario->entries = SCENARIO_NEW(scenario, EntrySpec, cJSON_GetArraySize(consumers->json));
    for (Node node = {0}; node_next(consumers, &node);)
        read_entry(&node, &scenario->entries[scenario->entry_count++]);
    if (node_failed(consumers))
        return;
    scenario->processes = SCENARIO_NEW(scenario, ProcessSpec, scenario->process_count);
    scenario->consumers = SCENARIO_NEW(scenario, ConsumerSlot, scenario->consumer_count);
    int next_process = 0;
    for (Node node = {0}; node_next(consumers, &node);)
        name_processes(&node, &scenario->entries[node.index], &next_process);
}
