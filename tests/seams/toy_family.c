#include "toy_family.h"

#include "scenario/read/entry_rules.h"

/* This takes the place of the simulator's own list. */
extern const ClientFamily JAVA_FAMILY;
const ClientFamily *const CLIENT_FAMILIES[] = {&JAVA_FAMILY, &TOY_FAMILY, NULL};

static const AssignorTable ASSIGNORS = {.rows = {[ASSIGNOR_RANGE] = {"slices", 0}}};

static const Setting MODELLED[] = {
    {"groupId", "group.id", SETTING_TEXT, CLIENT_FIELD(group_id), .defaults = {{0, "group"}},
     .help = "The group."},
    {"clientId", "client.id", SETTING_TEXT, CLIENT_FIELD(client_id), .defaults = {{0, "toy"}},
     .help = "Its name."},
    {"assigners", NULL, SETTING_ASSIGNORS, CLIENT_FIELD(assignors), .assignors = &ASSIGNORS,
     .defaults = {{0, "slices"}}, .help = "Its assignors."},
    {"sessionTimeout", "session.timeout.ms", SETTING_MILLIS, CLIENT_FIELD(session_timeout), .least = 1,
     .defaults = {{0, "6000"}, {VERSION(1, 0, 0), "8000"}}, .help = "The session."},
    {"batchSize", NULL, SETTING_INTEGER, CLIENT_FIELD(max_poll_records), .least = 1, .defaults = {{0, "10"}},
     .help = "The most records that one poll returns."},
    {"joinDelay", NULL, SETTING_MILLIS, CLIENT_FIELD(own[TOY_JOIN_DELAY].length), .since = VERSION(0, 9, 0),
     .defaults = {{0, "0"}}, .help = "How long it waits before its first join."},
    {0},
};

static const SettingTable SETTINGS = {.heading = "Toy",
                                      .checker = "the toy client",
                                      .rows = MODELLED,
                                      .unmodelled = (const UnmodelledSetting[]){{0}},
                                      .refuses_unknown = true};

static const char *logged_name(KafkaError error)
{
    return error == ERROR_UNKNOWN_MEMBER_ID ? "toy was left out" : error_code_name(error);
}

static const ClientLog LOG = {.error_name = error_code_name,
                              .logged_name = logged_name,
                              .failed_commit_tag = "toy could not save: ",
                              .meanings = {[ERROR_UNKNOWN_MEMBER_ID] = "it was busy for a whole session"},
                              .commit_meanings = {[ERROR_UNKNOWN_MEMBER_ID] = "its batch is repeated"}};

static void read_entry(const Node *entry, ConsumerSpec *spec)
{
    ClientSettings *settings = &spec->settings;
    if (spec->commit == COMMIT_AUTO)
        node_refuse(MEMBER(entry, "commit"), "the toy client does not commit by itself");
    spec->rebalance_callback = false;
    settings->heartbeat_interval = SECOND;
    settings->request_timeout = settings->metadata_max_age = MINUTE;
    settings->retry_backoff = settings->fetch_max_wait = 100 * MILLISECOND;
    settings->fetch_min_bytes = 1;
    settings->fetch_max_bytes = settings->partition_fetch_bytes = INT32_MAX;
}

static const Version LINES[] = {VERSION(0, 8, 2), VERSION(0, 9, 5), VERSION(1, 0, 1), 0};

const ClientFamily TOY_FAMILY = {
    .id = "toy",
    .name = "the toy client",
    .spellings = (const char *const[]){"toy", NULL},
    .versions = &(const VersionHistory){LINES, .standard = VERSION(1, 0, 1)},
    .example_version = "0.9",
    .brokers = {.oldest_served_by_4 = VERSION(0, 9, 0)},
    .settings = &SETTINGS,
    .assignors = &ASSIGNORS,
    .batch_key = "batchSize",
    .behaviours = (const BehaviourSpan[]){{CLIENT_FLAG(retries_refused_join), FROM(0, 0, 0)}, {0}},
    .own_behaviours =
        (const BehaviourSpan[]){{offsetof(ToyBehaviour, heartbeats_during_work), FROM(1, 0, 0)}, {0}},
    .log = &LOG,
    .entry_rules = &(const EntryRules){.read = read_entry},
    .driver = &TOY_DRIVER,
};
