/* How many pods and partitions would take load off the busiest consumer. These are first guesses, which
 * simulation then tries. Capacity is a staircase: what counts is which partitions that consumer holds. */
#include "study/check/internal.h"

enum { MOST_PODS = 1 << 20 };

typedef struct TopicShare {
    const TopicSpec *topic;
    int partitions;
    bool grows; /* to a partition for each consumer */
} TopicShare;

static double partition_rate(const TopicShare *share)
{
    return share->topic->traffic.rate / share->partitions;
}

static int heaviest_first(const void *a, const void *b)
{
    return (partition_rate(a) < partition_rate(b)) - (partition_rate(a) > partition_rate(b));
}

static GArray *shares_of(const Scenario *calm, const ConsumerSpec *spec)
{
    GArray *shares = g_array_new(FALSE, FALSE, sizeof(TopicShare));
    for (int i = 0; i < spec->topics.count; i++) {
        const TopicSpec *topic = &calm->topics[spec->topics.topics[i]];
        const TopicShare share = {topic, traffic_most_partitions(&topic->traffic), false};
        g_array_append_val(shares, share);
    }
    g_array_sort(shares, heaviest_first);
    return shares;
}

bool entries_share_work(const Scenario *scenario, const EntrySpec *one, const EntrySpec *other)
{
    return scenario_group_of(scenario, one->spec, one->first_consumer) ==
               scenario_group_of(scenario, other->spec, other->first_consumer) &&
           topic_set_equal(&one->spec->topics, &other->spec->topics);
}

/* Those of other entries that read the same topics in the same group. */
static int other_consumers(const Scenario *calm, const EntrySpec *entry)
{
    int consumers = 0;
    for (const EntrySpec *other = calm->entries; other < calm->entries + calm->entry_count; other++)
        if (other != entry && other->start < calm->duration && entries_share_work(calm, entry, other))
            consumers += other->count * other->threads;
    return consumers;
}

static double partitions_among(const TopicShare *share, double consumers)
{
    return share->grows ? fmax(share->partitions, consumers) : share->partitions;
}

/* Range gives the odd partition of every topic to one consumer. The others even out the total. */
static Holding largest_holding(const GArray *shares, const ConsumerSpec *spec, double consumers)
{
    double total = 0;
    for (guint i = 0; i < shares->len; i++)
        total += partitions_among(&g_array_index(shares, TopicShare, i), consumers);
    const bool is_range = spec->settings.group_protocol == PROTOCOL_CLASSIC &&
                          spec->settings.assignors.items[0] == ASSIGNOR_RANGE;
    const double most = is_range ? total : ceil(total / consumers);
    Holding holding = {0};
    for (guint i = 0; i < shares->len; i++) {
        const TopicShare *share = &g_array_index(shares, TopicShare, i);
        const double partitions = partitions_among(share, consumers);
        const double held = fmin(ceil(partitions / consumers), most - holding.partitions);
        holding.partitions += (int)held;
        holding.rate += share->topic->traffic.rate * held / partitions;
    }
    return holding;
}

Holding even_holding(const Scenario *calm, const EntrySpec *entry)
{
    g_autoptr(GArray) shares = shares_of(calm, entry->spec);
    return largest_holding(shares, entry->spec,
                           MAX(other_consumers(calm, entry) + entry->count * entry->threads, 1));
}

static const EntrySpec *calm_entry_of(const Subject *subject)
{
    return &subject->audit->bench->calm->entries[subject->entry - subject->scenario->entries];
}

/* The fewest with which the busiest consumer gets at most that rate; 0 if no number will do. */
static int fewest_pods(const Subject *subject, const GArray *shares, double rate)
{
    const EntrySpec *entry = calm_entry_of(subject);
    const double others = other_consumers(subject->audit->bench->calm, entry);
    int too_few = 0;
    int enough = MOST_PODS;
    while (enough - too_few > 1) {
        const int pods = (too_few + enough) / 2;
        const Holding holding = largest_holding(shares, entry->spec, others + (double)pods * entry->threads);
        *(holding.rate <= rate ? &enough : &too_few) = pods;
    }
    return enough < MOST_PODS ? enough : 0;
}

static double wanted_rate(const Subject *subject, double share)
{
    /* The hair's breadth keeps rounding from missing an exact step. */
    return (1 + 1e-9) * share * even_holding(subject->audit->bench->calm, calm_entry_of(subject)).rate;
}

int pods_for_share(const Subject *subject, double share)
{
    g_autoptr(GArray) shares = shares_of(subject->audit->bench->calm, subject->spec);
    return fewest_pods(subject, shares, wanted_rate(subject, share));
}

const char *size_key(const Subject *subject)
{
    return subject->entry->autoscale != NULL ? "autoscale/max" : "count";
}

bool case_edit_pods(Case *item, int remedy, const Subject *subject, double share)
{
    const int pods = pods_for_share(subject, share);
    if (pods > calm_entry_of(subject)->count)
        case_edit_number(item, remedy, subject, size_key(subject), pods);
    return pods > 0;
}

/* The heaviest topics grow, until a partition of each of the others leaves half of the rate to them. */
static void choose_growing(GArray *shares, double rate)
{
    double kept = 0;
    for (guint i = shares->len; i > 0; i--) {
        TopicShare *share = &g_array_index(shares, TopicShare, i - 1);
        kept += partition_rate(share);
        share->grows = kept > rate / 2;
    }
}

void case_edit_partitions(Case *item, int remedy, const Subject *subject, double share)
{
    const EntrySpec *entry = calm_entry_of(subject);
    g_autoptr(GArray) shares = shares_of(subject->audit->bench->calm, subject->spec);
    choose_growing(shares, wanted_rate(subject, share));
    const int pods = fewest_pods(subject, shares, wanted_rate(subject, share));
    if (pods > entry->count)
        case_edit_number(item, remedy, subject, size_key(subject), pods);
    const int64_t consumers = other_consumers(subject->audit->bench->calm, entry) +
                              (int64_t)MAX(pods, entry->count) * entry->threads;
    g_autoptr(GString) names = g_string_new("");
    for (guint i = 0; i < shares->len && pods > 0; i++) {
        const TopicShare *grown = &g_array_index(shares, TopicShare, i);
        if (!grown->grows || grown->partitions >= consumers)
            continue;
        g_autofree char *place = g_strdup_printf("topics/%s/partitions", grown->topic->name);
        g_autofree char *number = g_strdup_printf("%" G_GINT64_FORMAT, (gint64)consumers);
        case_edit_place(item, remedy, place, number);
        g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", grown->topic->name);
    }
    g_autofree char *remark = g_strdup_printf(
        "More pods alone are not enough. More partitions in %s change which one a key goes to.", names->str);
    if (names->len > 0)
        case_remark(item, remedy, remark);
}
