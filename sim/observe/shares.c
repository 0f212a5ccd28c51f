/* To whom each generation gave each partition, and which it gave to two members. */
#include "observe/internal.h"

/* Of a warm-up the last is kept, as only that one can outlast it. */
static void note_doubling(Observer *observer, const TraceEvent *event, const Doubling *doubling)
{
    Episode *episode = episodes_latest(observer, event->group);
    if (episode != NULL && episode->doubled++ == 0)
        episode->doubling = *doubling;
    if (observer->groups[event->group].doubled++ == 0 &&
        (!observer->result->doubling.known || event->at < observer->scenario->warmup))
        observer->result->doubling = *doubling;
}

static void note_share(Observer *observer, const TraceEvent *event)
{
    GroupView *group = &observer->groups[event->group];
    if (!group->receiving_shares) {
        group->receiving_shares = true;
        group->assignment_serial++;
        group->doubled = 0;
    }
    g_autoptr(PartitionList) share = partition_list_as_set(event->partitions);
    for (int i = 0; i < share->count; i++) {
        GroupPartitionShares *group_partition =
            &observer->shares[scenario_group_partition(observer->scenario, event->group, share->ids[i])];
        if (group_partition->given_in == group->assignment_serial &&
            group_partition->doubled_in != group->assignment_serial) {
            group_partition->doubled_in = group->assignment_serial;
            observer->metrics[METRIC_DOUBLE_ASSIGNED] += !group_partition->ever_doubled;
            group_partition->ever_doubled = true;
            note_doubling(observer, event,
                          &(Doubling){.known = true,
                                      .at = group->generation_at,
                                      .partition = share->ids[i],
                                      .owners = {MIN(group_partition->given_to, event->consumer),
                                                 MAX(group_partition->given_to, event->consumer)},
                                      .assignor = group->assignor,
                                      .leader_compares_claims = group->leader_compares_claims});
        }
        group_partition->given_in = group->assignment_serial;
        group_partition->given_to = event->consumer;
    }
}

static void note_generation(Observer *observer, const TraceEvent *event)
{
    GroupView *group = &observer->groups[event->group];
    group->receiving_shares = false;
    group->generation_at = event->at;
    group->assignor = event->assignor;
    group->leader_compares_claims =
        event->leader != TRACE_NOBODY && observer->consumers[event->leader].compares_claims;
    if (event->count == 0) {
        group->assignment_serial++;
        group->doubled = 0;
    }
}

void shares_event(Observer *observer, const TraceEvent *event)
{
    if (event->kind == TRACE_STARTED)
        observer->consumers[event->consumer].compares_claims =
            behaviour_of_client(event->release).assignor.compares_claims;
    else if (event->kind == TRACE_GENERATION)
        note_generation(observer, event);
    else if (event->kind == TRACE_SHARE)
        note_share(observer, event);
    else if (event->kind == TRACE_STABLE)
        observer->groups[event->group].receiving_shares = false;
}

bool shares_is_doubled(const Observer *observer, int group, int group_partition)
{
    const int doubled_in = observer->shares[group_partition].doubled_in;
    return doubled_in > 0 && doubled_in == observer->groups[group].assignment_serial;
}

int shares_end_warmup(Observer *observer)
{
    int still_doubled = 0;
    for (int number = 0; number < observer->scenario->group_count; number++) {
        const GroupSpec *group = &observer->scenario->groups[number];
        for (int group_partition = group->first_group_partition;
             group_partition < group->first_group_partition + group->group_partition_count;
             group_partition++) {
            observer->shares[group_partition].ever_doubled =
                shares_is_doubled(observer, number, group_partition);
            still_doubled += observer->shares[group_partition].ever_doubled;
        }
    }
    observer->result->doubling.known = still_doubled > 0;
    return still_doubled;
}

void shares_finish(Observer *observer)
{
    for (int group = 0; group < observer->scenario->group_count; group++)
        observer->result->doubled_at_end += observer->groups[group].doubled;
}
