/* How the run ends, where that needs an explanation: who holds what if that is uneven, and why an autoscaler
 * keeps its size. */
#include "kafka/behaviour.h"
#include "kafka/family.h"
#include "report/page/prose.h"
#include "report/story/own_words.h"
#include "report/story/sections.h"

#include <math.h>

enum { MOST_SHARES_TOLD = 4, MOST_GROUPS_TOLD = 2 };

/* Like numbers of partitions are called uneven when the busiest member has this many times its share of
 * records. */
#define UNEVEN_LOAD 1.5

/* Members of one entry that hold as many partitions each. */
typedef struct EqualHolders {
    const LineupEntry *entry;
    int partitions;
    int members;
    int first;
} EqualHolders;

/* How a group's partitions are spread over its running members. */
typedef struct Spread {
    GArray *shares;
    int members;
    int partitions;
    int fewest;
    int most;
    bool subscriptions_differ;
} Spread;

static void add_member(Spread *spread, const Lineup *lineup, int consumer, const PartitionList *held)
{
    const LineupEntry *entry = lineup_entry_of(lineup, consumer);
    guint place = 0;
    while (place < spread->shares->len &&
           (g_array_index(spread->shares, EqualHolders, place).entry != entry ||
            g_array_index(spread->shares, EqualHolders, place).partitions != held->count))
        place++;
    if (place == spread->shares->len)
        g_array_append_vals(spread->shares, &(EqualHolders){entry, held->count, 0, consumer}, 1);
    g_array_index(spread->shares, EqualHolders, place).members++;
    spread->members++;
    spread->partitions += held->count;
    spread->fewest = MIN(spread->fewest, held->count);
    spread->most = MAX(spread->most, held->count);
}

static Spread measure_spread(const RunResult *result, int group)
{
    const Lineup *lineup = result->lineup;
    Spread spread = {.shares = g_array_new(FALSE, FALSE, sizeof(EqualHolders)), .fewest = G_MAXINT};
    for (int consumer = 0; consumer < lineup->consumer_count; consumer++) {
        const PartitionList *held = result->final_assignment->pdata[consumer];
        if (held == NULL || result->final_groups[consumer] != group)
            continue;
        add_member(&spread, lineup, consumer, held);
        const int topics = lineup_entry_of(lineup, consumer)->topic_count;
        spread.subscriptions_differ |= topics > 0 && topics != lineup->groups[group].topics.count;
    }
    return spread;
}

static void append_shares(GString *text, const Lineup *lineup, const Spread *spread)
{
    for (guint i = 0; i < MIN(spread->shares->len, MOST_SHARES_TOLD); i++) {
        const EqualHolders *share = &g_array_index(spread->shares, EqualHolders, i);
        const Text held =
            share->partitions > 0 ? prose_count(share->partitions, "partition") : (Text){"none"};
        g_string_append(text, i > 0 ? "; " : "");
        if (share->members == 1)
            g_string_append_printf(text, "%s holds %s",
                                   lineup->consumers[lineup_namesake(lineup, share->first)].name, held.text);
        else
            g_string_append_printf(text, "%d of %s hold %s%s", share->members, share->entry->name, held.text,
                                   share->partitions > 0 ? " each" : "");
    }
    g_string_append(text, spread->shares->len > MOST_SHARES_TOLD ? "; and so on." : ".");
}

static void append_order(GString *text, const Lineup *lineup, const char *assignor)
{
    const bool has_static_members =
        !release_exists(lineup->client) ||
        settings_find(lineup->client.family->settings, "group.instance.id") != NULL;
    g_string_append_printf(text, " %s serves members in the order of their ids, which begin with ", assignor);
    story_append_spelt(text, lineup,
                       has_static_members ? "group.instance.id or else client.id." : "client.id.");
}

static void append_reason(GString *text, const Lineup *lineup, const Spread *spread, Assignor assignor,
                          int topics)
{
    const bool deals_by_topic =
        release_exists(lineup->client) && behaviour_of_client(lineup->client).assignor.round_robin_restarts;
    const bool is_range = assignor == ASSIGNOR_RANGE;
    const bool goes_by_order =
        is_range || assignor == ASSIGNOR_ROUND_ROBIN || assignor == ASSIGNOR_OVER_LEADERS_TOPICS;
    if (spread->members > spread->partitions)
        g_string_append_printf(text, " A partition has one owner, and %d members share %s.", spread->members,
                               prose_count(spread->partitions, "partition").text);
    if (spread->subscriptions_differ)
        g_string_append(text, " The members subscribe to different topics.");
    if (assignor == TRACE_UNKNOWN_ASSIGNOR)
        return;
    const char *name = story_assignor(lineup, assignor);
    if ((is_range || (goes_by_order && deals_by_topic)) && topics > 1 && spread->most > 1)
        g_string_append_printf(
            text,
            " %s shares out each topic by itself, so the same members get the surplus of every topic. %s",
            name,
            deals_by_topic ? "This library's other assignor does so too."
                           : "A round-robin or sticky assignor would spread it.");
    else if (spread->members > spread->partitions && goes_by_order)
        append_order(text, lineup, name);
    else if (spread->members > spread->partitions)
        g_string_append_printf(text, " %s leaves partitions with the members that had them.", name);
}

static bool append_spread(GString *out, const RunResult *result, int group)
{
    const Lineup *lineup = result->lineup;
    const GroupResult *end = &result->groups[group];
    const Spread spread = measure_spread(result, group);
    g_autoptr(GArray) shares = spread.shares;
    g_autoptr(GString) text = g_string_new("");
    const double fair_rate = end->total_rate * spread.most / MAX(spread.partitions, 1);
    if (spread.members > 1 && spread.partitions > 0 &&
        (spread.most - spread.fewest > 1 || spread.fewest == 0)) {
        append_shares(text, lineup, &spread);
        append_reason(text, lineup, &spread, end->assignor, lineup->groups[group].topics.count);
    }
    if (end->busiest_rate >= UNEVEN_LOAD * fair_rate && fair_rate > 0 && spread.most - spread.fewest <= 1)
        g_string_append_printf(
            text,
            " %s gets %.0f%% of the records, as one of %d members: an assignor counts partitions, "
            "and not their records.",
            lineup->consumers[lineup_namesake(lineup, end->busiest)].name,
            100 * end->busiest_rate / end->total_rate, spread.members);
    if (text->len == 0)
        return false;
    g_autofree char *named =
        lineup->group_count > 1 ? g_strdup_printf("[%s] %s", lineup->groups[group].name, text->str) : NULL;
    prose_wrap(out, "  uneven      ", named != NULL ? named : text->str);
    return true;
}

static char *describe_hold(const LineupEntry *entry, const AutoscalerHold *hold)
{
    switch (hold->cause) {
    case CAUSE_AT_MAX:
        return g_strdup("it is at its \"max\"");
    case CAUSE_PARTITION_CAP:
        return g_strdup_printf("KEDA asks for no more pods than there are partitions (%d)",
                               hold->partition_cap);
    case CAUSE_NEAR_PARTITION_CAP:
        return g_strdup_printf(
            "KEDA asks for no more pods than there are partitions (%d), and the HPA ignores "
            "a change of under %g%%",
            hold->partition_cap, 100 * entry->tolerance);
    case CAUSE_TOLERANCE:
        return g_strdup_printf("the HPA ignores a change of under %g%%", 100 * entry->tolerance);
    case CAUSE_EVEN_DISTRIBUTION:
        return g_strdup("KEDA asks only for sizes that divide the partitions");
    case CAUSE_SCALE_UP_WINDOW:
        return g_strdup("the HPA grows only when lag has been high for its whole scale-up window");
    case CAUSE_SCALING_POLICY:
        return g_strdup("the HPA's policy limits how fast it may change");
    case CAUSE_NOT_ACTIVATED:
        return g_strdup("KEDA starts the first pod only above its activation threshold");
    case CAUSE_LAG_UNKNOWN:
        return g_strdup("the autoscaler cannot read the lag while the group has no coordinator");
    default:
        return NULL;
    }
}

/* A size that is held above what the lag asks for delays no record, and the pod-hours show its cost. */
static void append_hold(GString *out, const RunResult *result, int number)
{
    const Lineup *lineup = result->lineup;
    const LineupEntry *entry = &lineup->entries[number];
    const EntryResult *end = &result->entries[number];
    const bool is_too_small = end->hold.wanted_pods > end->pods || end->hold.cause == CAUSE_LAG_UNKNOWN;
    g_autofree char *reason = is_too_small ? describe_hold(entry, &end->hold) : NULL;
    if (reason == NULL)
        return;
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "%s has been kept at %s since %s", entry->name, prose_count(end->pods, "pod").text,
                    prose_time(lineup, end->hold.since).text);
    if (end->hold.cause != CAUSE_LAG_UNKNOWN)
        g_string_append_printf(text, ", though a lag of %s then asked for %s",
                               units_count((double)end->hold.lag).text,
                               units_count(ceil(end->hold.wanted_pods)).text);
    g_string_append_printf(text, ": %s.", reason);
    prose_wrap(out, "  autoscaler  ", text->str);
}

void story_append_ending(GString *out, const RunResult *result)
{
    const Lineup *lineup = result->lineup;
    g_autoptr(GString) ending = g_string_new("");
    for (int group = 0, told = 0; group < lineup->group_count && told < MOST_GROUPS_TOLD; group++)
        told += result->groups[group].is_stable && append_spread(ending, result, group);
    for (int entry = 0; entry < lineup->entry_count; entry++)
        append_hold(ending, result, entry);
    if (ending->len > 0)
        g_string_append_printf(out, "\nAt the end\n%s", ending->str);
}
