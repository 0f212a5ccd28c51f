#include "study/check/fixes/sizing.h"

#include "scenario/override/value.h"
#include "study/check/even_share.h"

enum { MOST_PODS = 1 << 20 };

static const EntrySpec *calm_entry_of(const Subject *subject)
{
    return &subject->check->service->calm->entries[subject_entry_number(subject)];
}

/* The fewest pods with which the busiest consumer gets at most that work; 0 if no number will do. */
static int fewest_pods(const Subject *subject, const GArray *topics, double work)
{
    const EntrySpec *entry = calm_entry_of(subject);
    const double others = other_consumers(subject->check->service->calm, entry);
    int too_few = 0;
    int enough = MOST_PODS;
    while (enough - too_few > 1) {
        const int pods = (too_few + enough) / 2;
        const PartitionShare largest =
            largest_share(topics, entry->spec, others + (double)pods * entry->threads);
        *(largest.work <= work ? &enough : &too_few) = pods;
    }
    return enough < MOST_PODS ? enough : 0;
}

static double wanted_work(const Subject *subject, double share)
{
    /* The hair's breadth keeps rounding from missing an exact step. */
    return (1 + 1e-9) * share * even_share(subject->check->service->calm, calm_entry_of(subject)).work;
}

int pods_for_share(const Subject *subject, double share)
{
    g_autoptr(GArray) topics = sized_topics(subject->check->service->calm, subject->spec);
    return fewest_pods(subject, topics, wanted_work(subject, share));
}

bool propose_pods(Proposals *fixes, int rank, const Subject *subject, double share)
{
    const int pods = pods_for_share(subject, share);
    if (pods > calm_entry_of(subject)->count)
        propose_number(fixes, rank, subject, size_key(subject), pods);
    return pods > 0;
}

/* The lightest topics keep their size for as long as one partition of each adds up to at most half of `work`.
 * The rest grow. */
static void choose_growing(GArray *topics, double work)
{
    double kept = 0;
    for (guint i = topics->len; i > 0; i--) {
        SizedTopic *sized = &g_array_index(topics, SizedTopic, i - 1);
        kept += sized_topic_partition_work(sized);
        sized->grows = kept > work / 2;
    }
}

void propose_partitions(Proposals *fixes, int rank, const Subject *subject, double share)
{
    const EntrySpec *entry = calm_entry_of(subject);
    g_autoptr(GArray) topics = sized_topics(subject->check->service->calm, subject->spec);
    choose_growing(topics, wanted_work(subject, share));
    const int pods = fewest_pods(subject, topics, wanted_work(subject, share));
    if (pods > entry->count)
        propose_number(fixes, rank, subject, size_key(subject), pods);
    const int64_t consumers = other_consumers(subject->check->service->calm, entry) +
                              (int64_t)MAX(pods, entry->count) * entry->threads;
    g_autoptr(GString) names = g_string_new("");
    for (guint i = 0; i < topics->len && pods > 0; i++) {
        const SizedTopic *grown = &g_array_index(topics, SizedTopic, i);
        if (!grown->grows || grown->partitions >= consumers)
            continue;
        g_autofree char *place = g_strdup_printf("topics/%s/partitions", grown->topic->name);
        propose_at(fixes, rank, place, value_of_number((double)consumers));
        g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", grown->topic->name);
    }
    g_autofree char *remark = g_strdup_printf(
        "More pods alone are not enough. More partitions in %s change which one a key goes to.", names->str);
    if (names->len > 0)
        propose_remark(fixes, rank, remark);
}
