#include "diagnose/input/fields.h"

#include <string.h>

enum { DEEPEST_FIELD = 5, LONGEST_FIELD_PATH = 200 };

/* Names are in small letters, without punctuation, and in order of preference. One that begins with a star
 * may end a longer name. */
static const char *const MESSAGE_NAMES[] = {"log",      "message", "msg",  "textpayload", "raw",   "line",
                                            "content",  "body",    "m",    "mt",          "event", "text",
                                            "*message", "*msg",    "*log", "logentry",    NULL};
static const char *const TIME_NAMES[] = {
    "timestamp",    "time",       "ts",    "timemillis", "instantepochsecond", "date",
    "datetime",     "asctime",    "t",     "tsns",       "timegenerated",      "timegeneratedutc",
    "timestamputc", "*timestamp", "*time", NULL};
static const char *const POD_NAMES[] = {"*podname", "*pod", "*logstream", "*logstreamname", NULL};
static const char *const HOST_NAMES[] = {"*containerid", "hostname", "host", "instance",
                                         "*hostname",    "*host",    NULL};

/* Returns the name's place in the list, or G_MAXINT. */
static int rank_in(const char *const *names, const char *plain)
{
    for (int i = 0; names[i] != NULL; i++)
        if (names[i][0] == '*' ? g_str_has_suffix(plain, names[i] + 1) : strcmp(plain, names[i]) == 0)
            return i;
    return G_MAXINT;
}

/* Appends the name's letters and digits to the first `length` characters of the path, and returns the new
 * length. */
static size_t append_plain(char *path, size_t length, const char *name)
{
    for (; *name != '\0' && length < LONGEST_FIELD_PATH; name++)
        if (g_ascii_isalnum(*name))
            path[length++] = g_ascii_tolower(*name);
    path[length] = '\0';
    return length;
}

bool field_is_message(const char *name)
{
    char plain[LONGEST_FIELD_PATH + 1];
    append_plain(plain, 0, name);
    return strlen(plain) > 2 && strspn(name, "0123456789[") == 0 && rank_in(MESSAGE_NAMES, plain) != G_MAXINT;
}

typedef struct FieldSearch {
    LogFields found;
    int message_rank;
    int time_rank;
    int source_rank;
    char path[LONGEST_FIELD_PATH + 1];
} FieldSearch;

static void offer_time(FieldSearch *search, const cJSON *holder, const cJSON *field)
{
    const int rank = rank_in(TIME_NAMES, search->path);
    if (rank == G_MAXINT)
        return;
    const cJSON *nanos = json_get(holder, "nanoOfSecond");
    const LogStamp stamp =
        cJSON_IsString(field)
            ? log_stamp_find(field->valuestring)
            : log_stamp_of_number(field->valuedouble + (nanos != NULL ? nanos->valuedouble / 1e9 : 0));
    const bool is_finer = stamp.has_fraction && !search->found.stamp.has_fraction;
    if (stamp.clock != CLOCK_NONE && (rank < search->time_rank || is_finer)) {
        search->found.stamp = stamp;
        search->time_rank = rank;
    }
}

/* Datadog has the pod in a tag, and Splunk and Filebeat in the path of the kubelet's file. Returns NULL for
 * any other text, and may cut this one off after the name. */
static const char *pod_within(const char *path, char *text)
{
    static const char TAG[] = "pod_name:";
    static const char FOLDER[] = "/var/log/containers/";
    char *name = g_str_has_suffix(path, "tags") && strstr(text, TAG) != NULL ? strstr(text, TAG) + strlen(TAG)
                 : g_str_has_prefix(text, FOLDER)                            ? text + strlen(FOLDER)
                                                                             : NULL;
    if (name != NULL && text[0] == '/')
        name[strcspn(name, "_")] = '\0';
    return name;
}

static void offer_text(FieldSearch *search, cJSON *holder, cJSON *field)
{
    /* CloudWatch's @log is the name of the log group. */
    const int message_rank =
        g_strcmp0(field->string, "@log") != 0 ? rank_in(MESSAGE_NAMES, search->path) : G_MAXINT;
    if (message_rank < search->message_rank) {
        search->found.message = field;
        search->found.holder = holder;
        search->message_rank = message_rank;
    }
    const char *pod = message_rank == G_MAXINT ? pod_within(search->path, field->valuestring) : NULL;
    const int pod_rank = pod != NULL ? 1 : rank_in(POD_NAMES, search->path);
    const int host_rank = rank_in(HOST_NAMES, search->path);
    const int rank =
        pod_rank == G_MAXINT && host_rank != G_MAXINT ? (int)G_N_ELEMENTS(POD_NAMES) + host_rank : pod_rank;
    if (rank < search->source_rank) {
        search->found.source = pod != NULL ? pod : field->valuestring + (field->valuestring[0] == '"');
        search->found.is_pod = pod_rank != G_MAXINT;
        search->source_rank = rank;
    }
}

static void offer_value(FieldSearch *search, cJSON *holder, cJSON *field)
{
    if (cJSON_IsString(field) || cJSON_IsNumber(field))
        offer_time(search, holder, field);
    if (cJSON_IsString(field) && field->valuestring[0] != '\0')
        offer_text(search, holder, field);
}

/* NOLINTNEXTLINE(misc-no-recursion): it goes no deeper than DEEPEST_FIELD. */
static void search_fields(FieldSearch *search, cJSON *object, size_t length, int depth)
{
    for (cJSON *field = object->child; field != NULL; field = field->next) {
        const size_t longer = append_plain(search->path, length, field->string);
        offer_value(search, object, field);
        /* Elasticsearch puts each value in a list, and tags come in one. */
        for (cJSON *item = cJSON_IsArray(field) ? field->child : NULL; item != NULL; item = item->next)
            offer_value(search, field, item);
        if (cJSON_IsObject(field) && depth < DEEPEST_FIELD)
            search_fields(search, field, longer, depth + 1);
    }
}

LogFields log_fields_of(cJSON *object)
{
    FieldSearch search = {.message_rank = G_MAXINT, .time_rank = G_MAXINT, .source_rank = G_MAXINT};
    search_fields(&search, object, 0, 1);
    return search.found;
}
