#include "kafka/framework_release.h"

#include "engine/failure.h"
#include "kafka/family.h"

#include <string.h>

#define FRAMEWORK(type_, member) .type = (type_), .field = offsetof(FrameworkSpec, member)

static const char *const LISTENER_TYPES[] = {"single", "batch", NULL};
static const char *const ACK_MODE_WORDS[] = {"batch",  "record",           "time", "count", "count_time",
                                             "manual", "manual_immediate", NULL};
static const Synonym ACK_MODE_SYNONYMS[] = {
    {"count-time", "count_time"}, {"manual-immediate", "manual_immediate"}, {0}};

static const Setting SPRING_ROWS[] = {
    {"spring.kafka.listener.type", FRAMEWORK(SETTING_CHOICE, spring.listener_type), .choices = LISTENER_TYPES,
     .defaults = {{0, "single"}},
     .help = "Whether the listener is called for each record, or for each batch."},
    {"spring.kafka.listener.ack-mode", FRAMEWORK(SETTING_CHOICE, spring.ack_mode), .choices = ACK_MODE_WORDS,
     .synonyms = ACK_MODE_SYNONYMS, .defaults = {{0, "batch"}},
     .help =
         "When the container commits: batch, record, time, count, count_time, manual or manual_immediate."},
    {"spring.kafka.listener.ack-count", FRAMEWORK(SETTING_INTEGER, spring.ack_count), .least = 1,
     .defaults = {{0, "1"}}, .help = "The records between commits, in the modes count and count_time."},
    {"spring.kafka.listener.ack-time", FRAMEWORK(SETTING_MILLIS, spring.ack_time), .least = 1,
     .defaults = {{0, "5000"}}, .help = "The time between commits, in the modes time and count_time."},
    {"spring.kafka.listener.poll-timeout", FRAMEWORK(SETTING_MILLIS, spring.poll_timeout), .least = 1,
     .defaults = {{0, "5000"}}, .help = "How long a poll waits for records."},
    {"spring.kafka.listener.idle-between-polls", FRAMEWORK(SETTING_MILLIS, spring.idle_between_polls),
     .defaults = {{0, "0"}}, .help = "A sleep before each poll."},
    {"spring.kafka.listener.immediate-stop", FRAMEWORK(SETTING_BOOLEAN, spring.immediate_stop),
     .defaults = {{0, "false"}},
     .help = "Whether a stop comes after the record in hand, and not after the whole batch."},
    {0},
};

static const UnmodelledSetting SPRING_UNMODELLED[] = {
    {"spring.kafka.listener.async-acks", "acknowledgements that come out of order"},
    {"spring.kafka.listener.client-id", "the listener's own prefix for client ids; use client.id"},
    {"spring.kafka.listener.idle-event-interval", NULL},
    {"spring.kafka.listener.idle-partition-event-interval", NULL},
    {"spring.kafka.listener.log-container-config", NULL},
    {"spring.kafka.listener.monitor-interval", NULL},
    {"spring.kafka.listener.no-poll-threshold", NULL},
    {"spring.kafka.listener.observation-enabled", NULL},
    {0},
};

static const Setting CONNECT_ROWS[] = {
    {"offset.flush.interval.ms", FRAMEWORK(SETTING_MILLIS, connect.flush_interval), .least = 1,
     .defaults = {{0, "60000"}}, .help = "The time between a task's flushes, each with its commit."},
    {0},
};

static const UnmodelledSetting CONNECT_UNMODELLED[] = {
    {"scheduled.rebalance.max.delay.ms", "the workers' own protocol, which shares out the tasks"},
    {"connect.protocol", "the workers' own protocol, which shares out the tasks"},
    {"offset.flush.timeout.ms", NULL},
    {0},
};

static const SettingTable SPRING_SETTINGS = {
    .heading = "Spring's listener container",
    .preface = "These need `\"framework\": \"spring\"`, and go beside the Java consumer's settings.",
    .rows = SPRING_ROWS,
    .unmodelled = SPRING_UNMODELLED};

static const SettingTable CONNECT_SETTINGS = {
    .heading = "Kafka Connect's sink task",
    .preface = "These need `\"framework\": \"connect\"`, and go beside the Java consumer's settings.",
    .rows = CONNECT_ROWS,
    .unmodelled = CONNECT_UNMODELLED};

const FrameworkFacts *framework_facts(FrameworkKind kind)
{
    /* The timeouts are spring.lifecycle.timeout-per-shutdown-phase and task.shutdown.graceful.timeout.ms. */
    static const FrameworkFacts facts[FRAMEWORK_KIND_COUNT] = {
        [FRAMEWORK_SPRING] = {"spring", "Spring", "listener container", &SPRING_SETTINGS, 30 * SECOND},
        [FRAMEWORK_CONNECT] = {"connect", "Kafka Connect", "task", &CONNECT_SETTINGS, 5 * SECOND}};
    g_assert(kind > FRAMEWORK_NONE && kind < FRAMEWORK_KIND_COUNT);
    return &facts[kind];
}

/* The last release of each line of Spring for Apache Kafka, and the client that Spring Boot gives it. */
static const struct SpringLine {
    Version last;
    Version client;
} SPRING_LINES[] = {
    {VERSION(2, 5, 17), VERSION(2, 5, 1)}, {VERSION(2, 6, 13), VERSION(2, 6, 3)},
    {VERSION(2, 7, 14), VERSION(2, 7, 2)}, {VERSION(2, 8, 11), VERSION(3, 1, 2)},
    {VERSION(2, 9, 13), VERSION(3, 2, 3)}, {VERSION(3, 0, 17), VERSION(3, 4, 1)},
    {VERSION(3, 1, 10), VERSION(3, 6, 2)}, {VERSION(3, 2, 10), VERSION(3, 7, 2)},
    {VERSION(3, 3, 16), VERSION(3, 9, 2)}, {VERSION(4, 0, 9), VERSION(4, 1, 2)},
    {VERSION(4, 1, 1), VERSION(4, 2, 2)},
};

/* What "spring" alone stands for in a scenario of format 1. It never changes. */
#define STANDARD_SPRING VERSION(3, 3, 16)
#define FIRST_SPRING_THAT_PAUSES VERSION(2, 9, 0)
#define FIRST_UNKNOWN_SPRING VERSION(4, 2, 0)
#define OLDEST_FRAMEWORK_CLIENT VERSION(2, 0, 0)

static Version framework_version(const FrameworkSpec *framework)
{
    return VERSION((Version)framework->major, (Version)framework->minor, (Version)framework->patch);
}

static void set_framework_version(FrameworkSpec *framework, Version version)
{
    framework->major = (int)(version >> 24);
    framework->minor = (int)(version >> 16 & 0xff);
    framework->patch = (int)(version >> 8 & 0xff);
}

static bool is_same_line(Version a, Version b)
{
    return a >> 16 == b >> 16;
}

static bool parse_spring_release(const char *numbers, FrameworkSpec *framework, Release *client,
                                 GError **error)
{
    Version written = 0;
    const int count = version_read_numbers(numbers, &written);
    if (count != 2 && count != 3)
        return refuse(error, "\"spring-%.40s\" is not a release; write one such as \"spring-3.3\"", numbers);
    const struct SpringLine *line = SPRING_LINES;
    while (line + 1 < SPRING_LINES + G_N_ELEMENTS(SPRING_LINES) && line[1].last >> 16 <= written >> 16)
        line++;
    const bool in_line = is_same_line(line->last, written);
    set_framework_version(framework, line->last);
    if (!in_line && (written < FIRST_UNKNOWN_SPRING || written >> 24 != line->last >> 24))
        return refuse(error,
                      "spring-%.40s is not a modelled release; the numbers are those of Spring for Apache "
                      "Kafka, not of Spring Boot, and the nearest is \"%s\"",
                      numbers, framework_release_name(framework).text);
    if (!in_line || count == 3)
        set_framework_version(framework, written);
    *client = release_at(release_default_client(), line->client);
    return true;
}

bool framework_parse(const char *text, FrameworkSpec *framework, Release *client, GError **error)
{
    const char *dash = strchr(text, '-');
    g_autofree char *id = dash != NULL ? g_strndup(text, (size_t)(dash - text)) : g_strdup(text);
    Nearest nearest = {.typed = id};
    *framework = (FrameworkSpec){0};
    for (FrameworkKind kind = FRAMEWORK_NONE + 1; kind < FRAMEWORK_KIND_COUNT; kind++) {
        nearest_offer(&nearest, framework_facts(kind)->id);
        framework->kind = strcmp(id, framework_facts(kind)->id) == 0 ? kind : framework->kind;
    }
    if (strcmp(id, "streams") == 0)
        return refuse(error, "rebalsim does not model Kafka Streams; it has \"spring\" and \"connect\"");
    if (framework->kind == FRAMEWORK_NONE)
        return refuse_unknown(error, "framework", &nearest);
    for (const Setting *setting = framework_facts(framework->kind)->settings->rows; setting->name != NULL;
         setting++)
        if (!setting_parse(setting, setting->defaults[0].value, release_default_client(), framework, NULL))
            g_error("the default of %s is not valid", setting->name);
    if (framework->kind == FRAMEWORK_SPRING) {
        set_framework_version(framework, STANDARD_SPRING);
        return dash == NULL || parse_spring_release(dash + 1, framework, client, error);
    }
    if (dash != NULL && !g_ascii_isdigit(dash[1]))
        return refuse(error, "\"%.40s\" is not a release; write one such as \"connect-3.9\"", text);
    if (dash != NULL && !release_parse(dash + 1, client, error))
        return false;
    set_framework_version(framework, client->version);
    return true;
}

Text framework_release_name(const FrameworkSpec *framework)
{
    Text name;
    g_snprintf(name.text, sizeof name.text, "%s-%d.%d.%d", framework_facts(framework->kind)->id,
               framework->major, framework->minor, framework->patch);
    return name;
}

bool framework_check_client(const FrameworkSpec *framework, Release client, GError **error)
{
    const char *name = framework_facts(framework->kind)->name;
    if (client.family != family_default())
        return refuse(error,
                      "%s runs on %s, and not on %s; unset \"framework\" with null, or change the client",
                      name, family_default()->name, client.family->name);
    if (client.version < OLDEST_FRAMEWORK_CLIENT)
        return refuse(error, "the loop of %s is modelled for clients from 2.0, and not for %s", name,
                      release_name(client).text);
    if (framework->kind == FRAMEWORK_CONNECT && !is_same_line(framework_version(framework), client.version))
        return refuse(error, "%s runs its own release of the client, and not %s; write \"connect\" alone",
                      framework_release_name(framework).text, release_name(client).text);
    return true;
}

bool framework_needs_upgrade(const FrameworkSpec *framework, Release client, Text *name)
{
    if (framework->kind == FRAMEWORK_NONE)
        return false;
    const struct SpringLine *line = SPRING_LINES;
    while (line + 1 < SPRING_LINES + G_N_ELEMENTS(SPRING_LINES) && line->client >> 16 < client.version >> 16)
        line++;
    FrameworkSpec newer = *framework;
    set_framework_version(&newer, framework->kind == FRAMEWORK_SPRING ? line->last : client.version);
    *name = framework_release_name(&newer);
    return framework_version(&newer) >> 16 > framework_version(framework) >> 16;
}

const char *framework_release_caveat(const FrameworkSpec *framework)
{
    if (framework->kind != FRAMEWORK_SPRING)
        return NULL;
    return framework_version(framework) >= FIRST_UNKNOWN_SPRING
               ? "is newer than any modelled release, and behaves here as the last spring-4.1"
               : NULL;
}

bool framework_can_pause_in_backoff(const FrameworkSpec *framework)
{
    return framework->kind != FRAMEWORK_SPRING || framework_version(framework) >= FIRST_SPRING_THAT_PAUSES;
}

FrameworkKind framework_with_setting(const char *name)
{
    for (FrameworkKind kind = FRAMEWORK_NONE + 1; kind < FRAMEWORK_KIND_COUNT; kind++)
        if (settings_accept(framework_facts(kind)->settings, name))
            return kind;
    return FRAMEWORK_NONE;
}

const Setting *framework_find_setting(const char *name)
{
    const FrameworkKind kind = framework_with_setting(name);
    return kind != FRAMEWORK_NONE ? settings_find(framework_facts(kind)->settings, name) : NULL;
}
