/* The settings of clients and brokers. Each is one row of a table, from which parsing, defaults, error
 * messages, the schema and the reference page all come. Each client family has its own table. */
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

/* The value of a setting that only one family's folder reads, in the member that suits its SettingType. */
typedef union OwnSetting {
    Micros length;
    int64_t number;
    bool flag;
    int choice;
    const char *text;
} OwnSetting;

enum { MOST_OWN_SETTINGS = 8 };

/* What a client's settings mean, whatever its family calls them. A field that a family lacks stays zero. */
typedef struct ClientSettings {
    const char *group_id;
    const char *client_id;   /* if it is empty, the client makes one up */
    const char *instance_id; /* NULL for a dynamic member */
    int group_protocol;      /* a GroupProtocol */
    int server_assignor;     /* a ServerAssignor */
    AssignorList assignors;
    Micros session_timeout;
    Micros heartbeat_interval;
    Micros max_poll_interval; /* it is the rebalance timeout in a family that has no poll timeout */
    Micros rebalance_timeout; /* in a family that has one apart from the poll timeout */
    int64_t max_poll_records; /* it is the entry's "batch" in a family that has no such setting */
    bool auto_commit;
    Micros auto_commit_interval;
    int offset_reset; /* an OffsetReset */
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
    bool auto_offset_store; /* an offset may be committed as soon as poll has handed its record over */
    int64_t queued_records; /* these two limit what a client that fetches in the background holds */
    int64_t queued_kbytes;
    Micros topic_refresh_interval;
    OwnSetting own[MOST_OWN_SETTINGS]; /* each family numbers these for itself */
} ClientSettings;

#define CLIENT_FIELD(name) offsetof(ClientSettings, name)

typedef struct BrokerSettings {
    Micros initial_rebalance_delay;
    Micros min_session_timeout;
    Micros max_session_timeout;
    int64_t group_max_size;
    Micros consumer_session_timeout;
    Micros consumer_heartbeat_interval;
    Micros assignment_interval;
    int64_t consumer_max_size;
    int migration_policy; /* a MigrationPolicy */
    int64_t offsets_partitions;
    int64_t offsets_replicas;
    Micros offsets_commit_timeout;
    Micros append_linger;
    Micros broker_session_timeout;
    bool rebalances_leaders;
    int64_t leader_check_seconds;
} BrokerSettings;

typedef enum SettingType {
    SETTING_MILLIS,
    SETTING_INTEGER,
    SETTING_BOOLEAN,
    SETTING_TEXT,
    SETTING_CHOICE,
    SETTING_ASSIGNORS,
} SettingType;

enum { SETTING_MAX_DEFAULTS = 4 };

#define SETTING_UNLIMITED "2147483647"

/* A default from before the setting's first release is how the older releases behave. */
typedef struct SettingDefault {
    Version from;
    const char *value;
} SettingDefault;

/* Another word for a value. */
typedef struct Synonym {
    const char *word;
    const char *means;
} Synonym;

typedef struct Setting {
    const char *name;
    const char *alias; /* another name for it, or NULL */
    SettingType type;
    size_t field; /* the offset of its value in ClientSettings or BrokerSettings */
    int64_t least;
    int64_t most; /* 0 stands for the largest int */
    const char *const *choices;
    bool minds_case;                /* a choice must be written exactly as it is listed */
    const char *unmodelled_prefix;  /* the real client takes values that begin so, but the model does not */
    const Synonym *synonyms;        /* other words for its values, and then a row of zeros */
    const AssignorTable *assignors; /* the names that a SETTING_ASSIGNORS takes */
    Version since;
    SettingDefault defaults[SETTING_MAX_DEFAULTS];
    const char *help;
} Setting;

/* A setting that the real client or broker takes, and the model does not read. */
typedef struct UnmodelledSetting {
    const char *pattern; /* a name, in which "*" stands for any text */
    const char *effect;  /* what is missed; NULL when it has no bearing on rebalancing */
} UnmodelledSetting;

/* Another family's setting, which this one takes from some version on, but reads only in share groups. */
typedef struct ShareSetting {
    const char *name;
    Version since;
} ShareSetting;

/* All the settings of one client family, or of the brokers. Each array ends with a row of zeros. */
typedef struct SettingTable {
    const char *heading; /* of its section of the reference page */
    const char *preface; /* a paragraph under that heading, or NULL */
    const char *checker; /* who, in a message, accepts or ignores a value */
    const Setting *rows;
    const UnmodelledSetting *unmodelled; /* the first row that matches counts */
    const ShareSetting *share_only;      /* it may be NULL */
    bool refuses_unknown;                /* the real client does not start with a setting that it lacks */
} SettingTable;

extern const SettingTable BROKER_SETTINGS;

/* The table of the release's family, or the brokers'. */
const SettingTable *setting_table_of(Release release);

/* These two return NULL if the table has no such row. */
const Setting *settings_find(const SettingTable *table, const char *name);
const UnmodelledSetting *settings_find_unmodelled(const SettingTable *table, const char *name);

/* Whether the table has the setting, modelled or not. */
bool settings_accept(const SettingTable *table, const char *name);

/* The table's name for a field such as CLIENT_FIELD(session_timeout), or NULL if it has no such setting. */
const char *settings_name_of(const SettingTable *table, size_t field);

/* `values` is a ClientSettings for a client's release, and a BrokerSettings for the brokers'. */
void settings_set_defaults(Release release, void *values);

bool setting_exists_in(const Setting *setting, Release release);

/* The row that gives the setting's default in `release`, or NULL if it has no default. */
const SettingDefault *setting_default_in(const Setting *setting, Release release);

/* Whether `release` takes another family's setting, and ignores it in a consumer group. */
bool setting_is_share_only(const char *name, Release release);

/* A setting of type text keeps `text`, which must then outlive `values`. */
bool setting_parse(const Setting *setting, const char *text, Release release, void *values, GError **error);

/* The value as a file of properties would hold it, or NULL when it has none. The caller frees it. */
char *setting_format(const Setting *setting, const void *values);
