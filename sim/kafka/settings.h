/* Kafka's settings. Each is one row of settings_table.c, from which parsing, defaults, error messages and
 * the reference page all come. */
#pragma once

#include "kafka/assignor.h"

#include <stddef.h>

typedef enum OffsetReset { RESET_LATEST, RESET_EARLIEST, RESET_NONE } OffsetReset;
typedef enum GroupProtocol { PROTOCOL_CLASSIC, PROTOCOL_CONSUMER } GroupProtocol;
typedef enum ServerAssignor { SERVER_DEFAULT, SERVER_UNIFORM, SERVER_RANGE } ServerAssignor;
typedef enum MigrationPolicy {
    MIGRATION_BIDIRECTIONAL,
    MIGRATION_UPGRADE,
    MIGRATION_DOWNGRADE,
    MIGRATION_DISABLED
} MigrationPolicy;

typedef struct ClientSettings {
    const char *group_id;
    const char *client_id;   /* empty: generated */
    const char *instance_id; /* NULL for a dynamic member */
    int group_protocol;      /* GroupProtocol */
    int server_assignor;     /* ServerAssignor */
    AssignorList assignors;
    Micros session_timeout;
    Micros heartbeat_interval;
    Micros max_poll_interval;
    int64_t max_poll_records;
    bool auto_commit;
    Micros auto_commit_interval;
    int offset_reset; /* OffsetReset */
    Micros request_timeout;
    Micros api_timeout;
    Micros retry_backoff;
    Micros retry_backoff_max;
    Micros reconnect_backoff;
    Micros reconnect_backoff_max;
    Micros metadata_max_age;
    Micros fetch_max_wait;
    int64_t fetch_min_bytes;
    int64_t fetch_max_bytes;
    int64_t partition_fetch_bytes;
} ClientSettings;

typedef struct BrokerSettings {
    Micros initial_rebalance_delay;
    Micros min_session_timeout;
    Micros max_session_timeout;
    int64_t group_max_size;
    Micros consumer_session_timeout;
    Micros consumer_heartbeat_interval;
    Micros assignment_interval;
    int64_t consumer_max_size;
    int migration_policy; /* MigrationPolicy */
    int64_t offsets_partitions;
    int64_t offsets_replicas;
    Micros offsets_commit_timeout;
    Micros append_linger;
    Micros broker_session_timeout;
    bool rebalances_leaders;
    int64_t leader_check_seconds;
} BrokerSettings;

typedef enum SettingSide { SIDE_CLIENT, SIDE_BROKER } SettingSide;

typedef enum SettingType {
    SETTING_MILLIS,
    SETTING_INTEGER,
    SETTING_BOOLEAN,
    SETTING_TEXT,
    SETTING_CHOICE,
    SETTING_ASSIGNORS,
} SettingType;

enum { SETTING_MAX_DEFAULTS = 4 };

/* A default from before the setting's first release is how the older releases behave. */
typedef struct SettingDefault {
    Release from;
    const char *value;
} SettingDefault;

typedef struct Setting {
    const char *name;
    SettingType type;
    size_t field;
    int64_t least;
    const char *const *choices;
    Release since;
    SettingDefault defaults[SETTING_MAX_DEFAULTS];
    const char *help;
} Setting;

/* A Kafka setting that the model does not read. */
typedef struct UnmodelledSetting {
    const char *pattern; /* a name, or a prefix and "*" */
    const char *effect;  /* what is missed; NULL when it has no bearing on rebalancing */
} UnmodelledSetting;

/* Both tables end with a row of zeros. */
const Setting *settings_table(SettingSide side);
const UnmodelledSetting *settings_unmodelled_table(SettingSide side);

const Setting *setting_find(SettingSide side, const char *name);
const UnmodelledSetting *setting_find_unmodelled(SettingSide side, const char *name);
bool setting_exists_in(const Setting *setting, Release release);

/* `values` is the ClientSettings or BrokerSettings of that side. */
void settings_fill_defaults(SettingSide side, Release release, void *values);

/* Text settings keep `text`, which must outlive `values`. */
bool setting_parse(const Setting *setting, const char *text, Release release, void *values, GError **error);

/* As a properties file would hold it; NULL when it has no value. */
char *setting_format(const Setting *setting, const void *values);
