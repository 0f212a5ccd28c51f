#include "import/containers/signs.h"

#include "engine/text.h"
#include "import/core/state.h"

#include <fnmatch.h>
#include <string.h>

/* Where several rows match, the first holds. A variable counts only if it sets something that no client has,
 * as process.roles and listeners do. */
static const Tool TOOLS[] = {
    {"a Kafka broker",
     TOOL_BROKER,
     "redpanda ",
     "KAFKA_PROCESS_ROLES KAFKA_LISTENERS KAFKA_ADVERTISED_LISTENERS KAFKA_ADVERTISED_HOST_NAME "
     "KAFKA_BROKER_ID "
     "KAFKA_NODE_ID KAFKA_CFG_PROCESS_ROLES KAFKA_CFG_*LISTENERS KAFKA_CFG_NODE_ID "
     "KAFKA_CFG_ZOOKEEPER_CONNECT ",
     {"kafka-server-start"}},
    {"ZooKeeper",
     TOOL_SERVER,
     "zookeeper cp-zookeeper ",
     "ZOOKEEPER_TICK_TIME ZOO_MY_ID ZOO_SERVERS ",
     {"zookeeper-server-start"}},
    {"a Kafka Connect worker",
     TOOL_WORKER,
     "cp-kafka-connect* cp-server-connect* debezium/connect* ",
     "CONNECT_CONFIG_STORAGE_TOPIC CONFIG_STORAGE_TOPIC KAFKA_CONNECT_CONFIGURATION ",
     {"connect-distributed", "connect-standalone"}},
    {"a schema registry",
     TOOL_SERVER,
     "cp-schema-registry schema-registry apicurio-registry* karapace ",
     "SCHEMA_REGISTRY_KAFKASTORE_* ",
     {NULL}},
    {"a user interface for Kafka",
     TOOL_HELPER,
     "kafka-ui kafdrop akhq kowl redpandadata/console vectorized/console kafka-manager cmak kouncil kpow* "
     "cp-enterprise-control-center* conduktor-* kafka-*-ui schema-registry-ui debezium-ui kafka-magic ",
     "KAFKA_CLUSTERS_0_* AKHQ_CONFIGURATION CONTROL_CENTER_* ",
     {NULL}},
    {"a Kafka broker or one of Kafka's own tools",
     TOOL_HELPER,
     "kafka kafka-native cp-kafka cp-enterprise-kafka cp-server confluent-local fast-data-dev cp-kafka-rest "
     "*ksqldb-* cp-ksql-* kcat kafkacat cp-kcat cp-kafkacat strimzi/operator kafka-bridge cruise-control "
     "kafka-lag-exporter kminion burrow ",
     "",
     {NULL}},
    {"an exporter of metrics",
     TOOL_SIDECAR,
     "kafka?exporter *jmx?exporter node-exporter redis?exporter postgres?exporter mysqld?exporter "
     "zookeeper?exporter opentelemetry-collector* ",
     "",
     {NULL}},
    {"a database or another stock server",
     TOOL_SIDECAR,
     "postgres postgresql postgis pgvector timescaledb* mysql mysql-server mariadb mssql/server cockroach "
     "mongo "
     "mongodb* mongo-express redis redis-stack* valkey memcached cassandra scylla neo4j couchbase etcd "
     "consul "
     "elasticsearch opensearch kibana clickhouse-server influxdb debezium/example-* rabbitmq minio "
     "localstack "
     "keycloak pgadmin4 adminer prometheus alertmanager grafana loki tempo zipkin jaegertracing/* nginx "
     "traefik "
     "haproxy mailhog wiremock ",
     "",
     {NULL}},
};

/* No name that a pattern stands for is longer than this, and the bound keeps the matching of many names
 * quick. */
enum { LONGEST_MATCHED_NAME = 100 };

static bool matches_pattern(const char *patterns, const char *text)
{
    char pattern[LONGEST_MATCHED_NAME];
    if (strnlen(text, sizeof pattern) == sizeof pattern)
        return false;
    for (size_t length = 0; *patterns != '\0'; patterns += length + 1) {
        length = strcspn(patterns, " ");
        g_assert(patterns[length] == ' ' && length < sizeof pattern);
        g_strlcpy(pattern, patterns, length + 1);
        if (fnmatch(pattern, text, 0) == 0)
            return true;
    }
    return false;
}

void signs_add(ContainerSigns *signs, ContainerSigns more)
{
    signs->bits |= more.bits;
    if (more.likeliest != NULL && (signs->likeliest == NULL || more.likeliest < signs->likeliest))
        signs->likeliest = more.likeliest;
}

unsigned signs_of_text(const char *text)
{
    static const char *const JAVA[] = {"spring", "java_", NULL};
    static const char *const KAFKA[] = {"kafka", "bootstrap", "redpanda", NULL};
    static const char *const CONSUMER[] = {"consumer", "group_id",           "group.id", "groupid",
                                           "max_poll", "messaging_incoming", "_in_0_",   NULL};
    if (text == NULL)
        return 0;
    g_autofree char *lower = g_ascii_strdown(text, (gssize)strnlen(text, LIMIT_KEY_LENGTH));
    return (text_contains_any(lower, JAVA) ? SPEAKS_OF_JAVA : 0U) |
           (text_contains_any(lower, KAFKA) ? SPEAKS_OF_KAFKA : 0U) |
           (text_contains_any(lower, CONSUMER) ? SPEAKS_OF_CONSUMER : 0U);
}

char *image_repository(const char *image)
{
    g_autofree char *head = g_strndup(image, strnlen(image, LIMIT_KEY_LENGTH));
    const char *name = text_last_part(head, '/');
    return g_strndup(head, (size_t)(name - head) + strcspn(name, ":@"));
}

void signs_see_image(ContainerSigns *signs, const char *image)
{
    g_autofree char *repository = image_repository(image != NULL ? image : "");
    signs->bits |= signs_of_text(image);
    const char *name = text_last_part(repository, '/');
    const char *owner = name - (name > repository);
    while (owner > repository && owner[-1] != '/')
        owner--;
    for (const Tool *tool = TOOLS; tool < TOOLS + G_N_ELEMENTS(TOOLS); tool++)
        if (matches_pattern(tool->images, name) || matches_pattern(tool->images, owner))
            signs_add(signs, (ContainerSigns){0, tool});
}

/* Nearly every worker tells its consumers how to reach the brokers, whether or not it runs a sink. */
static bool sets_connect_consumer(const char *name)
{
    static const char *const PLUMBING[] = {"_SASL_",        "_SSL_",       "_SECURITY_", "_BOOTSTRAP_",
                                           "_INTERCEPTOR_", "_CONFLUENT_", NULL};
    return g_str_has_prefix(name, "CONNECT_CONSUMER_") && !text_contains_any(name, PLUMBING);
}

void signs_see_variable(ContainerSigns *signs, const char *name, const char *value)
{
    const unsigned of_name = signs_of_text(name);
    const bool sets_consumer =
        (of_name & SPEAKS_OF_CONSUMER) != 0 &&
        ((of_name & (SPEAKS_OF_KAFKA | SPEAKS_OF_JAVA)) != 0 || sets_connect_consumer(name));
    signs->bits |= of_name | signs_of_text(value) | (sets_consumer ? SETS_CONSUMER : 0U);
    if (name == NULL)
        return;
    for (const Tool *tool = TOOLS; tool < TOOLS + G_N_ELEMENTS(TOOLS); tool++)
        if (matches_pattern(tool->variables, name))
            signs_add(signs, (ContainerSigns){0, tool});
}

void signs_see_command(ContainerSigns *signs, const char *words)
{
    g_autofree char *head =
        words != NULL ? g_strndup(words, strnlen(words, LIMIT_VALUE_LENGTH)) : g_strdup("");
    signs->bits |= signs_of_text(head);
    for (const Tool *tool = TOOLS; tool < TOOLS + G_N_ELEMENTS(TOOLS); tool++)
        if (text_contains_any(head, tool->programs))
            signs_add(signs, (ContainerSigns){0, tool});
}

const Tool *signs_tool(const ContainerSigns *signs)
{
    const Tool *tool = signs->likeliest;
    return tool != NULL && tool->role == TOOL_SIDECAR && (signs->bits & SETS_CONSUMER) != 0 ? NULL : tool;
}

bool is_settings_file_name(const char *name)
{
    static const char PATTERNS[] =
        "application*.yml application*.yaml application*.properties application.conf *consumer*.properties "
        "*kafka*.properties connect*.properties worker*.properties streams*.properties appsettings*.json "
        "vector.toml vector.y*ml vector.json *logstash*.conf *pipeline*.conf *input*.conf ";
    return matches_pattern(PATTERNS, name);
}
