#include "import/settings/roles.h"

#include "engine/text.h"
#include "import/core/notes.h"
#include "import/core/state.h"
#include "import/settings/ignored_keys.h"

#include <string.h>

/* `sign` is a pattern for a property's `pair`. */
typedef struct Role {
    const char *sign;
    const char *cause;
} Role;

/* Images of these servers take the same keys as variables, after a prefix. */
static const Role SERVERS[] = {
    {"^kafkastore\\.|^schema\\.registry\\.(kafkastore|host\\.name)",
     "these are the settings of a Schema Registry, and not of a consumer"},
    {"^ksql\\.", "these are the settings of ksqlDB, whose queries are not modelled"},
    {"^clusters=|^[\\w-]+ ?-> ?[\\w-]+\\.enabled=",
     "these are the settings of MirrorMaker 2, which assigns partitions itself and joins no consumer group"},
    {"^(kafka\\.(cfg\\.)?)?(process\\.roles|broker\\.id|(advertised\\.)?listeners|log\\.dirs|controller\\."
     "quorum\\.\\w+(\\.servers)?|num\\.(network|io)\\.threads|offsets\\.topic\\.replication\\.factor)=",
     "these are the settings of a broker, and not of a consumer"},
    {"^(zookeeper\\.|zoo\\.)?(client\\.?port|tick\\.?time|init\\.?limit|max\\.?client\\.?cnxns)=",
     "these are the settings of ZooKeeper, and not of a consumer"},
    {"^(asyncapi|openapi)=\\d", "this describes an API, and no consumer takes its settings from it"},
    {"^receivers\\.kafka(/[^.=]*)?\\.",
     "these are the settings of the OpenTelemetry Collector, whose client and defaults are not imported"},
    {"^filebeat\\.inputs\\.\\d+\\.type=kafka",
     "these are the settings of Filebeat, whose client and defaults are not imported"},
    {0},
};

static const Role WITHOUT_CONSUMER[] = {
    {"^mp\\.messaging\\.outgoing\\.", "there are only outgoing channels here, and no consumer"},
    {"^spring\\.cloud\\.stream\\.", "Spring Cloud Stream has no input binding to Kafka here"},
    {"^spring\\.kafka\\.(producer|template)\\.|^(?>[^=]*?kafka)[^=]*producers?\\.|^((?>[^=]*?kafka)[^=]*\\.)?"
     "(acks|linger[.-]?ms|(key|value)[.-]?serializer|enable[.-]?idempotence|transactional[.-]?id|compression["
     ".-]?(type|codec))=",
     "these are the settings of a producer, and none is a consumer's"},
    {"(bootstrap[._-]?servers?|kafka[._-]brokers?)(\\.0)?=",
     "this says how to reach Kafka, but no setting is a consumer's; if your code sets them, import a log "
     "with \"ConsumerConfig values:\""},
    {0},
};

bool setting_shows_consumer(const char *name)
{
    return !text_matches("^(client|request|retry|reconnect|metadata|topic\\.metadata|default\\.api|socket|"
                         "connections|api\\.version)\\.",
                         name);
}

static const char *find_role(const Role *roles, const PropertyLookup *lookup, Origin *origin)
{
    for (const Role *role = roles; role->sign != NULL; role++) {
        const Property *property = lookup_match(lookup, role->sign);
        if (property != NULL) {
            *origin = origin_without_key(&property->origin);
            return role->cause;
        }
    }
    return NULL;
}

/* A server's key in a file that names a group has only strayed there. */
const char *roles_find_server(const PropertyLookup *lookup, Origin *origin)
{
    return lookup_match(lookup, "^(kafka\\.(consumer\\.)?)?group\\.id=") == NULL
               ? find_role(SERVERS, lookup, origin)
               : NULL;
}

/* A file that also lists brokers is one of the Java client's, which ignores the old key. */
bool roles_refuse_old_consumer(const PropertyLookup *lookup, GError **error)
{
    const Property *keeper = lookup_match(lookup, "^(zookeeper|zk)\\.connect=");
    if (keeper == NULL || lookup_match(lookup, "^(group\\.?id|auto\\.?offset\\.reset)=") == NULL ||
        lookup_match(lookup, "^bootstrap\\.servers=") != NULL)
        return true;
    return refuse_in_as(error, FAILURE_NOT_MODELLED, &keeper->origin,
                        "these are the settings of the old Scala consumer, which is not modelled: it kept "
                        "its group in ZooKeeper, and was removed in Kafka 2.0");
}

void roles_explain_absence(Import *import, const PropertyLookup *lookup)
{
    Origin origin = {0};
    const char *cause = roles_find_server(lookup, &origin);
    if (cause == NULL)
        cause = find_role(WITHOUT_CONSUMER, lookup, &origin);
    if (cause != NULL)
        note_pass_over(import, origin, cause);
}

bool roles_show_own_consumer(const Import *import, const PropertyLookup *lookup)
{
    if (lookup_match(lookup, "^spring\\.kafka\\.listener\\.(concurrency|ack.?mode)=") != NULL)
        return true;
    for (guint i = 0; i < lookup->properties->len; i++) {
        const Property *property = lookup->properties->pdata[i];
        const Setting *setting =
            form_traits(property->origin.form)->is_plain
                ? settings_find(import->family->settings, property->key)
            : g_str_has_prefix(property->letters, "springkafkaconsumer") ||
                    g_str_has_prefix(property->letters, "springkafkaproperties")
                ? ignored_keys_setting_meant(family_default()->settings, property->key, false)
                : NULL;
        if (setting != NULL && setting_shows_consumer(setting->name))
            return true;
    }
    return false;
}
