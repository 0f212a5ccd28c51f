/* How the run ends, where that needs an explanation: who holds what if that is uneven, and why an autoscaler
 * keeps its size. */
#include "report/page/prose.h"
#include "report/story/story.h"

#include <math.h>

enum { MOST_SHARES_TOLD = 4, MOST_GROUPS_TOLD = 2 };

/* Like numbers of partitions are called uneven when the busiest member has this many times its share of
 * records. */
#define UNEVEN_LOAD 1.5

/* Members of one entry that hold as many partitions each. */
typedef struct Share {
    const EntrySpec *entry;
    int partitions;
    int members;
    int first;
} Share;

typedef struct Spread {
    GArray *shares;
    int members;
    int partitions;
    int fewest;
    int most;
    int busiest;
    double busiest_rate;
    double total_rate;
    bool subscriptions_differ;
} Spread;

static double rate_of(const Scenario *scenario, const PartitionList *held)
{
    double records = 0;
    for (int i = 0; i < held->count; i++) {
        const TopicSpec *topic = scenario_topic_of(scenario, held->ids[i]);
        const Traffic *traffic = &topic->traffic;
        records +=
            traffic_mass(traffic, scenario->duration) *
            traffic_share(traffic, held->ids[i] - topic->first_partition, traffic_most_partitions(traffic));
    }
    return records / micros_to_seconds(scenario->duration);
}

static void add_member(Spread *spread, const Scenario *scenario, int consumer, const PartitionList *held)
{
    const EntrySpec *entry = scenario_process_of(scenario, consumer)->entry;
    guint place = 0;
    while (place < spread->shares->len &&
           (g_array_index(spread->shares, Share, place).entry != entry ||
            g_array_index(spread->shares, Share, place).partitions != held->count))
        place++;
    if (place == spread->shares->len)
        g_array_append_vals(spread->shares, &(Share){entry, held->count, 0, consumer}, 1);
    g_array_index(spread->shares, Share, place).members++;
    spread->members++;
    spread->partitions += held->count;
    spread->fewest = MIN(spread->fewest, held->count);
    spread->most = MAX(spread->most, held->count);
    const double rate = rate_of(scenario, held);
    spread->total_rate += rate;
    if (rate > spread->busiest_rate) {
        spread->busiest = consumer;
        spread->busiest_rate = rate;
    }
}

static Spread measure_spread(const Scenario *scenario, const RunResult *result, int group)
{
    Spread spread = {.shares = g_array_new(FALSE, FALSE, sizeof(Share)), .fewest = G_MAXINT};
    for (int consumer = 0; consumer < scenario->consumer_count; consumer++) {
        const PartitionList *held = result->final_assignment->pdata[consumer];
        if (held == NULL || result->final_groups[consumer] != group)
            continue;
        add_member(&spread, scenario, consumer, held);
        spread.subscriptions_differ |= scenario_process_of(scenario, consumer)->entry->spec->topics.count !=
                                       scenario->groups[group].topics.count;
    }
    return spread;
}

static void append_shares(GString *text, const Scenario *scenario, const Spread *spread)
{
    for (guint i = 0; i < MIN(spread->shares->len, MOST_SHARES_TOLD); i++) {
        const Share *share = &g_array_index(spread->shares, Share, i);
        const Text held =
            share->partitions > 0 ? prose_count(share->partitions, "partition") : (Text){"none"};
        g_string_append(text, i > 0 ? "; " : "");
        if (share->members == 1)
            g_string_append_printf(text, "%s holds %s",
                                   scenario->consumers[scenario_first_twin(scenario, share->first)].name,
                                   held.text);
        else
            g_string_append_printf(text, "%d of %s hold %s%s", share->members, share->entry->name, held.text,
                                   share->partitions > 0 ? " each" : "");
    }
    g_string_append(text, spread->shares->len > MOST_SHARES_TOLD ? "; and so on." : ".");
}

static void append_reason(GString *text, const Spread *spread, Assignor assignor, int topics)
{
    const char *name = assignor_class_name(assignor);
    const bool is_range = assignor == ASSIGNOR_RANGE;
    const bool goes_by_order = is_range || assignor == ASSIGNOR_ROUND_ROBIN;
    if (spread->members > spread->partitions)
        g_string_append_printf(text, " A partition has one owner, and %d members share %s.", spread->members,
                               prose_count(spread->partitions, "partition").text);
    if (spread->subscriptions_differ)
        g_string_append(text, " The members subscribe to different topics.");
    if (is_range && topics > 1 && spread->most > 1)
        g_string_append_printf(
            text,
            " %s shares out each topic by itself, so the same members get the surplus of every "
            "topic. A round-robin or sticky assignor would spread it.",
            name);
    else if (spread->members > spread->partitions && goes_by_order)
        g_string_append_printf(
            text,
            " %s serves members in the order of their ids, which begin with group.instance.id "
            "or else client.id.",
            name);
    else if (spread->members > spread->partitions)
        g_string_append_printf(text, " %s leaves partitions with the members that had them.", name);
}

static bool append_spread(GString *out, const Scenario *scenario, const RunResult *result, int group)
{
    const Spread spread = measure_spread(scenario, result, group);
    g_autoptr(GArray) shares = spread.shares;
    g_autoptr(GString) text = g_string_new("");
    const double fair_rate = spread.total_rate * spread.most / MAX(spread.partitions, 1);
    if (spread.members > 1 && (spread.most - spread.fewest > 1 || spread.fewest == 0)) {
        append_shares(text, scenario, &spread);
        append_reason(text, &spread, result->groups[group].assignor, scenario->groups[group].topics.count);
    }
    if (spread.busiest_rate >= UNEVEN_LOAD * fair_rate && fair_rate > 0 && spread.most - spread.fewest <= 1)
        g_string_append_printf(
            text,
            " %s gets %.0f%% of the records, as one of %d members: an assignor counts partitions, "
            "and not their records.",
            scenario->consumers[scenario_first_twin(scenario, spread.busiest)].name,
            100 * spread.busiest_rate / spread.total_rate, spread.members);
    if (text->len == 0)
        return false;
    g_autofree char *named = scenario->group_count > 1
                                 ? g_strdup_printf("[%s] %s", scenario->groups[group].name, text->str)
                                 : NULL;
    prose_wrap(out, "  uneven      ", named != NULL ? named : text->str);
    return true;
}

static char *describe_hold(const AutoscaleSpec *spec, const Hold *hold)
{
    switch (hold->cause) {
    case CAUSE_AT_MAX:
        return g_strdup("it is at its \"max\"");
    case CAUSE_PARTITION_CAP:
        return g_strdup_printf("KEDA asks for no more pods than there are partitions (%d)", hold->partitions);
    case CAUSE_NEAR_PARTITION_CAP:
        return g_strdup_printf(
            "KEDA asks for no more pods than there are partitions (%d), and the HPA ignores "
            "a change of under %g%%",
            hold->partitions, 100 * spec->tolerance);
    case CAUSE_TOLERANCE:
        return g_strdup_printf("the HPA ignores a change of under %g%%", 100 * spec->tolerance);
    case CAUSE_EVEN_DISTRIBUTION:
        return g_strdup("KEDA asks only for sizes that divide the partitions");
    case CAUSE_SCALE_UP_WINDOW:
        return g_strdup("the HPA grows only when lag has been high for its whole scale-up window");
    case CAUSE_SCALING_POLICY:
        return g_strdup("the HPA's policy limits how fast it may change");
    case CAUSE_NOT_ACTIVATED:
        return g_strdup("KEDA starts the first pod only above its activation threshold");
    case CAUSE_LAG_UNKNOWN:
        return g_strdup("KEDA cannot read the lag while the group has no coordinator");
    default:
        return NULL;
    }
}

/* A size that is held above what the lag asks for delays no record, and the pod-hours show its cost. */
static void append_hold(GString *out, const Scenario *scenario, const RunResult *result, int number)
{
    const EntrySpec *entry = &scenario->entries[number];
    const EntryResult *end = &result->entries[number];
    const bool is_too_small = end->hold.wish > end->pods || end->hold.cause == CAUSE_LAG_UNKNOWN;
    g_autofree char *reason = is_too_small ? describe_hold(entry->autoscale, &end->hold) : NULL;
    if (reason == NULL)
        return;
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "%s has been kept at %s since %s", entry->name, prose_count(end->pods, "pod").text,
                    prose_moment(end->hold.since, scenario->duration).text);
    if (end->hold.cause != CAUSE_LAG_UNKNOWN)
        g_string_append_printf(text, ", though a lag of %s then asked for %s",
                               units_count((double)end->hold.lag).text,
                               units_count(ceil(end->hold.wish)).text);
    g_string_append_printf(text, ": %s.", reason);
    prose_wrap(out, "  autoscaler  ", text->str);
}

void story_append_ending(GString *out, const Scenario *scenario, const RunResult *result)
{
    g_autoptr(GString) ending = g_string_new("");
    for (int group = 0, told = 0; group < scenario->group_count && told < MOST_GROUPS_TOLD; group++)
        told += result->groups[group].is_stable && append_spread(ending, scenario, result, group);
    for (int entry = 0; entry < scenario->entry_count; entry++)
        append_hold(ending, scenario, result, entry);
    if (ending->len > 0)
        g_string_append_printf(out, "\nAt the end\n%s", ending->str);
}
