#include "import/platforms/connect_retries.h"

#include "engine/micros.h"
#include "engine/text.h"
#include "engine/units.h"
#include "import/core/facts.h"
#include "import/core/notes.h"
#include "import/core/state.h"
#include "import/frameworks/keys.h"
#include "import/frameworks/take.h"
#include "import/platforms/connectors.h"

#include <math.h>
#include <string.h>

/* RetryWithToleranceOperator's first wait and default longest one, and JdbcSinkConfig's defaults. */
enum { FIRST_DELAY_MS = 300, LONGEST_DELAY_MS = 60000, JDBC_RETRIES = 10, JDBC_BACKOFF_MS = 3000 };

/* One of the connector's numbers, and where it stands. The default has the origin of the file. */
typedef struct ConnectorNumber {
    int64_t value;
    Origin origin;
    Trust trust;
} ConnectorNumber;

static ConnectorNumber connector_number(const FoundConsumer *connector, const char *name, int64_t least,
                                        int64_t fallback)
{
    g_autofree char *template = g_strconcat("{scope}.", name, NULL);
    const Property *property = consumer_find(connector, template);
    const char *text = consumer_value(connector, property);
    ConnectorNumber number = {fallback, consumer_file(connector), TRUST_IMPLIED};
    if (text != NULL && text_to_integer(text, least, INT32_MAX, &number.value))
        return (ConnectorNumber){number.value, consumer_origin(connector, property), TRUST_CONFIGURED};
    if (property != NULL)
        note_add(connector->import, WARNING("not-modelled", consumer_origin(connector, property), NULL),
                 IMPORT_NOT_MODELLED
                 "this value of %s, which is not a whole number from %d to %d; its default is taken",
                 name, (int)least, INT32_MAX);
    return number;
}

static void state_retry(Import *import, const char *key, cJSON *value, const ConnectorNumber *from)
{
    fact_state(import, key, value, from->origin, from->trust);
}

static void state_retry_words(const FoundConsumer *connector, const char *wait, const char *exhausted)
{
    fact_state(connector->import, "retry/wait", cJSON_CreateString(wait), consumer_file(connector),
               TRUST_IMPLIED);
    if (exhausted != NULL)
        fact_state(connector->import, "retry/exhausted", cJSON_CreateString(exhausted),
                   consumer_file(connector), TRUST_IMPLIED);
}

/* The JDBC sink counts its own RetriableExceptions, asks for a pause after each, and then fails its task. */
static void take_jdbc_retries(const FoundConsumer *connector)
{
    const ConnectorNumber retries = connector_number(connector, "max.retries", 0, JDBC_RETRIES);
    const ConnectorNumber backoff = connector_number(connector, "retry.backoff.ms", 0, JDBC_BACKOFF_MS);
    state_retry(connector->import, "retry/attempts",
                cJSON_CreateNumber((double)MIN(retries.value + 1, INT32_MAX)), &retries);
    state_retry(connector->import, "retry/backoff", json_duration(backoff.value * MILLISECOND), &backoff);
    state_retry_words(connector, "pause", "stop");
}

/* The sum of the waits between so many attempts, in milliseconds. */
static double total_delay(double attempts, double first, double longest)
{
    const double doubling = CLAMP(ceil(log2(longest / first)), 0, attempts - 1);
    return first * (exp2(doubling) - 1) + longest * (attempts - 1 - doubling);
}

/* The real operator goes on until a time, and a scenario counts attempts. So this takes the most that fit. */
static double attempts_within(double timeout, double longest)
{
    double attempts = 2;
    while (exp2(attempts - 2) * FIRST_DELAY_MS < longest &&
           total_delay(attempts + 1, FIRST_DELAY_MS, longest) <= timeout)
        attempts++;
    const double left = timeout - total_delay(attempts, FIRST_DELAY_MS, longest);
    return MIN(attempts + MAX(floor(left / longest), 0), INT32_MAX);
}

void connect_take_retries(const FoundConsumer *connector)
{
    Import *import = connector->import;
    const char *class = consumer_text(connector, "{scope}." CONNECTOR_CLASS);
    const char *tolerance = consumer_text(connector, "{scope}.errors.tolerance");
    const ConnectorNumber timeout = connector_number(connector, "errors.retry.timeout", -1, 0);
    const bool is_jdbc =
        class != NULL &&
        text_matches("^(io\\.(confluent|aiven)\\.connect\\.jdbc\\.)?JdbcSink(Connector)?$", class);
    if (is_jdbc)
        take_jdbc_retries(connector);
    if (timeout.value == 0)
        return;
    note_add(import, WARNING("not-modelled", timeout.origin, NULL),
             "errors.retry.timeout holds for converters and transformations, and not for the sink's own "
             "writes. " IMPORT_NOT_MODELLED "both kinds of failure at once, so here a record fails in %s",
             is_jdbc ? "the write" : "a converter");
    if (is_jdbc)
        return;
    const ConnectorNumber longest =
        connector_number(connector, "errors.retry.delay.max.ms", 1, LONGEST_DELAY_MS);
    const bool is_endless = timeout.value < 0;
    state_retry(import, "retry/attempts",
                is_endless
                    ? cJSON_CreateString("unlimited")
                    : cJSON_CreateNumber(attempts_within((double)timeout.value, (double)longest.value)),
                &timeout);
    state_retry(import, "retry/backoff", json_duration(FIRST_DELAY_MS * MILLISECOND), &timeout);
    state_retry(import, "retry/multiplier", cJSON_CreateNumber(2), &timeout);
    state_retry(import, "retry/max_backoff", json_duration(longest.value * MILLISECOND), &timeout);
    state_retry_words(connector, "inline",
                      is_endless                                                       ? NULL
                      : tolerance != NULL && g_ascii_strcasecmp(tolerance, "all") == 0 ? "skip"
                                                                                       : "stop");
}

/* The scenario's value for a time or a count of `retry`, or else the fix's if it is for that key. */
static double retry_figure(const Import *import, const char *wanted, const char *key, const char *value)
{
    const char *text = strcmp(wanted, key) == 0 ? value : fact_text(import, wanted);
    double length_us = 0;
    if (text == NULL)
        return fact_number(import, wanted, 1);
    return units_parse_duration(text, &length_us) ? MAX(length_us / MILLISECOND, 1) : (double)INFINITY;
}

/* Only errors.retry.timeout bounds the waits of one record, so any change to them is written there as their
 * sum. */
char *connect_restate_retry(const Import *import, const char *key, const char *value)
{
    if (!text_matches("^retry/(attempts|backoff|max_backoff)$", key))
        return NULL;
    const double attempts = retry_figure(import, "retry/attempts", key, value);
    if (g_strcmp0(fact_text(import, "retry/wait"), "inline") != 0)
        return strcmp(key, "retry/attempts") == 0 ? g_strdup_printf("%.0f", MIN(attempts - 1, INT32_MAX))
                                                  : NULL;
    const double total = total_delay(attempts, retry_figure(import, "retry/backoff", key, value),
                                     retry_figure(import, "retry/max_backoff", key, value));
    return g_strdup_printf("%.0f", isfinite(total) ? total : -1);
}
