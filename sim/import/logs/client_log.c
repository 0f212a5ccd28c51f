#include "import/logs/client_log.h"

#include "engine/failure.h"
#include "engine/text.h"
#include "import/core/facts.h"
#include "import/core/files.h"
#include "import/core/names.h"
#include "import/core/notes.h"
#include "import/core/origin.h"
#include "import/core/state.h"
#include "import/core/topics.h"
#include "import/logs/kafka_version.h"
#include "import/platforms/streams.h"
#include "import/settings/other_groups.h"
#include "import/settings/placeholders.h"
#include "import/settings/setting.h"
#include "scenario/json/json.h"

#include <string.h>

#define HEADING "ConsumerConfig values"
#define STREAMS_ASSIGNOR "StreamsPartitionAssignor"
#define SUBSCRIBED "Subscribed to topic(s): "

enum { LONGEST_BLOCK = 1000, MOST_SUBSCRIPTIONS = 1000, LONGEST_GAP = 200 };

typedef struct LoggedPair {
    const char *name;
    const char *value;
    int line;
} LoggedPair;

typedef struct ConfigLog {
    Import *import;
    const InputFile *file;
    GArray *block;  /* of LoggedPair; NULL outside one */
    int gap;        /* the lines of other kinds since the block's last pair */
    GArray *chosen; /* the block to import, so far */
    bool has_other_groups;
    LoggedPair version;
    GArray *subscriptions; /* of LoggedPair: the whole line, and its topics */
} ConfigLog;

static void log_clear(ConfigLog *log)
{
    g_clear_pointer(&log->block, g_array_unref);
    g_clear_pointer(&log->chosen, g_array_unref);
    g_clear_pointer(&log->subscriptions, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ConfigLog, log_clear)

static const char *value_in(const GArray *block, const char *name)
{
    for (guint i = 0; block != NULL && i < block->len; i++)
        if (strcmp(g_array_index(block, LoggedPair, i).name, name) == 0)
            return strcmp(g_array_index(block, LoggedPair, i).value, "null") != 0
                       ? g_array_index(block, LoggedPair, i).value
                       : NULL;
    return NULL;
}

static bool has_key(const GArray *block, const char *name)
{
    for (guint i = 0; i < block->len; i++)
        if (strcmp(g_array_index(block, LoggedPair, i).name, name) == 0)
            return true;
    return false;
}

/* Keeps the block if it is of the wanted group, or else of the first group. A later block of that group
 * replaces an earlier one, as it is from a later start. */
static void end_block(ConfigLog *log)
{
    g_autoptr(GArray) block = g_steal_pointer(&log->block);
    log->gap = 0;
    if (block == NULL || block->len == 0)
        return;
    const char *group = value_in(block, "group.id");
    const char *chosen = value_in(log->chosen, "group.id");
    const bool has_none = chosen == NULL || chosen[0] == '\0';
    log->has_other_groups |= !has_none && group != NULL && group[0] != '\0' && strcmp(group, chosen) != 0;
    if (has_none || g_strcmp0(group, chosen) == 0 ||
        (group != NULL && g_strcmp0(group, import_wanted_group(log->import)) == 0)) {
        g_clear_pointer(&log->chosen, g_array_unref);
        log->chosen = g_steal_pointer(&block);
    }
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* Reads "name = value", after whatever a collector puts before each line. */
static bool read_pair(char *line, LoggedPair *pair)
{
    char *equals = strstr(line, " =");
    if (equals == NULL || (equals[2] != '\0' && !is_blank(equals[2])))
        return false;
    char *name = equals;
    while (name > line && (g_ascii_isalnum(name[-1]) || name[-1] == '.'))
        name--;
    if (memchr(name, '.', (size_t)(equals - name)) == NULL)
        return false;
    *equals = '\0';
    *pair = (LoggedPair){name, g_strstrip(equals + 2), pair->line};
    return true;
}

/* The client prints all its keys in order, so after a gap only a later key of its own can be the block's. */
static bool continues_block(const ConfigLog *log, const LoggedPair *pair)
{
    return log->gap == 0 ||
           (strcmp(pair->name, g_array_index(log->block, LoggedPair, log->block->len - 1).name) > 0 &&
            settings_accept(family_default()->settings, pair->name));
}

/* Another thread's line may land inside a block, and so may a remark of whoever pasted it. */
static void read_block_line(ConfigLog *log, char *line, int number)
{
    LoggedPair pair = {.line = number};
    const char *start = line + strspn(line, " \t");
    const bool is_remark = start[0] == '#' || g_str_has_prefix(start, "//");
    if (start[0] == '\0')
        return;
    if (!is_remark && log->block->len < LONGEST_BLOCK && read_pair(line, &pair) &&
        continues_block(log, &pair)) {
        g_array_append_val(log->block, pair);
        log->gap = 0;
    } else if (log->block->len > 0 &&
               (++log->gap > LONGEST_GAP || has_key(log->block, "value.deserializer"))) {
        end_block(log);
    }
}

static void read_line(ConfigLog *log, char *line, int number)
{
    const char *heading = strstr(line, "Config values:");
    const char *ours = heading != NULL ? strstr(line, HEADING) : NULL;
    const char *version = strstr(line, "Kafka version");
    if (heading != NULL) {
        end_block(log);
        if (ours != NULL && (ours == line || !g_ascii_isalpha(ours[-1])))
            log->block = g_array_new(FALSE, FALSE, sizeof(LoggedPair));
    } else if (version != NULL) {
        version += strlen("Kafka version");
        log->version = (LoggedPair){NULL, version + strspn(version, " :"), number};
        log->gap += log->block != NULL && log->block->len > 0;
    } else if (strstr(line, SUBSCRIBED) != NULL && log->subscriptions->len < MOST_SUBSCRIPTIONS) {
        const LoggedPair pair = {line, strstr(line, SUBSCRIBED) + strlen(SUBSCRIBED), number};
        g_array_append_val(log->subscriptions, pair);
    } else if (log->block != NULL) {
        read_block_line(log, line, number);
    }
}

/* JSON logs and syslog keep a message on one line, with its breaks escaped. */
static void read_escaped(ConfigLog *log, char *line, int number)
{
    const char *mark = strstr(line, "#012") != NULL ? "#012" : "\\n";
    const char *tab = mark[0] == '#' ? "#011" : "\\t";
    for (char *end = NULL; line != NULL; line = end != NULL ? end + strlen(mark) : NULL) {
        end = line;
        while (*end != '\0' && (*end != mark[0] || strncmp(end, mark, strlen(mark)) != 0))
            end++;
        end = *end != '\0' ? end : NULL;
        if (end != NULL)
            end[end - line >= 2 && strncmp(end - 2, "\\r", 2) == 0 ? -2 : 0] = '\0';
        read_line(log, line + (strncmp(line, tab, strlen(tab)) == 0 ? strlen(tab) : 0), number);
    }
    end_block(log);
}

/* The id is that of one consumer, and often holds its host's name. Only its kind carries over to the
 * others. */
static void take_instance_id(Import *import, const char *id, Origin origin)
{
    if (fact_find(import, "group.instance.id") != NULL)
        return;
    const bool changes = text_matches(
        "-[bcdfghj-np-tv-xz24-9]{6,10}-[bcdfghj-np-tv-xz24-9]{5}\\b|[0-9a-f]{8}-[0-9a-f]{4}-", id);
    fact_assume(import, "group.instance.id", cJSON_CreateString(changes ? "{pod}-{thread}" : "{name}"));
    note_add(import, REMARK("one-instance-id", origin, "group.instance.id"),
             "group.instance.id is that of one consumer; by its looks, it %s",
             changes ? "changes with the pod" : "outlasts a restart");
}

static void take_pair(const ConfigLog *log, const LoggedPair *pair)
{
    static const char *const CLASSIC_ONLY[] = {"session.timeout.ms", "heartbeat.interval.ms",
                                               "partition.assignment.strategy", NULL};
    static const char *const WORTH_A_NOTE[] = {"isolation.level", "client.rack", NULL};
    const char *protocol = value_in(log->chosen, "group.protocol");
    const bool is_kip848 = protocol != NULL && g_ascii_strcasecmp(protocol, "consumer") == 0;
    const Setting *setting = settings_find(log->import->family->settings, pair->name);
    Origin origin = origin_at(log->file, pair->line);
    origin.key = origin.leaf = setting != NULL ? setting->name : NULL;
    /* The block has every default, also those that the protocol does not use. */
    if ((setting == NULL && !g_strv_contains(WORTH_A_NOTE, pair->name)) || strcmp(pair->value, "null") == 0 ||
        strcmp(pair->name, "client.id") == 0 || (is_kip848 && g_strv_contains(CLASSIC_ONLY, pair->name)) ||
        strnlen(pair->value, LIMIT_VALUE_LENGTH) == LIMIT_VALUE_LENGTH)
        return;
    if (strcmp(pair->name, "group.instance.id") == 0)
        take_instance_id(log->import, pair->value, origin);
    else if (strstr(pair->value, STREAMS_ASSIGNOR) != NULL)
        setting_take(log->import, pair->name, &(Resolved){.text = STREAMS_STAND_IN_ASSIGNOR},
                     origin_without_key(&origin), TRUST_LOGGED);
    else
        setting_take(log->import, pair->name, &(Resolved){.text = pair->value}, origin, TRUST_LOGGED);
}

/* The application's code can switch auto commit on, and Spring's container then commits nothing itself. */
static void drop_contradicted_commit(Import *import)
{
    const Fact *auto_commit = fact_find(import, "enable.auto.commit");
    const Fact *commit = fact_find(import, "commit");
    if (auto_commit == NULL || commit == NULL || !cJSON_IsTrue(auto_commit->value))
        return;
    note_add(import, WARNING("files-disagree", auto_commit->origin, "commit"),
             "enable.auto.commit is true here, which is used, but Spring's settings leave it off");
    g_tree_remove(import->facts, "commit");
}

static bool take_topics(const ConfigLog *log, GError **error)
{
    const char *group = value_in(log->chosen, "group.id");
    g_autofree char *context = g_strdup_printf("groupId=%s]", group != NULL ? group : "");
    for (guint i = 0; i < log->subscriptions->len; i++) {
        const LoggedPair *pair = &g_array_index(log->subscriptions, LoggedPair, i);
        const Origin origin = origin_at(log->file, pair->line);
        for (const char *at = pair->value;
             strstr(pair->name, context) != NULL && strspn(at, TEXT_NAME) > 0;) {
            g_autofree char *topic = g_strndup(at, strspn(at, TEXT_NAME));
            if (topics_add(log->import, topic, &origin, error) == NULL)
                return false;
            at += strlen(topic);
            at = g_str_has_prefix(at, ", ") ? at + 2 : "";
        }
    }
    return true;
}

static bool is_main_consumer_of_streams(const GArray *block)
{
    const char *assignor = value_in(block, "partition.assignment.strategy");
    return assignor != NULL && strstr(assignor, STREAMS_ASSIGNOR) != NULL;
}

/* These are the consumers that restore state, and the main one where the broker assigns the tasks. */
static bool is_other_consumer_of_streams(const GArray *block)
{
    const char *client = value_in(block, "client.id");
    return client != NULL && strstr(client, "-StreamThread-") != NULL && !is_main_consumer_of_streams(block);
}

/* Every release prints session.timeout.ms, and no modelled setting after it. */
static void report_cut_block(const ConfigLog *log)
{
    const LoggedPair *last = &g_array_index(log->chosen, LoggedPair, log->chosen->len - 1);
    if (strcmp(last->name, "session.timeout.ms") < 0 && !has_key(log->chosen, "session.timeout.ms"))
        note_add(log->import, WARNING("cut-block", origin_at(log->file, last->line), NULL),
                 "the block of " HEADING
                 " is cut off here, before session.timeout.ms; a later setting that no "
                 "other file gives is taken to have its default");
}

static bool read_client_log(Import *import, const InputFile *file, GError **error)
{
    g_auto(ConfigLog) log = {
        .import = import, .file = file, .subscriptions = g_array_new(FALSE, FALSE, sizeof(LoggedPair))};
    const bool has_share_consumer = strstr(file->text, "Share" HEADING) != NULL;
    if (strstr(file->text, HEADING) == NULL)
        log.block = g_array_new(FALSE, FALSE, sizeof(LoggedPair));
    for (Lines lines = {.rest = file->text}; lines_next(&lines);) {
        const char *heading = strstr(lines.line, HEADING);
        if (heading != NULL && strstr(heading, " = ") != NULL)
            read_escaped(&log, lines.line, lines.number);
        else
            read_line(&log, lines.line, lines.number);
    }
    end_block(&log);
    if ((log.chosen == NULL && has_share_consumer) || is_other_consumer_of_streams(log.chosen)) {
        const Origin origin =
            origin_at(file, log.chosen != NULL ? g_array_index(log.chosen, LoggedPair, 0).line : 0);
        return other_group_refuse(log.chosen != NULL ? OTHER_GROUP_STREAMS : OTHER_GROUP_SHARE, &origin,
                                  error);
    }
    if (log.chosen == NULL)
        return refuse(error, "%s: no \"name = value\" lines follow \"" HEADING ":\"", file->name);
    if (import->options->group != NULL &&
        g_strcmp0(value_in(log.chosen, "group.id"), import->options->group) != 0)
        return refuse(error, "%s: no consumer in it has the group %s", file->name, import->options->group);
    if (import->family != family_default())
        return refuse(error, "%s: this is %s's log, but the properties are %s's", file->name,
                      family_default()->name, import->family->name);
    for (guint i = 0; i < log.chosen->len; i++)
        secrets_learn(import, g_array_index(log.chosen, LoggedPair, i).name,
                      g_array_index(log.chosen, LoggedPair, i).value);
    if (log.has_other_groups && import_wanted_group(import) == NULL)
        note_add(import,
                 WARNING("several-groups", origin_at(file, g_array_index(log.chosen, LoggedPair, 0).line),
                         "group.id"),
                 "the log has other groups besides this one; --group NAME chooses");
    for (guint i = 0; i < log.chosen->len; i++)
        take_pair(&log, &g_array_index(log.chosen, LoggedPair, i));
    report_cut_block(&log);
    if (is_main_consumer_of_streams(log.chosen) && import->framework == NULL)
        streams_take_habits(import, origin_at(file, 0));
    drop_contradicted_commit(import);
    if (log.version.value != NULL)
        kafka_version_take(import, log.version.value, origin_at(file, log.version.line));
    return take_topics(&log, error);
}

bool client_log_read_files(Import *import, GError **error)
{
    for (guint i = 0; i < import->files->len; i++)
        if (files_at(import, i)->form == FORM_CLIENT_LOG &&
            !read_client_log(import, files_at(import, i), error))
            return false;
    return true;
}
