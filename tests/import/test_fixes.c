/* Origins, notes and fixes, as a caller of the library sees them. */
#include "import/import.h"
#include "scenario/assumed.h"

#include <string.h>

#define SPRING_YAML "spring:\n  kafka:\n    consumer:\n      maxPollRecords: 500\n"
#define BINDING "spring.cloud.stream.bindings.a-in-0:\n  group: g\n"
#define SINK "connector.class=FileStreamSink\ntopics=t\n"
#define DEPLOYMENT "apiVersion: apps/v1\nkind: Deployment\nspec:\n  replicas: 2\n"
#define CONNECTOR "{\"name\": \"a\", \"config\": {\"connector.class\": \"ASink\"}}"
#define STRIMZI "kind: KafkaConnector\nspec: {class: ASink, config: {topics: t}}"
#define DOTNET "{\"Kafka\": {\"GroupId\": \"g\",\n\"AutoOffsetReset\": \"Latest\"}}"
#define VECTOR "[sources.a]\ntype = 'kafka'\ngroup_id = 'g'"

static Import *import_of(const char *name, const char *text)
{
    static const ImportOptions options = {0};
    Import *import = import_new(&options);
    g_assert_true(import_add(import, name, text, strlen(text), NULL) && import_finish(import, NULL));
    return import;
}

static const struct {
    const char *file, *text, *key, *value, *fix;
} CASES[] = {
    {"c.properties", "\nmax.poll.records=500", "max.poll.records", "50",
     "c.properties:2: write `max.poll.records=50`"},
    {"c.properties", "max.poll.records=500", "max.poll.records", NULL,
     "c.properties:1: remove `max.poll.records`"},
    {"c.properties", "group.id=g", "session.timeout.ms", "30s",
     "c.properties: add `session.timeout.ms=30000`"},
    {"c.properties", "group.id=g", "partition.assignment.strategy", "StickyAssignor",
     "c.properties: add "
     "`partition.assignment.strategy=org.apache.kafka.clients.consumer.StickyAssignor`"},
    {"kcat.conf", "group.id=g", "partition.assignment.strategy", "cooperative-sticky",
     "kcat.conf: add `partition.assignment.strategy=cooperative-sticky`"},
    {"a.yml", SPRING_YAML, "max.poll.records", "50", "a.yml:4: write `maxPollRecords: 50`"},
    {"a.yml", SPRING_YAML, "auto.offset.reset", "earliest",
     "a.yml: add `auto-offset-reset: earliest` under spring.kafka.consumer"},
    {"a.yml", SPRING_YAML, "group.instance.id", "{pod}-{thread}",
     "a.yml: add `group.instance.id: ${HOSTNAME}` under spring.kafka.consumer.properties"},
    {"a.yml", SPRING_YAML, "threads", "3", "a.yml: add `concurrency: 3` under spring.kafka.listener"},
    {"a.properties", "spring.kafka.consumer.group-id=g", "commit", "record",
     "a.properties: add `spring.kafka.listener.ack-mode=record`"},
    {"a.env", "SPRING_KAFKA_CONSUMER_GROUPID=g", "session.timeout.ms", "9000",
     "a.env: add `SPRING_KAFKA_CONSUMER_PROPERTIES_SESSION_TIMEOUT_MS=9000`"},
    {"d.yaml", DEPLOYMENT, "count", "4", "d.yaml:4: write `replicas: 4`"},
    {"d.yaml", DEPLOYMENT, "events/deploy/grace", "2m",
     "d.yaml:3: add `terminationGracePeriodSeconds: 120` under spec.template.spec"},
    {"a.yml", SPRING_YAML, "spring.kafka.listener.ack-time", "2s",
     "a.yml: add `ack-time: 2000` under spring.kafka.listener"},
    {"a.yml", "spring.kafka.listener.ackMode: time", "commit", "sync",
     "a.yml:1: write `spring.kafka.listener.ackMode: batch`"},
    {"a.yml", SPRING_YAML, "retry/backoff", "2s",
     "in your code, give the container's DefaultErrorHandler a BackOff whose first interval is 2000 ms"},
    {"a.yml", BINDING, "max.poll.records", "5",
     "a.yml: add `max.poll.records: 5` under "
     "spring.cloud.stream.kafka.bindings.a-in-0.consumer.configuration"},
    {"a.yml", BINDING, "commit", "record",
     "a.yml: add `ack-mode: record` under spring.cloud.stream.kafka.bindings.a-in-0.consumer"},
    {"a.yml", BINDING, "threads", "2",
     "a.yml: add `concurrency: 2` under spring.cloud.stream.bindings.a-in-0.consumer"},
    {"a.yml", BINDING, "retry/max_backoff", "2s",
     "a.yml: add `back-off-max-interval: 2000` under spring.cloud.stream.bindings.a-in-0.consumer"},
    {"a.yml", BINDING "  consumer:\n    maxAttempts: 9", "retry/attempts", "2",
     "a.yml:4: write `maxAttempts: 2`"},
    {"a.yml", BINDING, "shutdown_timeout", "1m",
     "a.yml: add `timeout-per-shutdown-phase: 60s` under spring.lifecycle"},
    {"a.env", "SPRING_CLOUD_STREAM_BINDINGS_INPUT_GROUP=g", "max.poll.records", "5",
     "a.env: add `SPRING_CLOUD_STREAM_KAFKA_BINDER_CONFIGURATION_MAX_POLL_RECORDS=5`"},
    {"a.properties", "mp.messaging.incoming.a.topic=t\n%prod.kafka.max.poll.records=9", "max.poll.records",
     "5", "a.properties:2: write `%prod.kafka.max.poll.records=5`"},
    {"a.properties", "mp.messaging.incoming.a.enable.auto.commit=true", "commit", "sync",
     "a.properties:1: write `mp.messaging.incoming.a.enable.auto.commit=false`"},
    {"a.yml", "kafka.consumers.g.max.poll.records: 9", "session.timeout.ms", "9s",
     "a.yml: add `session.timeout.ms: 9000` under kafka.consumers.g"},
    {"a.yml", "kafka:\n  sessionTimeout: 30s", "session.timeout.ms", "9s",
     "a.yml:2: write `sessionTimeout: 9000ms`"},
    {"a.yml", "kafka:\n  groupId: g", "max.poll.records", "5",
     "a.yml: add `maxPollRecords: 5` under kafka, and have your code hand it to the consumer"},
    {"a.env", "KAFKA_CONSUMER_GROUP=g", "max.poll.records", "5",
     "a.env: add `KAFKA_CONSUMER_MAX_POLL_RECORDS=5`, and have your code hand it to the consumer"},
    {"c.properties", SINK "errors.retry.timeout=600000", "retry/attempts", "4",
     "c.properties:3: write `errors.retry.timeout=2100`"},
    {"w.properties", "offset.storage.topic=t", "offset.flush.interval.ms", "5s",
     "w.properties: add `offset.flush.interval.ms=5000`"},
    {"c.json", CONNECTOR, "session.timeout.ms", "9s",
     "c.json: add `\"consumer.override.session.timeout.ms\": \"9000\"` under config"},
    {"c.json", CONNECTOR, "count", "4", "c.json: add `\"tasks.max\": \"4\"` under config"},
    {"c.properties", "connector.class=ASink", "max.poll.records", "5",
     "c.properties: add `consumer.override.max.poll.records=5`"},
    {"w.properties", "key.converter=a", "max.poll.records", "5",
     "w.properties: add `consumer.max.poll.records=5`"},
    {"w.env", "CONNECT_KEY_CONVERTER=a", "max.poll.records", "5",
     "w.env: add `CONNECT_CONSUMER_MAX_POLL_RECORDS=5`"},
    {"k.yaml", STRIMZI, "max.poll.records", "5",
     "k.yaml: add `consumer.override.max.poll.records: 5` under spec.config"},
    {"k.yaml", STRIMZI, "count", "4", "k.yaml: add `tasksMax: 4` under spec"},
    {"s.properties", "num.stream.threads=2", "session.timeout.ms", "9s",
     "s.properties: add `main.consumer.session.timeout.ms=9000`"},
    {"a.conf", "a.kafka-clients {\n\"group.id\" = g }", "group.id", "h",
     "a.conf:2: write `\"group.id\" = \"h\"`"},
    {"a.conf", "a.kafka-clients.group.id = g", "group.instance.id", "{pod}",
     "a.conf: add `group.instance.id = ${HOSTNAME}` under a.kafka-clients"},
    {"appsettings.json", DOTNET, "partition.assignment.strategy", "cooperative-sticky",
     "appsettings.json: add `\"PartitionAssignmentStrategy\": \"CooperativeSticky\"` under Kafka"},
    {"appsettings.json", DOTNET, "auto.offset.reset", "earliest",
     "appsettings.json:2: write `\"AutoOffsetReset\": \"Earliest\"`"},
    {"appsettings.json", DOTNET, "group.instance.id", "{pod}",
     "appsettings.json: add `\"GroupInstanceId\": \"<the pod's name, which a variable or your code must "
     "put here>\"` under Kafka"},
    {"a.env", "Kafka__GroupId=g", "session.timeout.ms", "9s", "a.env: add `KAFKA__SESSIONTIMEOUTMS=9000`"},
    {"l.conf", "input { kafka {} }", "partition.assignment.strategy", "CooperativeStickyAssignor",
     "l.conf: add `partition_assignment_strategy => \"cooperative_sticky\"` under input.kafka"},
    {"l.conf", "input { kafka {}\nkafka {} }", "threads", "2",
     "l.conf:1: add `consumer_threads => 2` under input.kafka"},
    {"v.toml", VECTOR, "session.timeout.ms", "9s", "v.toml: add `session_timeout_ms = 9000` under sources.a"},
    {"v.toml", VECTOR, "max.poll.interval.ms", "9s",
     "v.toml: add `\"max.poll.interval.ms\" = \"9000\"` under sources.a.librdkafka_options"},
    {"a.log", "ConsumerConfig values:\n max.poll.records = 500", "max.poll.records", "50",
     "in the consumer's settings, write `max.poll.records=50`"},
};

static void test_fixes(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Import) import = import_of(CASES[i].file, CASES[i].text);
        g_autofree char *fix = import_fix(import, CASES[i].key, CASES[i].value);
        g_assert_cmpstr(fix, ==, CASES[i].fix);
    }
}

static void test_origins(void)
{
    g_autoptr(Import) import = import_of("a.yml", SPRING_YAML);
    const Origin *origin = import_origin(import, "max.poll.records");
    g_assert_cmpstr(origin->key, ==, "spring.kafka.consumer.maxPollRecords");
    g_assert_cmpstr(import_form_name(import, origin->form), ==, "spring-yaml");
    g_assert_cmpint(origin->line, ==, 4);
    g_assert_cmpint(import_origin(import, "processing")->form, ==, FORM_ASSUMED);
    g_assert_null(import_origin(import, "session.timeout.ms"));
    g_autoptr(Document) document = import_document(import);
    g_assert_true(document_is_assumed(document, "rate"));
    g_assert_false(document_is_assumed(document, "max.poll.records"));
}

static void test_document_despite_refusal(void)
{
    g_autoptr(Import) import =
        import_of("c.properties", "session.timeout.ms=10000 # ten\nmax.poll.records=many");
    const ImportNote *notes = &g_array_index(import_notes(import), ImportNote, 0);
    g_assert_cmpuint(import_notes(import)->len, ==, 2);
    g_assert_cmpint(notes[0].level, ==, NOTE_REFUSAL);
    g_assert_cmpstr(notes[0].value, ==, "10000");
    g_assert_null(notes[1].value);
    g_autoptr(Document) document = import_document(import);
    g_autoptr(Scenario) scenario = scenario_read(document, NULL);
    g_assert_cmpint(scenario->entries[0].spec->settings.session_timeout, ==, 10 * SECOND);
    g_assert_true(document_is_assumed(document, "max.poll.records"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/import/fixes", test_fixes);
    g_test_add_func("/import/origins", test_origins);
    g_test_add_func("/import/document-despite-refusal", test_document_despite_refusal);
    return g_test_run();
}
