#include "import/describe/members.h"

#include "engine/text.h"
#include "import/core/facts.h"
#include "import/core/files.h"
#include "import/core/notes.h"
#include "import/core/origin.h"
#include "import/core/state.h"
#include "import/describe/rows.h"
#include "import/settings/placeholders.h"
#include "import/settings/setting.h"
#include "scenario/json/json.h"

#include <math.h>
#include <string.h>

/* The rows that one run of the tool printed. */
typedef struct GroupSnapshot {
    const DescribeRow *rows;
    guint count;
    bool has_members;
    double offsets; /* the sum of its log ends, which only grows with time */
} GroupSnapshot;

/* The snapshot that begins at a row ends with its table, or where one of its partitions comes again. */
static GroupSnapshot snapshot_at(const GArray *rows, guint from)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GroupSnapshot snapshot = {.rows = &g_array_index(rows, DescribeRow, from)};
    for (; from + snapshot.count < rows->len; snapshot.count++) {
        const DescribeRow *row = &snapshot.rows[snapshot.count];
        if (row->table != snapshot.rows->table ||
            (row->topic != NULL && !row->lists_members &&
             !g_hash_table_add(seen, g_strdup_printf("%s-%d", row->topic, row->partition))))
            break;
        snapshot.has_members |= row->member != NULL;
        snapshot.offsets += (double)MAX(row->end, 0);
    }
    return snapshot;
}

static bool is_better(const GroupSnapshot *one, const GroupSnapshot *other)
{
    if (one->has_members != other->has_members)
        return one->has_members;
    if (one->rows->is_rebalancing != other->rows->is_rebalancing)
        return other->rows->is_rebalancing;
    if (one->rows->lists_members != other->rows->lists_members)
        return one->rows->lists_members;
    return one->offsets >= other->offsets;
}

/* Chooses the latest snapshot that shows members, and if possible not one of a rebalance, which shows some or
 * none. A table of
 * --members is preferred, as it is complete. */
static GroupSnapshot best_snapshot(const GArray *rows)
{
    g_assert(rows->len > 0);
    GroupSnapshot best = snapshot_at(rows, 0);
    for (guint from = best.count; from < rows->len;) {
        const GroupSnapshot next = snapshot_at(rows, from);
        if (is_better(&next, &best))
            best = next;
        from += next.count;
    }
    return best;
}

typedef struct HostCensus {
    int members;
    int processes;
} HostCensus;

typedef struct MemberCensus {
    const DescribeRow *first; /* the first row that has a member */
    int members;
    int processes;
    int most_threads;
    int common_threads; /* the greatest number that divides the members of every host into its processes */
    int partitions;     /* of the largest topic */
    int partitions_held;
    bool all_are_static;
    bool all_have_epochs;
} MemberCensus;

static int greatest_divisor(int one, int other)
{
    while (other > 0) {
        const int rest = one % other;
        one = other;
        other = rest;
    }
    return one;
}

/* Pods behind one address look like one host. The Java client and Spring number the consumers of a process,
 * so a numbered client id that comes again on a host shows another process. */
static void count_member(GHashTable *hosts, GHashTable *clients, const DescribeRow *row)
{
    const char *address = row->host != NULL ? row->host : row->member;
    if (!g_hash_table_contains(hosts, address))
        g_hash_table_insert(hosts, (void *)address, g_new0(HostCensus, 1));
    HostCensus *host = g_hash_table_lookup(hosts, address);
    host->members++;
    host->processes = MAX(host->processes, 1);
    const char *dash = row->client != NULL ? strrchr(row->client, '-') : NULL;
    if (dash == NULL || !text_consists_of(dash + 1, G_CSET_DIGITS))
        return;
    g_autofree char *name = g_strconcat(address, " ", row->client, NULL);
    if (!g_hash_table_contains(clients, name))
        g_hash_table_insert(clients, g_strdup(name), g_new0(int, 1));
    int *namesakes = g_hash_table_lookup(clients, name);
    ++*namesakes;
    host->processes = MAX(host->processes, *namesakes);
}

static MemberCensus take_census(const GroupSnapshot *snapshot)
{
    g_autoptr(GHashTable) members = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) hosts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GHashTable) clients = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    MemberCensus census = {.all_are_static = true, .all_have_epochs = true};
    for (const DescribeRow *row = snapshot->rows; row < snapshot->rows + snapshot->count; row++) {
        census.partitions = MAX(census.partitions, row->partition + 1);
        if (row->member == NULL || !g_hash_table_add(members, (void *)row->member))
            continue;
        if (census.members++ == 0)
            census.first = row;
        census.partitions_held = (int)MIN((int64_t)census.partitions_held + row->partitions_held, INT32_MAX);
        census.all_are_static &= row->is_static;
        census.all_have_epochs &= row->has_epoch;
        count_member(hosts, clients, row);
    }
    /* Sums, maxima and divisors do not depend on the table's order. */
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, hosts);
    for (void *value = NULL; g_hash_table_iter_next(&iterator, NULL, &value);) {
        const HostCensus *host = value;
        const int threads = (host->members + host->processes - 1) / host->processes;
        census.processes += host->processes;
        census.most_threads = MAX(census.most_threads, threads);
        census.common_threads =
            greatest_divisor(greatest_divisor(census.common_threads, threads), host->members);
    }
    return census;
}

/* The threads of a pod, where no setting gives them. */
static int threads_seen(const Import *import, const MemberCensus *census, bool may_hide_members)
{
    /* Threads that shared one static id would fence each other, so each such member is a process. */
    const char *instance = fact_text(import, "group.instance.id");
    if (instance != NULL && strstr(instance, "{thread}") == NULL && strstr(instance, "{name}") == NULL)
        return 1;
    if (may_hide_members)
        return census->most_threads;
    const int replicas = (int)fact_number(import, "count", 0);
    return replicas > census->processes && census->members % replicas == 0 ? census->members / replicas
                                                                           : census->common_threads;
}

static void take_size(Import *import, const MemberCensus *census, Origin origin)
{
    /* The table of offsets leaves out members without partitions, which a group has once it outnumbers
     * them. */
    const bool may_hide_members = !census->first->lists_members && census->members >= census->partitions;
    const Fact *setting = fact_find(import, "threads");
    const bool is_set = setting != NULL && setting->trust != TRUST_ASSUMED;
    const int threads =
        is_set ? (int)fact_number(import, "threads", 1) : threads_seen(import, census, may_hide_members);
    const int pods = MAX(census->processes, (int)ceil((double)census->members / threads));
    if (!is_set && (threads > 1 || setting != NULL))
        fact_state(import, "threads", cJSON_CreateNumber(threads), origin, TRUST_SEEN_FROM_OUTSIDE);
    fact_state(import, "count", cJSON_CreateNumber(pods), origin, TRUST_SEEN_FROM_OUTSIDE);
    if (!is_set && census->most_threads > 1)
        note_add(
            import, REMARK("pods-from-hosts", origin, "threads"),
            "by their HOST, the %d members are taken as %d pod%s of %d thread%s; pods behind one address "
            "look like one%s",
            census->members, pods, pods > 1 ? "s" : "", threads, threads > 1 ? "s" : "",
            may_hide_members ? ", and only --members lists those without partitions" : "");
}

void describe_take_members(Import *import, const GArray *rows)
{
    const GroupSnapshot snapshot = best_snapshot(rows);
    const MemberCensus census = take_census(&snapshot);
    if (census.first == NULL) {
        note_add(
            import, WARNING("no-members", origin_at(snapshot.rows->file, snapshot.rows->line), "count"),
            "the group has no members, or is rebalancing, so the table shows neither its pods nor whether it "
            "still reads every topic for which it has offsets");
        return;
    }
    const Origin origin = origin_at(census.first->file, census.first->line);
    take_size(import, &census, origin);
    if (census.first->is_rebalancing)
        note_add(import, WARNING("rebalancing", origin, "count"),
                 "the group is rebalancing, so the table may show more or fewer members than it usually has");
    if (census.all_are_static)
        fact_assume(import, "group.instance.id", cJSON_CreateString("{name}"));
    if (census.all_have_epochs && settings_accept(import->family->settings, "group.protocol"))
        setting_take(import, "group.protocol", &(Resolved){.text = "consumer"}, origin,
                     TRUST_SEEN_FROM_OUTSIDE);
    /* Without --verbose the members' table names no topic, and only counts the partitions. */
    if (import->topics->len == 0 && census.partitions_held > 0)
        fact_assume(import, "topics/events/partitions", cJSON_CreateNumber(census.partitions_held));
}
