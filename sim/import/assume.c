#include "import/assume.h"

#include "engine/micros.h"
#include "engine/units.h"
#include "import/core/facts.h"
#include "import/core/state.h"
#include "scenario/json/json.h"

#include <math.h>

#define ASSUMED_TOPIC "events"

enum {

    ASSUMED_PARTITIONS = 12,
    ASSUMED_RATE = 50,
    ASSUMED_PROCESSING_US = 5000,
    FIRST_BACK_OFF_S = 10, /* how long the kubelet waits before it first restarts a container */
};

static double topic_number(const Import *import, const char *topic, const char *field, double fallback)
{
    g_autofree char *key = g_strdup_printf("topics/%s/%s", topic, field);
    return fact_number(import, key, fallback);
}

static void assume_of_topic(Import *import, const char *topic, const char *field, double value)
{
    g_autofree char *key = g_strdup_printf("topics/%s/%s", topic, field);
    fact_assume(import, key, cJSON_CreateNumber(value));
}

/* An imported topic's weights are its partitions' rates. */
static double hottest_rate(const Import *import, const char *topic, double mean)
{
    g_autofree char *key = g_strdup_printf("topics/%s/weights", topic);
    const Fact *weights = fact_find(import, key);
    double hottest = mean;
    for (const cJSON *weight = weights != NULL ? weights->value->child : NULL; weight != NULL;
         weight = weight->next)
        hottest = MAX(hottest, weight->valuedouble);
    return hottest;
}

/* Assumes enough partitions for every consumer, and work that leaves the busiest of them half idle at
 * most. */
static void assume_load(Import *import)
{
    const double threads = fact_number(import, "threads", 1);
    const double consumers = fact_number(import, "count", 1) * threads;
    const Fact *most = fact_find(import, "autoscale/max");
    const double wanted =
        MAX(consumers, most != NULL && most->origin.line > 0 ? most->value->valuedouble * threads : 0);
    if (import->topics->len == 0)
        g_ptr_array_add(import->topics, ASSUMED_TOPIC);
    double busiest = 0;
    for (guint i = 0; i < import->topics->len; i++) {
        const char *topic = import->topics->pdata[i];
        assume_of_topic(import, topic, "partitions",
                        consumers * ceil(MAX(ASSUMED_PARTITIONS, wanted) / consumers));
        assume_of_topic(import, topic, "rate", ceil((double)ASSUMED_RATE / import->topics->len));
        const double partitions = topic_number(import, topic, "partitions", 1);
        const double rate = topic_number(import, topic, "rate", 0);
        busiest += MIN(rate, hottest_rate(import, topic, rate / partitions) * ceil(partitions / consumers));
        /* Without a reset, the group must have offsets, and only a backlog gives it some. */
        if (g_strcmp0(fact_text(import, "auto.offset.reset"), "none") == 0 ||
            g_strcmp0(fact_text(import, "auto.offset.reset"), "error") == 0)
            assume_of_topic(import, topic, "backlog", partitions);
    }
    const double fitting = MAX(1, 0.5 * SECOND / MAX(busiest, 1));
    const double grain = pow(10, floor(log10(fitting)));
    const Micros processing = (Micros)MIN(ASSUMED_PROCESSING_US, grain * floor(fitting / grain));
    fact_assume(import, "processing", json_duration(processing));
}

/* Pods that all took the same time would join in one rebalance, which flatters a deploy. */
static cJSON *startup_json(void)
{
    cJSON *startup = cJSON_CreateObject();
    cJSON_AddStringToObject(startup, "distribution", "uniform");
    cJSON_AddStringToObject(startup, "min",
                            units_exact((ASSUMED_STARTUP_S - STARTUP_SPREAD_S) * SECOND).text);
    cJSON_AddStringToObject(startup, "max",
                            units_exact((ASSUMED_STARTUP_S + STARTUP_SPREAD_S) * SECOND).text);
    return startup;
}

void import_assume(Import *import)
{
    fact_assume_count(import, 1);
    assume_load(import);
    const Release client =
        release_exists(import->bundled_client) ? import->bundled_client : release_default_of(import->family);
    fact_assume(import, "client", cJSON_CreateString(release_name(client).text));
    if (fact_find(import, "events/deploy/strategy") != NULL)
        fact_assume(import, "events/deploy/startup", startup_json());
    if (fact_find(import, "autoscale/max") != NULL)
        fact_assume(import, "autoscale/startup", startup_json());
    /* After a fatal error a framework stops the consumer and its process lives on, so nothing restarts it. */
    if (fact_find(import, "framework") != NULL)
        fact_drop(import, "restart_after");
    else if (import->has_workload)
        fact_assume(import, "restart_after", json_duration((FIRST_BACK_OFF_S + ASSUMED_STARTUP_S) * SECOND));
}
