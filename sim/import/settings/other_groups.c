#include "import/settings/other_groups.h"

#include "import/core/notes.h"
#include "import/settings/property.h"

#include <string.h>

#define OF_STREAMS                                                                                           \
    "^(num\\.(stream\\.threads|standby\\.replicas)|processing\\.guarantee|default\\.(key|value)\\.serde|"    \
    "max\\.warmup\\.replicas|acceptable\\.recovery\\.lag|probing\\.rebalance\\.interval\\.ms|main\\."        \
    "consumer\\..*)$"
#define OF_SHARE "^share\\.(acknowledgement|acquire|auto\\.offset|isolation|session|heartbeat|record)"

bool other_group_refuse(OtherGroup kind, const Origin *origin, GError **error)
{
    return refuse_in_as(
        error, FAILURE_NOT_MODELLED, origin,
        kind == OTHER_GROUP_STREAMS
            ? "these are the settings of Kafka Streams, which is not modelled: only its main consumer can be "
              "imported, "
              "from its own properties, spring.kafka.streams, Quarkus's keys or its block in a log"
            : "these are the settings of a share consumer, which is not modelled: a share group's "
              "members read partitions together, so a plain consumer's results would not hold");
}

typedef struct GroupSigns {
    GRegex *streams;
    GRegex *share;
} GroupSigns;

static GroupSigns signs_new(void)
{
    return (GroupSigns){g_regex_new(OF_STREAMS, G_REGEX_RAW, 0, NULL),
                        g_regex_new(OF_SHARE, G_REGEX_RAW, 0, NULL)};
}

static void signs_clear(GroupSigns *signs)
{
    g_regex_unref(signs->streams);
    g_regex_unref(signs->share);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GroupSigns, signs_clear)

static bool check_setting(const GroupSigns *signs, const char *name, const Property *property, GError **error)
{
    const bool is_protocol = property->value != NULL && strcmp(name, "group.protocol") == 0;
    if (g_regex_match(signs->streams, name, 0, NULL) ||
        (is_protocol && g_ascii_strncasecmp(property->value, "streams", strlen("streams")) == 0))
        return other_group_refuse(OTHER_GROUP_STREAMS, &property->origin, error);
    if (g_regex_match(signs->share, name, 0, NULL) ||
        (is_protocol && g_ascii_strncasecmp(property->value, "share", strlen("share")) == 0))
        return other_group_refuse(OTHER_GROUP_SHARE, &property->origin, error);
    return true;
}

/* Beside a group.id, under any prefix, an application.id is the application's own key. */
bool other_groups_check_plain(const GPtrArray *properties, GError **error)
{
    g_auto(GroupSigns) signs = signs_new();
    const Property *application = NULL;
    bool has_group = false;
    for (guint i = 0; i < properties->len; i++) {
        const Property *property = properties->pdata[i];
        if (!check_setting(&signs, property->key, property, error))
            return false;
        application = strcmp(property->key, "application.id") == 0 ? property : application;
        has_group |= g_str_has_suffix(property->letters, "groupid");
    }
    return application == NULL || has_group ||
           other_group_refuse(OTHER_GROUP_STREAMS, &application->origin, error);
}

bool other_groups_check_spring(Import *import, const PropertyLookup *lookup, GError **error)
{
    g_auto(GroupSigns) signs = signs_new();
    const Property *streams = NULL;
    bool has_listener = false;
    for (guint i = 0; i < lookup->properties->len; i++) {
        const Property *property = lookup->properties->pdata[i];
        const char *key = property->canonical;
        const bool is_common = g_str_has_prefix(key, "spring.kafka.properties.");
        const char *name = is_common || g_str_has_prefix(key, "spring.kafka.consumer.properties.")
                               ? strstr(key, "properties.") + strlen("properties.")
                               : "";
        const bool is_streams =
            strstr(key, "kafka.streams.") != NULL || strstr(key, "kafkastreams.") != NULL ||
            (is_common &&
             (g_regex_match(signs.streams, name, 0, NULL) || strcmp(name, "application.id") == 0));
        if (!is_streams && !check_setting(&signs, name, property, error))
            return false;
        streams = streams == NULL && is_streams ? property : streams;
        has_listener |= g_str_has_prefix(key, "spring.kafka.consumer.group") ||
                        g_str_has_prefix(key, "spring.kafka.consumer.properties.group.id") ||
                        g_str_has_prefix(key, "spring.kafka.listener.");
    }
    if (streams != NULL && has_listener)
        note_add(
            import, WARNING("other-kind-of-group", origin_without_key(&streams->origin), NULL),
            "Kafka Streams is not modelled; the results hold only for the application's plain listeners");
    return streams == NULL || has_listener ||
           other_group_refuse(OTHER_GROUP_STREAMS, &streams->origin, error);
}
