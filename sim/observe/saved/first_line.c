/* Topics, groups, dependencies, entries and processes are each a list of objects with a "name". A name alone
 * stands for an object that gives nothing else: a group that reads every topic, an entry of one process, a
 * process of one consumer. */
#include "observe/saved/first_line.h"

#include "engine/failure.h"
#include "observe/saved/field.h"

#include <string.h>

/* These bound the memory that a short line can ask for. No scenario may have more. */
enum { MOST_TOPICS = 10000, MOST_GROUPS = 1000, MOST_PARTITIONS = 1000000 };
#define LONGEST_TRACE (3660 * DAY)

static const SavedField LINEUP_FIELDS[] = {
    {"duration_s", SAVED_TIME, .offset = offsetof(Lineup, duration), SAVED_REQUIRED},
    {"warmup_s", SAVED_TIME, .offset = offsetof(Lineup, warmup)},
    {"warmup_events", SAVED_INT, .offset = offsetof(Lineup, warmup_events)},
    {"brokers", SAVED_INT, .offset = offsetof(Lineup, brokers)},
    {"client", SAVED_CLIENT, .offset = offsetof(Lineup, client), SAVED_SPARSE},
    {0},
};

static const SavedField TOPIC_FIELDS[] = {
    {"partitions", SAVED_INT, .offset = offsetof(LineupTopic, partitions), SAVED_REQUIRED},
    {"most_partitions", SAVED_INT, .offset = offsetof(LineupTopic, most_partitions), SAVED_OPTIONAL},
    {0},
};

static const SavedField SAVED_BURST_FIELDS[] = {
    {"at_s", SAVED_TIME, .offset = offsetof(LineupBurst, at), SAVED_REQUIRED},
    {"length_s", SAVED_TIME, .offset = offsetof(LineupBurst, length), SAVED_REQUIRED},
    {"every_s", SAVED_TIME, .offset = offsetof(LineupBurst, every), SAVED_SPARSE, NEVER},
    {0},
};

static const SavedField DEPENDENCY_FIELDS[] = {
    {"concurrency", SAVED_INT, .offset = offsetof(LineupDependency, concurrency)},
    {"takes_s", SAVED_TIME, .offset = offsetof(LineupDependency, takes)},
    {0},
};

static const SavedField ENTRY_FIELDS[] = {
    {"pods", SAVED_INT, .offset = offsetof(LineupEntry, pods), SAVED_OPTIONAL, -1},
    {"is_dormant", SAVED_FLAG, .offset = offsetof(LineupEntry, is_dormant)},
    {"is_autoscaled", SAVED_FLAG, .offset = offsetof(LineupEntry, is_autoscaled)},
    {"tolerance", SAVED_REAL, .offset = offsetof(LineupEntry, tolerance)},
    {"shutdown_timeout_s", SAVED_TIME, .offset = offsetof(LineupEntry, shutdown_timeout), SAVED_SPARSE,
     NEVER},
    {"topic_count", SAVED_INT, .offset = offsetof(LineupEntry, topic_count)},
    {"commits_async", SAVED_FLAG, .offset = offsetof(LineupEntry, commits_async)},
    {"blocks_event_loop", SAVED_FLAG, .offset = offsetof(LineupEntry, blocks_event_loop)},
    {"outlives_refused_join", SAVED_FLAG, .offset = offsetof(LineupEntry, outlives_refused_join)},
    {"rejoins_without_poll", SAVED_FLAG, .offset = offsetof(LineupEntry, rejoins_without_poll)},
    {0},
};

static const SavedField PROCESS_FIELDS[] = {
    {"is_spare", SAVED_FLAG, .offset = offsetof(LineupProcess, is_spare)}, {0}};

static cJSON *add_named(cJSON *list, const char *name)
{
    cJSON *item = cJSON_CreateObject();
    cJSON_AddItemToArray(list, item);
    cJSON_AddStringToObject(item, "name", name);
    return item;
}

static void write_process(cJSON *list, const Lineup *lineup, const LineupProcess *process)
{
    const LineupConsumer *consumers = &lineup->consumers[process->first_consumer];
    if (!process->is_spare && process->consumer_count == 1 && strcmp(consumers->name, process->name) == 0) {
        cJSON_AddItemToArray(list, cJSON_CreateString(process->name));
        return;
    }
    cJSON *item = add_named(list, process->name);
    saved_fields_write(item, PROCESS_FIELDS, process, NULL);
    cJSON *names = cJSON_AddArrayToObject(item, "consumers");
    for (int i = 0; i < process->consumer_count; i++)
        cJSON_AddItemToArray(names, cJSON_CreateString(consumers[i].name));
}

void saved_lineup_write(cJSON *line, const Lineup *lineup)
{
    cJSON_AddStringToObject(line, "name", lineup->name);
    saved_fields_write(line, LINEUP_FIELDS, lineup, NULL);
    if (lineup->clock.known)
        cJSON_AddStringToObject(line, "start_time", wall_clock_text(lineup->clock).text);
    cJSON *topics = cJSON_AddArrayToObject(line, "topics");
    for (int i = 0; i < lineup->topic_count; i++)
        saved_fields_write(add_named(topics, lineup->topics[i].name), TOPIC_FIELDS, &lineup->topics[i], NULL);
    cJSON *bursts = lineup->bursts->len > 0 ? cJSON_AddArrayToObject(line, "bursts") : NULL;
    for (guint i = 0; i < lineup->bursts->len; i++) {
        const LineupBurst *burst = &g_array_index(lineup->bursts, LineupBurst, i);
        saved_fields_write(add_named(bursts, lineup->topics[burst->topic].name), SAVED_BURST_FIELDS, burst,
                           NULL);
    }
    cJSON *groups = cJSON_AddArrayToObject(line, "groups");
    for (int i = 0; i < lineup->group_count; i++) {
        const TopicSet *read = &lineup->groups[i].topics;
        cJSON *names = cJSON_AddArrayToObject(add_named(groups, lineup->groups[i].name), "topics");
        for (int j = 0; j < read->count; j++)
            cJSON_AddItemToArray(names, cJSON_CreateString(lineup->topics[read->topics[j]].name));
    }
    cJSON *dependencies = lineup->dependency_count > 0 ? cJSON_AddArrayToObject(line, "dependencies") : NULL;
    for (int i = 0; i < lineup->dependency_count; i++)
        saved_fields_write(add_named(dependencies, lineup->dependencies[i].name), DEPENDENCY_FIELDS,
                           &lineup->dependencies[i], NULL);
    cJSON *entries = cJSON_AddArrayToObject(line, "entries");
    for (int i = 0, process = 0; i < lineup->entry_count; i++) {
        cJSON *entry = add_named(entries, lineup->entries[i].name);
        saved_fields_write(entry, ENTRY_FIELDS, &lineup->entries[i], NULL);
        cJSON *processes = cJSON_AddArrayToObject(entry, "processes");
        for (; process < lineup->process_count && lineup->processes[process].entry == i; process++)
            write_process(processes, lineup, &lineup->processes[process]);
    }
}

/* Adds one item of a list to the lineup. `facts` is its object, which is empty if it is only a name. */
typedef bool (*ItemReader)(Lineup *lineup, const char *name, const cJSON *facts, GError **error);

/* A list that is left out stands for one item with the name `fallback`, or for none if that is NULL. */
static bool read_items(Lineup *lineup, const cJSON *object, const char *key, const char *fallback,
                       ItemReader read, GError **error)
{
    static const cJSON no_facts = {.type = cJSON_Object};
    const cJSON *list = saved_member(object, key);
    if (list == NULL)
        return fallback == NULL || read(lineup, fallback, &no_facts, error);
    if (!cJSON_IsArray(list) || (fallback != NULL && list->child == NULL))
        return refuse(error, "%s: it must be a list%s", key, fallback != NULL ? " of at least one" : "");
    for (const cJSON *item = list->child; item != NULL; item = item->next) {
        const char *name = cJSON_GetStringValue(cJSON_IsObject(item) ? saved_member(item, "name") : item);
        if (name == NULL)
            return refuse(error, "%s: each must be a name, or an object with a \"name\"", key);
        if (!read(lineup, name, cJSON_IsObject(item) ? item : &no_facts, error)) {
            g_prefix_error(error, "%s: %.100s: ", key, name);
            return false;
        }
    }
    return true;
}

static bool read_topic(Lineup *lineup, const char *name, const cJSON *facts, GError **error)
{
    LineupTopic topic = {0};
    if (!saved_fields_read(facts, TOPIC_FIELDS, &topic, NULL, error))
        return false;
    const int most = topic.most_partitions > 0 ? topic.most_partitions : topic.partitions;
    if (most == 0 || topic.partitions > most)
        return refuse(error, "it must have at least one partition, and no more than \"most_partitions\"");
    if (lineup->topic_count == MOST_TOPICS || lineup->partition_count + most > MOST_PARTITIONS)
        return refuse(error, "it passes the limit of %d topics or %d partitions", MOST_TOPICS,
                      MOST_PARTITIONS);
    lineup_add_topic(lineup, name, topic.partitions, most);
    return true;
}

/* A burst goes by the name of its topic. */
static bool read_burst(Lineup *lineup, const char *name, const cJSON *facts, GError **error)
{
    LineupBurst burst = {0};
    if (!saved_fields_read(facts, SAVED_BURST_FIELDS, &burst, NULL, error))
        return false;
    while (burst.topic < lineup->topic_count && strcmp(lineup->topics[burst.topic].name, name) != 0)
        burst.topic++;
    g_array_append_val(lineup->bursts, burst);
    return (burst.topic < lineup->topic_count && burst.every > 0) ||
           refuse(error, "it must have the name of a topic, and any \"every_s\" must be above 0");
}

static bool read_group(Lineup *lineup, const char *name, const cJSON *facts, GError **error)
{
    const cJSON *listed = saved_member(facts, "topics");
    if (listed != NULL && !cJSON_IsArray(listed))
        return refuse(error, "topics: it must be a list");
    g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
    for (const cJSON *item = listed != NULL ? listed->child : NULL; item != NULL; item = item->next)
        g_hash_table_add(wanted, cJSON_IsString(item) ? item->valuestring : (char *)"");
    g_autofree int *topics = g_new(int, (size_t)lineup->topic_count);
    int count = 0;
    for (int topic = 0; topic < lineup->topic_count; topic++)
        if (listed == NULL || g_hash_table_remove(wanted, lineup->topics[topic].name))
            topics[count++] = topic;
    if (g_hash_table_size(wanted) > 0)
        return refuse(error, "topics: each must be the name of one of the lineup's topics");
    lineup_add_group(lineup, name, (TopicSet){count, topics});
    return (lineup->group_count <= MOST_GROUPS && lineup->group_partition_count <= MOST_PARTITIONS) ||
           refuse(error, "it passes the limit of %d groups, which read %d partitions in all", MOST_GROUPS,
                  MOST_PARTITIONS);
}

static bool read_dependency(Lineup *lineup, const char *name, const cJSON *facts, GError **error)
{
    LineupDependency dependency = {.name = name};
    if (!saved_fields_read(facts, DEPENDENCY_FIELDS, &dependency, NULL, error))
        return false;
    lineup_add_dependency(lineup, dependency);
    return true;
}

static bool read_consumer(Lineup *lineup, const char *name, const cJSON *facts, GError **error)
{
    (void)facts;
    (void)error;
    lineup_add_consumer(lineup, name);
    return true;
}

static bool read_process(Lineup *lineup, const char *name, const cJSON *facts, GError **error)
{
    LineupProcess process = {0};
    if (!saved_fields_read(facts, PROCESS_FIELDS, &process, NULL, error))
        return false;
    const int before = lineup->process_count - 1;
    if (process.is_spare && (before < 0 || lineup->processes[before].entry != lineup->entry_count - 1))
        return refuse(error, "a spare process must follow another of its entry");
    lineup_add_process(lineup, name, process.is_spare);
    if (!read_items(lineup, facts, "consumers", name, read_consumer, error))
        return false;
    return !process.is_spare ||
           lineup->processes[before].consumer_count == lineup->processes[before + 1].consumer_count ||
           refuse(error, "a spare process must have as many consumers as the one before it");
}

/* Unless it says otherwise, an entry starts with all the processes that it lists. */
static bool read_entry(Lineup *lineup, const char *name, const cJSON *facts, GError **error)
{
    LineupEntry entry = {.name = name};
    if (!saved_fields_read(facts, ENTRY_FIELDS, &entry, NULL, error))
        return false;
    if (entry.pods < 0)
        entry.pods = MAX(cJSON_GetArraySize(saved_member(facts, "processes")), 1);
    lineup_add_entry(lineup, entry);
    return read_items(lineup, facts, "processes", name, read_process, error);
}

static Lineup *read_span(const cJSON *line, GError **error)
{
    Lineup facts = {0};
    const char *name = cJSON_GetStringValue(saved_member(line, "name"));
    if (!saved_fields_read(line, LINEUP_FIELDS, &facts, NULL, error))
        return NULL;
    if (name == NULL || facts.duration > LONGEST_TRACE || facts.warmup >= facts.duration) {
        refuse(error, "%s",
               name == NULL ? "name: it must be a name in double quotes"
                            : "duration_s: it must be above 0 and any warm-up, and at most ten years");
        return NULL;
    }
    const cJSON *start = saved_member(line, "start_time");
    if (start != NULL && !(cJSON_IsString(start) && g_utf8_validate(start->valuestring, -1, NULL) &&
                           wall_clock_parse(start->valuestring, &facts.clock))) {
        refuse(error, "start_time: it must be a time such as \"2026-03-01 14:00:00\"");
        return NULL;
    }
    Lineup *lineup = lineup_new(name, facts.duration);
    lineup->clock = facts.clock;
    lineup->warmup = facts.warmup;
    lineup->warmup_events = facts.warmup_events;
    lineup->brokers = facts.brokers;
    lineup->client = facts.client;
    return lineup;
}

Lineup *saved_lineup_read(const cJSON *line, GError **error)
{
    g_autoptr(Lineup) lineup = read_span(line, error);
    const bool is_read = lineup != NULL && read_items(lineup, line, "topics", NULL, read_topic, error) &&
                         read_items(lineup, line, "bursts", NULL, read_burst, error) &&
                         read_items(lineup, line, "groups", NULL, read_group, error) &&
                         read_items(lineup, line, "dependencies", NULL, read_dependency, error) &&
                         read_items(lineup, line, "entries", NULL, read_entry, error) &&
                         ((lineup->group_count > 0 && lineup->entry_count > 0) ||
                          refuse(error, "a lineup lists at least one of \"groups\" and one of \"entries\""));
    return is_read ? g_steal_pointer(&lineup) : NULL;
}
