#include "diagnose/trace/logged_lineup.h"

#include "scenario/scenario_limits.h"

#include <stdlib.h>
#include <string.h>

bool life_is_shown(const GroupIncident *incident, const MemberLife *life)
{
    if (life->from > incident->end && !life->was_running)
        return false;
    /* The member of a process that has ended may still expire. */
    return life->until >= incident->start ||
           (life->clues->len > 0 &&
            ((const Clue *)life->clues->pdata[life->clues->len - 1])->at >= incident->start);
}

static void add_topics(Lineup *lineup, const GroupIncident *incident)
{
    g_autofree int *numbers = g_new(int, incident->topics->len + 1);
    for (guint i = 0; i < incident->topics->len; i++) {
        const IncidentTopic *topic = &g_array_index(incident->topics, IncidentTopic, i);
        if (topic->partitions == 0 || lineup->topic_count == LIMIT_TOPICS ||
            lineup->partition_count + topic->partitions > LIMIT_PARTITIONS)
            continue;
        numbers[lineup->topic_count] = lineup->topic_count;
        lineup_add_topic(lineup, topic->name, topic->partitions_at_start, topic->partitions);
    }
    lineup_add_group(lineup, incident->name != NULL ? incident->name : "",
                     (TopicSet){lineup->topic_count, numbers});
}

static int compare_members(const void *a, const void *b)
{
    const IncidentMember *left = *(const IncidentMember *const *)a;
    const IncidentMember *right = *(const IncidentMember *const *)b;
    return ((guint)left->pod > (guint)right->pod) - ((guint)left->pod < (guint)right->pod);
}

Lineup *logged_lineup_new(GroupIncident *incident)
{
    Lineup *lineup = lineup_new(incident->name != NULL ? incident->name : "the group",
                                MAX(incident->end - incident->start, MILLISECOND));
    add_topics(lineup, incident);
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    for (int i = 0; i < (int)incident->lives->len; i++) {
        IncidentMember *member = incident_member_of(incident, i);
        if (member->consumer == NOT_LOGGED && life_is_shown(incident, incident_life(incident, i))) {
            member->consumer = 0;
            g_ptr_array_add(shown, member);
        }
    }
    g_ptr_array_sort(shown, compare_members);
    lineup_add_entry(lineup, (LineupEntry){lineup->name, .shutdown_timeout = NEVER});
    for (guint i = 0; i < shown->len; i++) {
        IncidentMember *member = shown->pdata[i];
        const IncidentMember *before = i > 0 ? shown->pdata[i - 1] : NULL;
        if (before == NULL || member->pod == NOT_LOGGED || member->pod != before->pod)
            lineup_add_process(lineup,
                               member->pod != NOT_LOGGED ? evidence_pod(incident->evidence, member->pod)->name
                                                         : member->name,
                               false);
        member->consumer = lineup->consumer_count;
        lineup_add_consumer(lineup, member->name);
        lineup->client =
            before == NULL || member->client.family == lineup->client.family ? member->client : (Release){0};
    }
    lineup->entries[0].pods = lineup->process_count;
    return lineup;
}

static int compare_lineup_topics(const void *name, const void *topic)
{
    return strcmp(name, ((const LineupTopic *)topic)->name);
}

int logged_lineup_partition(const Lineup *lineup, NamedPartition partition)
{
    const LineupTopic *topic = lineup->topic_count == 0
                                   ? NULL
                                   : bsearch(partition.topic, lineup->topics, (size_t)lineup->topic_count,
                                             sizeof *topic, compare_lineup_topics);
    return topic != NULL && partition.number >= 0 ? topic->first_partition + partition.number : NOT_LOGGED;
}
