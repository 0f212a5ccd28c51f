#include "scenario/faults/nodes.h"

#include "scenario/faults/who.h"
#include "scenario/read/pod_times.h"

#include <string.h>

static void read_replacement(const Node *node, EventSpec *event)
{
    const PodTimes times = read_pod_times(node);
    event->times = scenario_keep(node->reader->scenario, g_memdup2(&times, sizeof times));
    if (!node_present(MEMBER(node, "startup")))
        node_warn(node, "without \"startup\" the pods that replace these subscribe as soon as they are "
                        "created; write how long yours take, with any wait for a new node");
}

/* A StatefulSet does not replace a pod that may still be running, and only its node can say that it is not.
 */
static void read_loss(const Node *node, EventSpec *event)
{
    const Scenario *scenario = node->reader->scenario;
    const bool is_statefulset = event->consumer_count > 0 &&
                                scenario_process_of(scenario, event->first_consumer)->entry->is_statefulset;
    const Node delay = node_member(node, "replaced_after");
    event->outage.evicted_after = is_statefulset && !node_present(&delay) ? NEVER : node_duration(&delay);
    event->outage.down = node_duration(MEMBER(node, "down"));
    read_replacement(node, event);
}

void read_node_event(const Node *node, EventSpec *event)
{
    if (event->kind == EVENT_NODE_LOSS || event->kind == EVENT_ZONE_LOSS)
        read_loss(node, event);
    if (event->kind == EVENT_ZONE_LOSS) {
        event->outage.zones = (int)node_integer(MEMBER(node, "zones"));
        event->outage.zone = (int)node_integer(MEMBER(node, "zone"));
        if (event->outage.zone >= event->outage.zones)
            node_refuse(MEMBER(node, "zone"), "there is no such zone; the highest is %d",
                        event->outage.zones - 1);
    } else if (event->kind == EVENT_SPOT_NOTICE) {
        event->outage.notice = node_positive_duration(MEMBER(node, "notice"));
        read_replacement(node, event);
    } else if (event->kind == EVENT_BROKER_ROLL) {
        event->outage.down = node_positive_duration(MEMBER(node, "restart"));
        event->outage.gap = node_duration(MEMBER(node, "gap"));
    }
}

void make_room_for_replacements(const Node *event, EntrySpec *entry)
{
    if (!who_may_name(MEMBER(event, "who"), entry->name))
        return;
    entry->has_changing_pods = true;
    if (node_flag(MEMBER(event, "statefulset")) && !entry->is_statefulset)
        entry->is_statefulset = entry->scales_in_order = true;
    /* A Deployment creates the new pod while the old one is still shutting down. */
    if (!entry->is_statefulset &&
        strcmp(node_text(MEMBER(event, "do"), ""), event_kind_name(EVENT_SPOT_NOTICE)) == 0)
        entry->pods_per_replica = 2;
}
