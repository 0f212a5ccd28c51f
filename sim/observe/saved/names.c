#include "observe/saved/names.h"

#include "engine/failure.h"
#include "kafka/client_log.h"

#include <string.h>

static const char *noun_of(SavedType type)
{
    static const char *const nouns[] = {
        [SAVED_GROUP] = "group",  [SAVED_CONSUMER] = "consumer",     [SAVED_ENTRY] = "entry",
        [SAVED_TOPIC] = "topic",  [SAVED_PARTITION] = "partition",   [SAVED_LEADER] = "consumer",
        [SAVED_KIND] = "event",   [SAVED_CAUSE] = "cause",           [SAVED_REASON] = "reason",
        [SAVED_API] = "request",  [SAVED_ASSIGNOR] = "assignor",     [SAVED_ERROR] = "error",
        [SAVED_THROWN] = "error", [SAVED_DEPENDENCY] = "dependency", [SAVED_FRAMEWORK] = "framework"};
    return nouns[type];
}

/* Returns NULL for the first number beyond those of the type. */
static const char *name_at(const SavedNames *names, SavedType type, int number)
{
    const Lineup *lineup = names->lineup;
    switch (type) {
    case SAVED_GROUP:
        return number < lineup->group_count ? lineup->groups[number].name : NULL;
    case SAVED_CONSUMER:
    case SAVED_LEADER:
        return number < lineup->consumer_count ? lineup->consumers[number].name : NULL;
    case SAVED_ENTRY:
        return number < lineup->entry_count ? lineup->entries[number].name : NULL;
    case SAVED_DEPENDENCY:
        return number < lineup->dependency_count ? lineup->dependencies[number].name : NULL;
    case SAVED_TOPIC:
        return number < lineup->topic_count ? lineup->topics[number].name : NULL;
    case SAVED_KIND:
        return number < TRACE_KIND_COUNT ? trace_kind_name((TraceKind)number) : NULL;
    case SAVED_CAUSE:
        return number < CAUSE_COUNT ? trace_cause_name((TraceCause)number) : NULL;
    case SAVED_REASON:
        return number < JOIN_REASON_COUNT ? join_reason_name((JoinReason)number) : NULL;
    case SAVED_API:
        return number < API_COUNT ? api_name((Api)number) : NULL;
    case SAVED_ASSIGNOR:
        return number <= ASSIGNOR_UNIFORM ? assignor_class_name((Assignor)number) : NULL;
    case SAVED_FRAMEWORK:
        if (number == FRAMEWORK_NONE)
            return "none";
        return number < FRAMEWORK_KIND_COUNT ? framework_facts((FrameworkKind)number)->id : NULL;
    case SAVED_ERROR:
        return number < ERROR_COUNT ? error_code_name((KafkaError)number) : NULL;
    case SAVED_THROWN:
        return number < ERROR_COUNT ? error_name_for((KafkaError)number, names->client) : NULL;
    default:
        g_assert_not_reached();
    }
}

cJSON *saved_name_json(const SavedNames *names, SavedType type, int number)
{
    if (type == SAVED_LEADER && number == TRACE_SOMEBODY)
        return cJSON_CreateNull();
    g_assert(number >= 0);
    if (type != SAVED_PARTITION)
        return cJSON_CreateString(name_at(names, type, number));
    g_autofree char *name = lineup_partition_name(names->lineup, number);
    return cJSON_CreateString(name);
}

cJSON *saved_partitions_json(const Lineup *lineup, const PartitionList *partitions)
{
    cJSON *list = cJSON_CreateArray();
    for (int i = 0; i < partition_list_count(partitions); i++)
        cJSON_AddItemToArray(
            list, saved_name_json(&(SavedNames){.lineup = lineup}, SAVED_PARTITION, partitions->ids[i]));
    return list;
}

bool saved_names_init(SavedNames *names, const Lineup *lineup, GError **error)
{
    *names = (SavedNames){.lineup = lineup};
    for (SavedType type = 0; type < G_N_ELEMENTS(names->index); type++) {
        names->index[type] = g_hash_table_new(g_str_hash, g_str_equal);
        const char *name = NULL;
        for (int number = 0; (name = name_at(names, type, number)) != NULL; number++)
            if (!g_hash_table_insert(names->index[type], (void *)name, GINT_TO_POINTER(number)))
                return refuse(error, "the %s \"%.100s\" is listed twice", noun_of(type), name);
    }
    return true;
}

void saved_names_clear(SavedNames *names)
{
    for (size_t type = 0; type < G_N_ELEMENTS(names->index); type++)
        g_clear_pointer(&names->index[type], g_hash_table_unref);
}

static bool look_up(GHashTable *index, const char *name, int *number)
{
    void *value = NULL;
    const bool is_there = g_hash_table_lookup_extended(index, name, NULL, &value);
    *number = GPOINTER_TO_INT(value);
    return is_there;
}

/* A topic's own name may hold dashes, so the partition's number follows the last. */
static bool find_partition(const SavedNames *names, const char *name, int *partition)
{
    const char *dash = strrchr(name, '-');
    g_autofree char *topic_name = dash != NULL ? g_strndup(name, (size_t)(dash - name)) : NULL;
    int topic = 0;
    guint64 number = 0;
    if (dash == NULL || !look_up(names->index[SAVED_TOPIC], topic_name, &topic) ||
        !g_ascii_string_to_unsigned(dash + 1, 10, 0,
                                    (guint64)names->lineup->topics[topic].most_partitions - 1, &number, NULL))
        return false;
    *partition = names->lineup->topics[topic].first_partition + (int)number;
    return true;
}

static bool find_word(const SavedNames *names, SavedType type, const char *name, int *number)
{
    const char *word = NULL;
    for (*number = 0; (word = name_at(names, type, *number)) != NULL; ++*number)
        if (strcmp(word, name) == 0)
            return true;
    return false;
}

bool saved_name_read(const SavedNames *names, SavedType type, const char *name, int *number, GError **error)
{
    if (name == NULL)
        return refuse(error, "it must be a name in double quotes");
    if (type > SAVED_LEADER)
        return find_word(names, type, name, number) ||
               (type == SAVED_THROWN && find_word(names, SAVED_ERROR, name, number)) ||
               refuse(error, "unknown %s \"%.100s\"", noun_of(type), name);
    g_assert(names != NULL);
    const bool is_listed =
        type == SAVED_PARTITION
            ? find_partition(names, name, number)
            : look_up(names->index[type == SAVED_LEADER ? SAVED_CONSUMER : type], name, number);
    return is_listed || refuse(error, "the lineup has no %s \"%.100s\"", noun_of(type), name);
}
