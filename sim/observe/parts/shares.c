#include "observe/parts/shares.h"

void shares_init(Shares *shares, RunResult *result, const Episodes *episodes)
{
    const Lineup *lineup = result->lineup;
    *shares = (Shares){.result = result,
                       .episodes = episodes,
                       .clients = g_new0(Release, (size_t)lineup->consumer_count),
                       .group_partitions = g_new0(PartitionShares, (size_t)lineup->group_partition_count),
                       .groups = g_new0(GroupShares, (size_t)lineup->group_count)};
    for (int group = 0; group < lineup->group_count; group++)
        shares->groups[group].assignor = TRACE_UNKNOWN_ASSIGNOR;
}

static void note_doubling(Shares *shares, const TraceEvent *event, int partition, int other_owner)
{
    RunResult *result = shares->result;
    GroupShares *group = &shares->groups[event->group];
    const Doubling doubling = {
        .known = true,
        .at = group->generation_at,
        .partition = partition,
        .owners = {MIN(other_owner, event->consumer), MAX(other_owner, event->consumer)},
        .assignor = group->assignor,
        .leader_client = group->leader_client};
    Episode *episode = episodes_latest(shares->episodes, event->group);
    if (episode != NULL && episode->doubled++ == 0)
        episode->doubling = doubling;
    /* The result has the run's first doubling. In a warm-up it takes the latest, which alone can outlast
     * that. */
    if (group->doubled++ == 0 && (!result->doubling.known || event->at < result->lineup->warmup))
        result->doubling = doubling;
}

static void begin_assignment(GroupShares *group)
{
    group->assignment++;
    group->doubled = 0;
}

static void note_share(Shares *shares, const TraceEvent *event)
{
    GroupShares *group = &shares->groups[event->group];
    if (!group->is_receiving)
        begin_assignment(group);
    group->is_receiving = true;
    g_autoptr(PartitionList) share = partition_list_as_set(event->partitions);
    for (int i = 0; i < share->count; i++) {
        PartitionShares *partition = &shares->group_partitions[lineup_group_partition(
            shares->result->lineup, event->group, share->ids[i])];
        if (partition->given_in == group->assignment && partition->doubled_in != group->assignment) {
            partition->doubled_in = group->assignment;
            shares->result->metrics[METRIC_DOUBLE_ASSIGNED] += !partition->is_counted;
            partition->is_counted = true;
            note_doubling(shares, event, share->ids[i], partition->given_to);
        }
        partition->given_in = group->assignment;
        partition->given_to = event->consumer;
    }
}

static void note_generation(Shares *shares, const TraceEvent *event)
{
    GroupShares *group = &shares->groups[event->group];
    group->is_receiving = false;
    group->generation_at = event->at;
    group->assignor = event->assignor;
    group->leader_client = event->leader >= 0 ? shares->clients[event->leader] : (Release){0};
    if (event->members == 0)
        begin_assignment(group);
}

void shares_event(Shares *shares, const TraceEvent *event)
{
    if (event->kind == TRACE_STARTED)
        shares->clients[event->consumer] = event->release;
    else if (event->kind == TRACE_GENERATION)
        note_generation(shares, event);
    else if (event->kind == TRACE_SHARE)
        note_share(shares, event);
    else if (event->kind == TRACE_STABLE)
        shares->groups[event->group].is_receiving = false;
}

bool shares_is_doubled(const Shares *shares, int group, int group_partition)
{
    const int doubled_in = shares->group_partitions[group_partition].doubled_in;
    return doubled_in > 0 && doubled_in == shares->groups[group].assignment;
}

int shares_end_warmup(Shares *shares)
{
    const Lineup *lineup = shares->result->lineup;
    int still_doubled = 0;
    for (int group = 0; group < lineup->group_count; group++) {
        const int first = lineup->groups[group].first_group_partition;
        for (int number = first; number < first + lineup->groups[group].group_partition_count; number++) {
            shares->group_partitions[number].is_counted = shares_is_doubled(shares, group, number);
            still_doubled += shares->group_partitions[number].is_counted;
        }
    }
    shares->result->doubling.known = still_doubled > 0;
    return still_doubled;
}

void shares_finish(Shares *shares)
{
    RunResult *result = shares->result;
    for (int group = 0; group < result->lineup->group_count; group++) {
        result->doubled_at_end += shares->groups[group].doubled;
        result->groups[group].assignor = shares->groups[group].assignor;
    }
    g_free(shares->clients);
    g_free(shares->group_partitions);
    g_free(shares->groups);
}
