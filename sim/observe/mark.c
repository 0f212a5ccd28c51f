#include "observe/mark.h"

const char *mark_word(MarkKind kind)
{
    static const char *const words[MARK_KIND_COUNT] = {
        [MARK_PAUSE] = "pause",
        [MARK_STALL] = "stall",
        [MARK_SLOW] = "slow",
        [MARK_FAIL] = "fail",
        [MARK_CRASH] = "crash",
        [MARK_STOP] = "stop",
        [MARK_START] = "start",
        [MARK_NETWORK_CUT] = "network_cut",
        [MARK_NETWORK_SLOW] = "network_slow",
        [MARK_ADD_PARTITIONS] = "add_partitions",
        [MARK_CREATE_TOPIC] = "create_topic",
        [MARK_BROKER_CRASH] = "broker_crash",
        [MARK_BROKER_STOP] = "broker_stop",
        [MARK_BROKER_START] = "broker_start",
        [MARK_BROKER_ROLL] = "broker_roll",
        [MARK_ELECT_LEADERS] = "elect_leaders",
        [MARK_NODE_LOSS] = "node_loss",
        [MARK_SPOT_NOTICE] = "spot_notice",
        [MARK_ZONE_LOSS] = "zone_loss",
        [MARK_DEPLOY] = "deploy",
        [MARK_CANARY] = "canary",
        [MARK_ROLLBACK] = "rollback",
        [MARK_SCALE] = "scale",
        [MARK_AUTOSCALE] = "autoscale",
        [MARK_BURST] = "burst",
        [MARK_GC] = "gc",
    };
    return words[kind];
}
