/* The frameworks whose loops are modelled, their releases, and the settings that are theirs and not the
 * client's. */
#pragma once

#include "engine/distribution.h"
#include "kafka/settings.h"

typedef enum FrameworkKind {
    FRAMEWORK_NONE,
    FRAMEWORK_SPRING,
    FRAMEWORK_CONNECT,
    FRAMEWORK_KIND_COUNT
} FrameworkKind;

typedef enum ListenerType { LISTENER_SINGLE, LISTENER_BATCH } ListenerType;

typedef enum SpringAckMode {
    ACK_BATCH,
    ACK_RECORD,
    ACK_TIME,
    ACK_COUNT,
    ACK_COUNT_TIME,
    ACK_MANUAL,
    ACK_MANUAL_IMMEDIATE,
} SpringAckMode;

typedef struct SpringSpec {
    int listener_type; /* a ListenerType */
    int ack_mode;      /* a SpringAckMode */
    int64_t ack_count;
    Micros ack_time;
    Micros poll_timeout;
    Micros idle_between_polls;
    bool immediate_stop;
} SpringSpec;

typedef struct ConnectSpec {
    Micros flush_interval;
    Distribution on_commit; /* the flush that comes before each commit */
} ConnectSpec;

/* All zeros is no framework. Only the part that belongs to `kind` is filled in. */
typedef struct FrameworkSpec {
    FrameworkKind kind;
    int major; /* of Spring for Apache Kafka, or of the Kafka that Connect comes with */
    int minor;
    int patch;
    bool has_usual_shutdown; /* its entry states no shutdown timeout, so the framework's own holds */
    SpringSpec spring;
    ConnectSpec connect;
} FrameworkSpec;

/* What is the same in all releases of a framework. */
typedef struct FrameworkFacts {
    const char *id;               /* as a scenario writes it */
    const char *name;             /* as it stands in a sentence */
    const char *unit;             /* what it calls the thing that runs one consumer */
    const SettingTable *settings; /* its rows write into a FrameworkSpec */
    Micros shutdown_timeout;      /* how long it waits for its consumers after SIGTERM */
} FrameworkFacts;

/* `kind` is not FRAMEWORK_NONE. */
const FrameworkFacts *framework_facts(FrameworkKind kind);

/* Reads a name with an optional release, such as "spring-3.3", and sets that framework's defaults. The
 * numbers of a line stand for its last release. `client` is the client that comes with a stated release. It
 * is left alone if no release is stated, and Connect then has the release of `client`. */
bool framework_parse(const char *text, FrameworkSpec *framework, Release *client, GError **error);

/* The release's name, in the form that framework_parse reads. */
Text framework_release_name(const FrameworkSpec *framework);

/* Refuses a client that the framework cannot run on. */
bool framework_check_client(const FrameworkSpec *framework, Release client, GError **error);

/* Whether the framework's release is too old to come with that client. `name` is then that of the first one
 * that does, or else of the newest. Without a framework it is false. */
bool framework_needs_upgrade(const FrameworkSpec *framework, Release client, Text *name);

/* Says, as a clause, how a release is played that is newer than those that the model follows. Otherwise it
 * returns NULL. */
const char *framework_release_caveat(const FrameworkSpec *framework);

/* Whether it can wait out a back-off with its partitions paused. */
bool framework_can_pause_in_backoff(const FrameworkSpec *framework);

/* The framework that accepts the setting, modelled or not, or FRAMEWORK_NONE. */
FrameworkKind framework_with_setting(const char *name);

/* The row of a setting that some framework models, or NULL. */
const Setting *framework_find_setting(const char *name);
