/* Shrinks a find to fewer entries, processes, threads, topics, partitions and brokers, and less going on in
 * the background. */
#include "scenario/override/derive.h"
#include "scenario/override/override.h"
#include "study/hunt/shrink.h"

#include <string.h>

/* Who leads, and who holds which partition, goes by names and random ids, and a smaller group deals them
 * anew. */
enum { DEALS = 6 };

/* Every count that is shrunk is 1 by default, and a user may write one as text. */
static int count_in(const Document *group, Scope scope, const char *key)
{
    const Value value = document_value(group, scope, key);
    return value.kind == VALUE_NUMBER ? (int)value.number
           : value.kind == VALUE_TEXT ? (int)g_ascii_strtod(value.text, NULL)
                                      : 1;
}

/* Returns the number of the process if the fault befalls a single one of that entry, and otherwise -1. */
static int process_number(const Shrinker *shrinker, const Fault *fault, const char *entry)
{
    if (fault_is_of_broker(fault) || strcmp(fault->who, entry) == 0 ||
        strcmp(baseline_actor(shrinker->rules.baseline, fault->who)->entry, entry) != 0)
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
    HuntRules rules = shrinker->rules;
    rules.demands = *shrinker->demands;
    g_auto(ScheduleRun) quiet = {.schedule = {.group = group, .seed = shrinker->best.schedule.seed}};
    schedule_runs_play(&rules, &quiet, 1);
    return !quiet.misfired && !quiet.breach.broken && (!quiet.falls_behind || shrinker->fell_behind);
}

/* Takes `smaller` over. `entry` is the one whose count has fallen, or NULL. */
static bool offer_group(Shrinker *shrinker, Document *smaller, const char *entry)
{
    g_autoptr(Document) group = smaller;
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(ScheduleRun));
    for (int deal = 0; deal < DEALS; deal++) {
        ScheduleRun candidate = {.schedule = shrinker->best.schedule};
        candidate.schedule.group = group;
        candidate.schedule.seed += (uint64_t)deal;
        if (entry == NULL ||
            recast(shrinker, &candidate.schedule, entry, count_in(group, in_entry(entry), "count"), deal))
            g_array_append_val(candidates, candidate);
    }
    if (candidates->len == 0 || shrinker_is_spent(shrinker) || !is_sound(shrinker, group) ||
        !shrinker_offer(shrinker, candidates))
        return false;
    g_clear_pointer(&shrinker->group, document_free);
    shrinker->group = g_steal_pointer(&group);
    return true;
}

static void halve_traffic(Document *group)
{
    g_autoptr(Override) halving = override_new("rate", value_of_factor(0.5));
    override_apply(halving, group, NULL);
    derive_forget_overrides(group);
}

/* Steps a count down by halves. Fewer consumers or partitions may need less traffic to keep up. */
static bool lower(Shrinker *shrinker, Scope scope, const char *key)
{
    const int present = count_in(shrinker->best.schedule.group, scope, key);
    const char *entry = strcmp(key, "count") == 0 ? scope.name : NULL;
    for (int step = present - 1; step > 0; step /= 2) {
        for (int lighter = 0; lighter <= (scope.kind != SCOPE_CLUSTER); lighter++) {
            Document *group = document_copy(shrinker->best.schedule.group);
            derive_set(group, scope, key, value_of_number(present - step));
            if (lighter)
                halve_traffic(group);
            if (offer_group(shrinker, group, entry))
                return true;
        }
    }
    return false;
}

static bool drop_key(Shrinker *shrinker, Scope scope, const char *key)
{
    if (document_value(shrinker->best.schedule.group, scope, key).kind == VALUE_UNSET)
        return false;
    Document *group = document_copy(shrinker->best.schedule.group);
    derive_unset(group, scope, key);
    return offer_group(shrinker, group, NULL);
}

static bool drop_part(Shrinker *shrinker, Scope scope)
{
    Document *group = document_copy(shrinker->best.schedule.group);
    derive_remove(group, scope);
    return offer_group(shrinker, group, NULL);
}

static bool shrink_entry(Shrinker *shrinker, Scope entry)
{
    if (drop_part(shrinker, entry))
        return true;
    bool progress = drop_key(shrinker, entry, "gc");
    progress |= drop_key(shrinker, entry, "slow_records");
    progress |= drop_key(shrinker, entry, "failure_share");
    while (lower(shrinker, entry, "count") || lower(shrinker, entry, "threads"))
        progress = true;
    return progress;
}

static bool shrink_topic(Shrinker *shrinker, Scope topic)
{
    if (drop_part(shrinker, topic))
        return true;
    bool progress = drop_key(shrinker, topic, "weights");
    while (lower(shrinker, topic, "partitions"))
        progress = true;
    return progress;
}

bool shrink_group(Shrinker *shrinker)
{
    /* Of the newcomers, the scenario that was played has only those that join. */
    g_auto(GStrv) entries = document_names(shrinker->best.variant->document, SCOPE_ENTRY);
    g_auto(GStrv) topics = document_names(shrinker->best.variant->document, SCOPE_TOPIC);
    bool progress = false;
    for (char **entry = entries; *entry != NULL; entry++)
        progress |= shrink_entry(shrinker, in_entry(*entry));
    for (char **topic = topics; *topic != NULL; topic++)
        progress |= shrink_topic(shrinker, in_topic(*topic));
    while (lower(shrinker, in_cluster(), "brokers"))
        progress = true;
    return progress;
}
