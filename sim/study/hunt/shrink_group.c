/* Fewer entries, processes, threads, topics, partitions and brokers, and less going on in the background. */
#include "study/hunt/shrink.h"

#include <string.h>

/* Who leads, and who holds which partition, goes by names and random ids, and a smaller group deals them
 * anew. */
enum { DEALS = 6 };

static int number_of(const cJSON *object, const char *key)
{
    const cJSON *json = json_get(object, key);
    return cJSON_IsNumber(json)   ? (int)json->valuedouble
           : cJSON_IsString(json) ? (int)g_ascii_strtod(json->valuestring, NULL)
                                  : 1;
}

/* Its number, if the fault befalls a single process of that entry; otherwise -1. */
static int process_number(const Shrinker *shrinker, const Fault *fault, const char *entry)
{
    if (fault_is_of_broker(fault) || strcmp(fault->who, entry) == 0 ||
        strcmp(baseline_actor(shrinker->judge.baseline, fault->who)->entry, entry) != 0)
        return -1;
    return (int)g_ascii_strtoll(fault->who + strlen(entry) + 1, NULL, 10);
}

/* Gives the faults of each process to one of the first `count`, in their order and from the `deal`-th on. */
static bool recast(const Shrinker *shrinker, Schedule *schedule, const char *entry, int count, int deal)
{
    int numbers[LIMIT_FAULTS];
    g_autoptr(PartitionList) all = partition_list_new(schedule->count);
    for (int i = 0; i < schedule->count; i++)
        if ((numbers[i] = process_number(shrinker, &schedule->faults[i], entry)) >= 0)
            all->ids[all->count++] = numbers[i];
    g_autoptr(PartitionList) involved = partition_list_as_set(all);
    const bool may_stay = deal == 0 && involved->count > 0 && involved->ids[involved->count - 1] < count;
    for (int i = 0; i < schedule->count && !may_stay; i++) {
        for (int rank = 0; rank < involved->count; rank++) {
            g_autofree char *name = g_strdup_printf("%s-%d", entry, (rank + deal) % count);
            if (involved->ids[rank] == numbers[i])
                schedule->faults[i].who = g_intern_string(name);
        }
    }
    return involved->count <= count;
}

/* A group that fails by itself, or is newly overloaded, would be another finding. */
static bool is_sound(const Shrinker *shrinker, const Document *group)
{
    Judge judge = shrinker->judge;
    judge.demands = *shrinker->demands;
    g_auto(Attempt) quiet = {.schedule = {.group = group, .seed = shrinker->best.schedule.seed}};
    attempts_play(&judge, &quiet, 1);
    return !quiet.misfired && !quiet.breach.broken && (!quiet.falls_behind || shrinker->fell_behind);
}

/* Takes `smaller`. `entry` is the one whose count has fallen, or NULL. */
static bool offer_group(Shrinker *shrinker, Document *smaller, const char *entry)
{
    g_autoptr(Document) group = smaller;
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Attempt));
    for (int deal = 0; deal < DEALS; deal++) {
        Attempt candidate = {.schedule = shrinker->best.schedule};
        candidate.schedule.group = group;
        candidate.schedule.seed += (uint64_t)deal;
        if (entry == NULL ||
            recast(shrinker, &candidate.schedule, entry,
                   number_of(json_get(json_get(group->json, "consumers"), entry), "count"), deal))
            g_array_append_val(candidates, candidate);
    }
    if (candidates->len == 0 || shrinker_is_spent(shrinker) || !is_sound(shrinker, group) ||
        !shrinker_offer(shrinker, candidates))
        return false;
    g_clear_pointer(&shrinker->group, document_free);
    shrinker->group = g_steal_pointer(&group);
    return true;
}

/* A copy of the best's group, and in it the object at `section`, or at `section`/`name`. */
static Document *copy_at(const Shrinker *shrinker, const char *section, const char *name, cJSON **object)
{
    Document *copy = document_copy(shrinker->best.schedule.group);
    *object = name != NULL ? json_get(json_get(copy->json, section), name) : json_get(copy->json, section);
    return copy;
}

static void halve_traffic(Document *group)
{
    document_override(group, "rate=*0.5", NULL);
    g_clear_pointer(&group->as_loaded, cJSON_Delete);
}

/* Steps down by halves. Fewer consumers may need less traffic to keep up. */
static bool lower(Shrinker *shrinker, const char *section, const char *name, const char *key)
{
    const cJSON *parent = json_get(shrinker->best.schedule.group->json, section);
    const int present = number_of(name != NULL ? json_get(parent, name) : parent, key);
    const char *entry = strcmp(key, "count") == 0 ? name : NULL;
    for (int step = present - 1; step > 0; step /= 2) {
        for (int lighter = 0; lighter <= (name != NULL); lighter++) {
            cJSON *object = NULL;
            Document *group = copy_at(shrinker, section, name, &object);
            json_set(object, key, cJSON_CreateNumber(present - step));
            if (lighter)
                halve_traffic(group);
            if (offer_group(shrinker, group, entry))
                return true;
        }
    }
    return false;
}

static bool drop_key(Shrinker *shrinker, const char *section, const char *name, const char *key)
{
    cJSON *object = NULL;
    g_autoptr(Document) group = copy_at(shrinker, section, name, &object);
    if (json_get(object, key) == NULL)
        return false;
    cJSON_DeleteItemFromObjectCaseSensitive(object, key);
    return offer_group(shrinker, g_steal_pointer(&group), NULL);
}

static bool drop_topic(Shrinker *shrinker, const char *name)
{
    cJSON *topics = NULL;
    Document *group = copy_at(shrinker, "topics", NULL, &topics);
    cJSON_DeleteItemFromObjectCaseSensitive(topics, name);
    for (cJSON *entry = json_get(group->json, "consumers")->child; entry != NULL; entry = entry->next) {
        cJSON *list = json_get(entry, "topics");
        for (int i = cJSON_GetArraySize(list) - 1; i >= 0; i--)
            if (g_strcmp0(cJSON_GetStringValue(cJSON_GetArrayItem(list, i)), name) == 0)
                cJSON_DeleteItemFromArray(list, i);
    }
    return offer_group(shrinker, group, NULL);
}

static bool shrink_entry(Shrinker *shrinker, const char *name)
{
    if (drop_key(shrinker, "consumers", NULL, name))
        return true;
    bool progress = drop_key(shrinker, "consumers", name, "gc");
    progress |= drop_key(shrinker, "consumers", name, "slow_records");
    while (lower(shrinker, "consumers", name, "count") || lower(shrinker, "consumers", name, "threads"))
        progress = true;
    return progress;
}

static bool shrink_topic(Shrinker *shrinker, const char *name)
{
    if (drop_topic(shrinker, name))
        return true;
    bool progress = drop_key(shrinker, "topics", name, "weights");
    while (lower(shrinker, "topics", name, "partitions"))
        progress = true;
    return progress;
}

bool shrink_group(Shrinker *shrinker)
{
    /* It lists only the newcomers that join, and outlives the changes. */
    g_autoptr(Variant) before = variant_ref(shrinker->best.variant);
    const cJSON *json = before->document->json;
    bool progress = false;
    for (const cJSON *entry = json_get(json, "consumers")->child; entry != NULL; entry = entry->next)
        progress |= shrink_entry(shrinker, entry->string);
    for (const cJSON *topic = json_get(json, "topics")->child; topic != NULL; topic = topic->next)
        progress |= shrink_topic(shrinker, topic->string);
    while (lower(shrinker, "cluster", NULL, "brokers"))
        progress = true;
    return progress;
}
