#include "observe/saved/event_formats.h"

#define KEY(key, type, member, ...)                                                                          \
    {                                                                                                        \
        key, type, .offset = offsetof(TraceEvent, member), __VA_ARGS__                                       \
    }

#define KEY_API KEY("api", SAVED_API, api, SAVED_SPARSE, API_NONE)
#define KEY_ASSIGNOR KEY("assignor", SAVED_ASSIGNOR, assignor, SAVED_SPARSE, TRACE_UNKNOWN_ASSIGNOR)
#define KEY_ATTEMPT KEY("attempt", SAVED_COUNT, attempt, SAVED_SPARSE)
#define KEY_BROKER KEY("broker", SAVED_SIGNED, broker, SAVED_REQUIRED)
#define KEY_CAUSE KEY("cause", SAVED_CAUSE, cause, SAVED_SPARSE, CAUSE_NONE)
#define KEY_DEPENDENCY KEY("dependency", SAVED_DEPENDENCY, dependency, SAVED_REQUIRED)
#define KEY_ENTRY KEY("entry", SAVED_ENTRY, entry, SAVED_REQUIRED)
#define KEY_ERROR KEY("error", SAVED_ERROR, error, SAVED_REQUIRED)
#define KEY_GENERATION KEY("generation", SAVED_SIGNED, generation, SAVED_SPARSE, NO_GENERATION)
#define KEY_LAG KEY("lag", SAVED_COUNT, lag, SAVED_SPARSE, -1)
#define KEY_LEADER KEY("leader", SAVED_LEADER, leader, SAVED_SPARSE, TRACE_NOBODY)
#define KEY_LENGTH KEY("length_s", SAVED_TIME, length, SAVED_OPTIONAL, NEVER)
#define KEY_MEMBERS KEY("members", SAVED_INT, members, SAVED_REQUIRED)
#define KEY_NEW_GENERATION KEY("generation", SAVED_INT, generation, SAVED_REQUIRED)
#define KEY_PODS KEY("pods", SAVED_INT, pods, SAVED_REQUIRED)
#define KEY_REASON KEY("reason", SAVED_REASON, reason, SAVED_SPARSE, TRACE_UNKNOWN_REASON)
#define KEY_RECORDS KEY("records", SAVED_COUNT, records, SAVED_SPARSE, -1)
#define KEY_REPEATS KEY("repeats", SAVED_COUNT, repeats, SAVED_SPARSE)
#define KEY_SINCE KEY("since_s", SAVED_TIME, since, SAVED_OPTIONAL, NEVER)
#define KEY_THROWN KEY("error", SAVED_THROWN, error, SAVED_REQUIRED)
#define KEY_TIMEOUT KEY("timeout_s", SAVED_TIME, timeout, SAVED_SPARSE, NEVER)

static const EventFormat FORMATS[TRACE_KIND_COUNT] = {
    [TRACE_STARTED] = {.subject = OF_CONSUMER, .gist = {KEY("client", SAVED_CLIENT, release, SAVED_SPARSE)}},
    [TRACE_PAUSED] = {.subject = OF_CONSUMER, .gist = {KEY_CAUSE, KEY_LENGTH}},
    [TRACE_RESUMED] = {.subject = OF_CONSUMER},
    [TRACE_STALLED] = {.subject = OF_CONSUMER, .gist = {KEY_LENGTH}},
    [TRACE_SLOWED] = {.subject = OF_CONSUMER,
                      .gist = {KEY_LENGTH, KEY("factor", SAVED_REAL, factor, SAVED_OPTIONAL)}},
    [TRACE_SPEED_RESTORED] = {.subject = OF_CONSUMER},
    [TRACE_NETWORK_CUT] = {.subject = OF_CONSUMER, .gist = {KEY_LENGTH}},
    [TRACE_NETWORK_SLOW] = {.subject = OF_CONSUMER,
                            .gist = {KEY_LENGTH, KEY("latency_s", SAVED_TIME, latency, SAVED_OPTIONAL)}},
    [TRACE_NETWORK_RESTORED] = {.subject = OF_CONSUMER},
    [TRACE_CRASHED] = {.subject = OF_CONSUMER, .gist = {KEY_CAUSE}},
    [TRACE_STOPPING] = {.subject = OF_CONSUMER},
    [TRACE_CLOSED] = {.subject = OF_CONSUMER},
    [TRACE_FATAL] = {.subject = OF_CONSUMER,
                     .gist = {KEY_THROWN},
                     .details = {KEY("framework", SAVED_FRAMEWORK, framework, SAVED_SPARSE, FRAMEWORK_NONE)}},
    [TRACE_BUSY] = {.subject = OF_CONSUMER,
                    .gist = {KEY_CAUSE, KEY_RECORDS, KEY("length_s", SAVED_TIME, length, SAVED_SPARSE)},
                    .details = {KEY_SINCE}},
    [TRACE_BUSY_ENDED] = {.subject = OF_CONSUMER, .gist = {KEY_LENGTH}},
    [TRACE_FAILING] = {.subject = OF_CONSUMER, .gist = {KEY_LENGTH}},
    [TRACE_ATTEMPT_FAILED] = {.subject = OF_CONSUMER,
                              LISTS_OFFSETS,
                              .gist = {KEY_CAUSE, KEY_ATTEMPT,
                                       KEY("backoff_s", SAVED_TIME, length, SAVED_SPARSE)},
                              .details = {KEY("records", SAVED_COUNT, records, SAVED_OPTIONAL, 1),
                                          KEY("error", SAVED_ERROR, error, SAVED_SPARSE, ERROR_NONE)}},
    [TRACE_BACKOFF_CUT] = {.subject = OF_CONSUMER, .gist = {KEY_CAUSE, KEY_LENGTH}},
    [TRACE_GIVEN_UP] = {.subject = OF_CONSUMER,
                        LISTS_OFFSETS,
                        .gist = {KEY_CAUSE, KEY_ATTEMPT,
                                 KEY("records", SAVED_COUNT, records, SAVED_OPTIONAL, 1)}},

    [TRACE_JOINING] = {.subject = OF_CONSUMER,
                       .gist = {KEY_REASON},
                       .details = {KEY("fetch_wait_s", SAVED_TIME, length, SAVED_SPARSE)}},
    [TRACE_ASSIGNED] = {.subject = OF_CONSUMER, LISTS_PARTITIONS},
    [TRACE_REVOKED] = {.subject = OF_CONSUMER, LISTS_PARTITIONS},
    [TRACE_LOST] = {.subject = OF_CONSUMER, LISTS_PARTITIONS},
    [TRACE_POLL_TIMEOUT] = {.subject = OF_CONSUMER, .details = {KEY_TIMEOUT}},
    [TRACE_CLIENT_ERROR] = {.subject = OF_CONSUMER, .gist = {KEY_API, KEY_ERROR, KEY_REPEATS}},
    [TRACE_COMMIT_FAILED] = {.subject = OF_CONSUMER, .gist = {KEY_THROWN, KEY_REPEATS}},
    [TRACE_OFFSET_RESET] = {.subject = OF_CONSUMER, LISTS_OFFSETS},

    [TRACE_REBALANCE_BEGAN] = {.subject = OF_GROUP, .gist = {KEY_CAUSE}, .details = {KEY_REASON}},
    [TRACE_MEMBER_REMOVED] = {.subject = OF_GROUP, .gist = {KEY_CAUSE}, .details = {KEY_TIMEOUT}},
    [TRACE_MEMBER_REPLACED] = {.subject = OF_MEMBER},
    [TRACE_GENERATION] = {.subject = OF_GROUP,
                          .gist = {KEY_NEW_GENERATION, KEY_MEMBERS, KEY_LEADER, KEY_ASSIGNOR},
                          .details = {KEY_CAUSE}},
    [TRACE_SHARE] = {.subject = OF_MEMBER, LISTS_PARTITIONS, .gist = {KEY_GENERATION}},
    [TRACE_STABLE] = {.subject = OF_GROUP, .gist = {KEY_GENERATION}},
    [TRACE_COMMITTED] = {.subject = OF_MEMBER,
                         LISTS_OFFSETS,
                         .gist = {KEY_CAUSE},
                         .details = {KEY_SINCE, KEY("spacing_s", SAVED_TIME, spacing, SAVED_SPARSE)}},
    [TRACE_GROUP_UNLOADED] = {.subject = OF_GROUP, .gist = {KEY_BROKER}},
    [TRACE_GROUP_LOADED] = {.subject = OF_GROUP, .gist = {KEY_GENERATION, KEY_BROKER, KEY_MEMBERS}},

    [TRACE_BROKER_CRASHED] = {.subject = OF_CLUSTER, .gist = {KEY_BROKER}},
    [TRACE_BROKER_STOPPED] = {.subject = OF_CLUSTER, .gist = {KEY_BROKER}},
    [TRACE_BROKER_STARTED] = {.subject = OF_CLUSTER, .gist = {KEY_BROKER}},
    [TRACE_LEADERS_MOVED] = {.subject = OF_CLUSTER},
    [TRACE_PARTITIONS_ADDED] = {.subject = OF_CLUSTER,
                                .gist = {KEY("partitions", SAVED_INT, topic_size, SAVED_REQUIRED),
                                         KEY("topic", SAVED_TOPIC, topic, SAVED_REQUIRED)}},
    [TRACE_TOPIC_CREATED] = {.subject = OF_CLUSTER,
                             .gist = {KEY("partitions", SAVED_INT, topic_size, SAVED_REQUIRED),
                                      KEY("topic", SAVED_TOPIC, topic, SAVED_REQUIRED)}},
    [TRACE_EVENT_SKIPPED] = {.subject = OF_SCRIPT,
                             .gist = {KEY_CAUSE, KEY("number", SAVED_SIGNED, event_number, SAVED_REQUIRED)},
                             .details = {KEY_BROKER}},

    [TRACE_DEPENDENCY_FAILING] = {.subject = OF_CLUSTER, .gist = {KEY_DEPENDENCY, KEY_LENGTH}},
    [TRACE_DEPENDENCY_SLOWED] = {.subject = OF_CLUSTER,
                                 .gist = {KEY_DEPENDENCY, KEY_LENGTH,
                                          KEY("factor", SAVED_REAL, factor, SAVED_OPTIONAL)}},
    [TRACE_DEPENDENCY_DELAYED] = {.subject = OF_POD,
                                  .gist = {KEY_DEPENDENCY,
                                           KEY("length_s", SAVED_TIME, length, SAVED_REQUIRED),
                                           KEY("calls", SAVED_COUNT, records, SAVED_REQUIRED)},
                                  .details = {KEY_SINCE}},

    [TRACE_DEPLOY_BEGAN] = {.subject = OF_CLUSTER,
                            .gist = {KEY_ENTRY, KEY_PODS},
                            .details = {KEY("lacks_probe", SAVED_FLAG, lacks_probe, SAVED_SPARSE)}},
    [TRACE_DEPLOY_ENDED] = {.subject = OF_CLUSTER, .gist = {KEY_ENTRY}},
    [TRACE_SCALED] = {.subject = OF_CLUSTER, .gist = {KEY_ENTRY, KEY_PODS, KEY_LAG}},
    [TRACE_POD_CREATED] = {.subject = OF_POD, .gist = {KEY_CAUSE}},
    [TRACE_POD_DELETED] = {.subject = OF_POD, .gist = {KEY_CAUSE}},
    [TRACE_DISRUPTION] = {.subject = OF_CLUSTER,
                          .gist = {KEY_CAUSE, KEY("entry", SAVED_ENTRY, entry, SAVED_SPARSE, TRACE_NOBODY),
                                   KEY("pods", SAVED_INT, pods, SAVED_SPARSE),
                                   KEY("brokers", SAVED_INT, brokers, SAVED_SPARSE)},
                          .details = {KEY_LENGTH, KEY_TIMEOUT}},
    [TRACE_AUTOSCALER_HELD] = {.subject = OF_CLUSTER,
                               .gist = {KEY_ENTRY, KEY_CAUSE, KEY_PODS, KEY_LAG},
                               .details = {KEY("wanted_pods", SAVED_REAL, wanted_pods, SAVED_SPARSE),
                                           KEY("partition_cap", SAVED_INT, partition_cap, SAVED_SPARSE)}},

    [TRACE_REQUEST] = {.subject = OF_CONSUMER, .gist = {KEY_API, KEY_GENERATION, KEY_BROKER}},
    [TRACE_REPLY] = {.subject = OF_CONSUMER,
                     .gist = {KEY_API, KEY_ERROR, KEY_GENERATION, KEY_BROKER,
                              KEY("records", SAVED_COUNT, records, SAVED_OPTIONAL)}},
};

const EventFormat *event_format_of_kind(TraceKind kind)
{
    return &FORMATS[kind];
}

const EventFormat *event_format_of(const TraceEvent *event)
{
    static const EventFormat empty_generation = {
        .subject = OF_GROUP, .gist = {KEY_NEW_GENERATION, KEY_MEMBERS}, .details = {KEY_ASSIGNOR, KEY_CAUSE}};
    static const EventFormat reply_without_records = {
        OF_CONSUMER, .gist = {KEY_API, KEY_ERROR, KEY_GENERATION, KEY_BROKER}};
    if (event->kind == TRACE_GENERATION && event->members == 0)
        return &empty_generation;
    return event->kind == TRACE_REPLY && event->api != API_FETCH ? &reply_without_records
                                                                 : &FORMATS[event->kind];
}
