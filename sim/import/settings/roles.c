#include "import/settings/roles.h"

#include "engine/text.h"
#include "import/core/notes.h"
#include "import/core/state.h"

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
    {0},
};

static const Role WITHOUT_CONSUMER[] = {
    {"^mp\\.messaging\\.outgoing\\.", "there are only outgoing channels here, and no consumer"},
    {"^spring\\.cloud\\.stream\\.", "Spring Cloud Stream has no input binding to Kafka here"},
    {"^spring\\.kafka\\.(producer|template)\\.|kafka[^=]*producers?\\.|(^|kafka[^=]*\\.)(acks|linger[.-]?ms|("
     "key|value)[.-]?serializer|enable[.-]?idempotence|transactional[.-]?id|compression[.-]?(type|codec))=",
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

static const Property *first_match(const GPtrArray *properties, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_assert(regex != NULL);
    for (guint i = 0; i < properties->len; i++)
        if (g_regex_match(regex, ((const Property *)properties->pdata[i])->pair, 0, NULL))
            return properties->pdata[i];
    return NULL;
}

static const char *find_role(const Role *roles, const GPtrArray *properties, Origin *origin)
{
    for (const Role *role = roles; role->sign != NULL; role++) {
        const Property *property = first_match(properties, role->sign);
        if (property != NULL) {
            *origin = origin_without_key(&property->origin);
            return role->cause;
        }
    }
    return NULL;
}

/* A server's key in a file that names a group has only strayed there. */
const char *roles_find_server(const GPtrArray *properties, Origin *origin)
{
    return first_match(properties, "^(kafka\\.(consumer\\.)?)?group\\.id=") == NULL
               ? find_role(SERVERS, properties, origin)
               : NULL;
}

/* A file that also lists brokers is one of the Java client's, which ignores the old key. */
bool roles_refuse_old_consumer(const GPtrArray *properties, GError **error)
{
    const Property *keeper = first_match(properties, "^(zookeeper|zk)\\.connect=");
    if (keeper == NULL || first_match(properties, "^(group\\.?id|auto\\.?offset\\.reset)=") == NULL ||
        first_match(properties, "^bootstrap\\.servers=") != NULL)
        return true;
    return refuse_in_as(error, FAILURE_NOT_MODELLED, &keeper->origin,
                        "these are the settings of the old Scala consumer, which is not modelled: it kept "
                        "its group in ZooKeeper, and was removed in Kafka 2.0");
}

void roles_explain_absence(Import *import, const PropertyLookup *lookup)
{
    Origin origin = {0};
    const char *cause = roles_find_server(lookup->properties, &origin);
    if (cause == NULL)
        cause = find_role(WITHOUT_CONSUMER, lookup->properties, &origin);
    if (cause != NULL)
        note_pass_over(import, origin, cause);
}
