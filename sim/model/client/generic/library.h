/* What a library that uses the generic driver has to supply, and the parts of a descriptor that it can share.
 */
#pragma once

#include "model/client/generic/traits.h"
#include "scenario/read/entry_rules.h"

/* This is the `driver_rules` of its ClientFamily. */
typedef struct Library {
    /* Its traits with that release and those settings. */
    Traits (*traits)(const ConsumerSpec *spec);
    /* Makes the checks that it makes as it starts, and completes the settings and the handlers. */
    void (*read)(const Node *entry, ConsumerSpec *spec);

    bool has_event_loop;   /* its handler may await or block */
    bool has_handler_each; /* an application may run a handler for each partition */
    bool has_patterns;
    bool has_callbacks;
    bool has_async_commit;
    bool cannot_pause;
} Library;

extern const struct Driver GENERIC_DRIVER;
extern const EntryRules GENERIC_ENTRY_RULES;

/* The entry's setting that fills a field such as CLIENT_FIELD(session_timeout), in whichever spelling. */
Node library_setting(const Node *config, const ConsumerSpec *spec, size_t field);

/* Refuses to start unless one duration is shorter than another, or with `may_equal` no longer. */
void library_require_below(const Node *config, const ConsumerSpec *spec, size_t shorter, size_t longer,
                           bool may_equal);

/* The name of an error from a table of the library's own, or else its name in the protocol. */
static inline const char *library_error_name(const char *const own[ERROR_COUNT], KafkaError error)
{
    return own[error] != NULL ? own[error] : error_code_name(error);
}

/* A row of a table of settings begins with the library's name for it, Kafka's name or NULL, and this. */
#define FILLS(type_, field_) .type = SETTING_##type_, .field = CLIENT_FIELD(field_)

/* A behaviour that all releases have. */
#define ALL_RELEASES .until = VERSION_UNENDING

// clang-format off
/* Kafka's names for what every library has in some form, and what has no bearing on rebalancing. */
#define UNMODELLED_IN_ANY_LIBRARY                                                                            \
    {"isolation.level", "waiting for open transactions"},                                                    \
    {"client.rack", "rack-aware assignment and fetching from followers"},                                    \
    {"bootstrap.servers", NULL},                                                                             \
    {"security.protocol", NULL},                                                                             \
    {"sasl.*", NULL},                                                                                        \
    {"ssl.*", NULL}

/* These libraries pass a refused commit on with the coordinator's own error. */
#define LIBRARY_COMMIT_MEANINGS                                                                              \
    [ERROR_UNKNOWN_MEMBER_ID] = "the member was out of the group; the next owner repeats its work",          \
    [ERROR_ILLEGAL_GENERATION] = "a commit crossed a rebalance; a new owner repeats its work",               \
    [ERROR_FENCED_MEMBER_EPOCH] = "the member had lost its partitions; the next owner repeats its work",     \
    [ERROR_STALE_MEMBER_EPOCH] = "a commit crossed a change of the member's epoch; the next covers it"
// clang-format on

#define HELP_GROUP "The group. Here consumers without one share a group."
#define HELP_CLIENT_ID "Begins the member id, by which assignors order members."
#define HELP_INSTANCE_ID "Makes a static member, which keeps its place across a restart."
#define HELP_SESSION "How long the coordinator waits for a sign of life."
#define HELP_HEARTBEAT "The time between heartbeats, whose replies also announce a rebalance."
#define HELP_REBALANCE_TIMEOUT "The longest that a rebalance waits for a member to rejoin."
#define HELP_RESET "Where to start in a partition that has no committed offset."
#define HELP_FETCH_WAIT "How long a broker holds a fetch that has too little to return."
#define HELP_FETCH_MIN "How much a fetch waits for."
#define HELP_FETCH_MAX "The most that one fetch returns."
#define HELP_PARTITION_FETCH "The most that one fetch returns from one partition."
