#include "import/frameworks/binding_container.h"

#include "engine/micros.h"
#include "engine/text.h"
#include "import/core/facts.h"
#include "import/core/notes.h"
#include "import/core/state.h"
#include "import/frameworks/keys.h"
#include "import/frameworks/take.h"
#include "import/settings/setting.h"
#include "import/spring/boot.h"
#include "import/spring/listener.h"
#include "import/spring/release.h"
#include "kafka/framework_release.h"

#include <string.h>

/* The keys of the binding's RetryTemplate, with the defaults of ConsumerProperties and the scenario's bounds.
 */
static const struct RetryKey {
    const char *name;
    const char *key;
    double fallback;
    double least;
    double most;
    bool is_time;
} RETRY_KEYS[] = {
    {"max-attempts", "retry/attempts", 3, 1, INT32_MAX, false},
    {"back-off-initial-interval", "retry/backoff", 1000, 1, INT32_MAX, true},
    {"back-off-multiplier", "retry/multiplier", 2, 1, 100, false},
    {"back-off-max-interval", "retry/max_backoff", 10000, 1, INT32_MAX, true},
};

static const Property *find_either(const FoundConsumer *binding, const char *own, const char *common,
                                   const char *name)
{
    g_autofree char *first = g_strconcat(own, name, NULL);
    g_autofree char *second = g_strconcat(common, name, NULL);
    const Property *property = consumer_find_first(binding, (const char *const[]){first, second, NULL});
    return g_strcmp0(consumer_value(binding, property), "") != 0 ? property : NULL;
}

const Property *binding_key(const FoundConsumer *binding, const char *name)
{
    return find_either(binding, BINDING "consumer.", STREAM "default.consumer.", name);
}

const Property *binding_kafka_key(const FoundConsumer *binding, const char *name)
{
    return find_either(binding, KAFKA_BINDING, KAFKA_DEFAULT, name);
}

bool binding_is_nameable(const FoundConsumer *binding)
{
    return binding->name[0] != '\0' && !form_traits(binding->origin.form)->is_variable;
}

static void state_word(const FoundConsumer *binding, const char *key, const char *word,
                       const Property *property)
{
    fact_state(binding->import, key, cJSON_CreateString(word), origin_without_key(&property->origin),
               TRUST_CONFIGURED);
}

/* From 4.3.1 the binder hands Boot's listener keys on to its containers, but for the type. */
static bool take_boots_keys(const FoundConsumer *binding, bool has_ack_mode, GError **error)
{
    for (const Setting *setting = framework_facts(FRAMEWORK_SPRING)->settings->rows; setting->name != NULL;
         setting++) {
        const Property *property = consumer_find(binding, setting->name);
        if (strcmp(setting->name, LISTENER_TYPE) == 0 ||
            (has_ack_mode && strcmp(setting->name, LISTENER_ACK_MODE) == 0))
            continue;
        framework_set_home(binding, setting->name, setting->name);
        if (property != NULL)
            note_add(binding->import, WARNING("needs-newer-boot", property->origin, NULL),
                     "%s is taken here, but Spring Cloud Stream gives it to a binding only from 4.3.1, and "
                     "before that it does nothing",
                     setting->name);
        if (!spring_take_listener_setting(binding->import, binding->lookup, setting->name, property, error))
            return false;
    }
    return true;
}

/* Before ack-mode there were two flags for it. The binder ignores the mode "record" for batches. */
static bool take_ack_mode(const FoundConsumer *binding, bool takes_batches, GError **error)
{
    const Property *mode = binding_kafka_key(binding, "ack-mode");
    const Property *commits = binding_kafka_key(binding, "auto-commit-offset");
    const Property *each = binding_kafka_key(binding, "ack-each-record");
    const char *word = consumer_value(binding, mode);
    if (!take_boots_keys(binding, mode != NULL, error))
        return false;
    const char *home = binding_is_nameable(binding) ? KAFKA_BINDING "ack-mode" : KAFKA_DEFAULT "ack-mode";
    framework_set_home(binding, "commit", home);
    framework_set_home(binding, LISTENER_ACK_MODE, home);
    if (mode == NULL && !consumer_flag(binding, commits, true))
        state_word(binding, LISTENER_ACK_MODE, "manual", commits);
    else if (mode == NULL && !takes_batches && consumer_flag(binding, each, false))
        state_word(binding, LISTENER_ACK_MODE, "record", each);
    if (mode == NULL || (takes_batches && word != NULL && g_ascii_strcasecmp(word, "record") == 0))
        return true;
    Property shown = *mode;
    shown.origin = consumer_origin(binding, mode);
    return spring_take_listener_setting(binding->import, binding->lookup, LISTENER_ACK_MODE, &shown, error);
}

static cJSON *retry_value(const struct RetryKey *row, double number)
{
    return row->is_time ? json_duration((Micros)number * MILLISECOND) : cJSON_CreateNumber(number);
}

/* ExponentialBackOffPolicy raises a value that is too small to its least. */
static bool take_retry_key(const FoundConsumer *binding, const struct RetryKey *row, GError **error)
{
    Import *import = binding->import;
    const Property *property = binding_key(binding, row->name);
    Resolved value = {0};
    if (property == NULL) {
        fact_state(import, row->key, retry_value(row, row->fallback), consumer_file(binding), TRUST_IMPLIED);
        return true;
    }
    const Origin origin = consumer_origin(binding, property);
    if (!lookup_resolve(import, binding->lookup, property, &value, error))
        return false;
    const bool is_whole = strcmp(row->key, "retry/multiplier") != 0;
    if (value.text != NULL && text_matches(is_whole ? "^\\d{1,10}$" : "^\\d{1,10}(\\.\\d*)?$", value.text))
        fact_state(import, row->key,
                   retry_value(row, CLAMP(g_ascii_strtod(value.text, NULL), row->least, row->most)), origin,
                   TRUST_CONFIGURED);
    else if (!note_if_unresolved(import, row->key, &value, origin))
        note_add(import, REFUSAL("bad-value", origin, text_last_part(row->key, '/')),
                 "Spring refuses to start: %s must be a %s, with nothing after it", row->name,
                 row->is_time ? "whole number of milliseconds"
                 : is_whole   ? "whole number"
                              : "number");
    fact_assume(import, row->key, retry_value(row, row->fallback));
    return true;
}

/* The binder retries inside the listener. For batches, or with one attempt, it does not, and an error goes to
 * the dead-letter topic or else to the container's own handler. */
static bool take_retries(const FoundConsumer *binding, bool takes_batches, GError **error)
{
    Import *import = binding->import;
    const bool has_dead_letters = consumer_flag(binding, binding_kafka_key(binding, "enable-dlq"), false);
    const Origin file = consumer_file(binding);
    const bool retries =
        !takes_batches && g_strcmp0(consumer_value(binding, binding_key(binding, "max-attempts")), "1") != 0;
    if (!retries && has_dead_letters)
        fact_state(import, "retry/attempts", cJSON_CreateNumber(1), file, TRUST_IMPLIED);
    for (size_t i = 0; i < G_N_ELEMENTS(RETRY_KEYS) && retries; i++) {
        const char *prefix = binding_is_nameable(binding) ? BINDING "consumer." : STREAM "default.consumer.";
        framework_set_home(binding, RETRY_KEYS[i].key,
                           import_format(import, "%s%s", prefix, RETRY_KEYS[i].name));
        if (!take_retry_key(binding, &RETRY_KEYS[i], error))
            return false;
    }
    if (retries || has_dead_letters)
        fact_state(import, "retry/wait", cJSON_CreateString("inline"), file, TRUST_IMPLIED);
    /* The last error then reaches the container, which skips the record and seeks back to the next. */
    if (retries && !has_dead_letters)
        fact_state(import, "retry/exhausted", cJSON_CreateString("rethrow"), file, TRUST_IMPLIED);
    const Property *beans[] = {binding_key(binding, "retry-template-name"),
                               binding_kafka_key(binding, "common-error-handler-bean-name")};
    for (size_t i = 0; i < G_N_ELEMENTS(beans); i++)
        if (beans[i] != NULL)
            framework_warn_unmodelled(
                binding, beans[i],
                "this bean's retries; give them with --set retry/attempts=N and retry/backoff=TIME");
    return true;
}

bool binding_take_container(const FoundConsumer *binding, GError **error)
{
    const Property *batches = binding_key(binding, "batch-mode");
    const bool takes_batches = consumer_flag(binding, batches, false);
    spring_state_framework(binding->import, consumer_file(binding));
    if (takes_batches)
        state_word(binding, LISTENER_TYPE, "batch", batches);
    if (!take_ack_mode(binding, takes_batches, error))
        return false;
    spring_imply_commits(binding->import);
    return take_retries(binding, takes_batches, error) &&
           spring_bind_shutdown(binding->import, binding->lookup, error);
}
