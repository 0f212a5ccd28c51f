#include "import/assemble.h"

#include "engine/micros.h"
#include "engine/units.h"
#include "import/core/facts.h"
#include "import/core/state.h"
#include "kafka/spelling.h"
#include "scenario/document.h"
#include "scenario/json/json.h"

#include <math.h>
#include <string.h>

#define WARMUP MINUTE
#define DEPLOY_AT (2 * MINUTE)
#define LEAST_DURATION (10 * MINUTE)
#define TIME_TO_SETTLE (5 * MINUTE)

/* NULL gives 0. */
static Micros length_of(const char *text)
{
    double length_us = 0;
    return text != NULL && units_parse_duration(text, &length_us) ? (Micros)length_us : 0;
}

static Micros fact_length(const Import *import, const char *key)
{
    return length_of(fact_text(import, key));
}

/* The least that a number of pods, or a percentage of them, comes to. */
static double pods_of(const Import *import, const char *key, double count)
{
    const char *share = fact_text(import, key);
    return share != NULL ? floor(g_ascii_strtod(share, NULL) * count / 100) : fact_number(import, key, 0);
}

/* A time by which the deploy has ended, even if every pod uses up to a minute of its grace. */
static Micros deploy_end(const Import *import)
{
    const double count = fact_number(import, "count", 1);
    const bool is_recreate = g_strcmp0(fact_text(import, "events/deploy/strategy"), "recreate") == 0;
    const double at_once =
        pods_of(import, "events/deploy/surge", count) + pods_of(import, "events/deploy/unavailable", count);
    const Fact *steps = fact_find(import, "events/deploy/steps");
    double waves = is_recreate ? 1 : ceil(count / MAX(at_once, 1));
    double pauses_us = 0;
    for (const cJSON *step = steps != NULL ? steps->value->child : NULL; step != NULL; step = step->next) {
        pauses_us += (double)length_of(cJSON_GetStringValue(json_get(step, "pause")));
        waves++;
    }
    const Micros wave = MAX((ASSUMED_STARTUP_S + STARTUP_SPREAD_S) * SECOND,
                            fact_length(import, "events/deploy/earliest_ready")) +
                        fact_length(import, "events/deploy/ready") +
                        MIN(fact_length(import, "events/deploy/grace"), MINUTE);
    return DEPLOY_AT + (Micros)MIN((double)wave * waves + pauses_us, (double)DAY);
}

typedef struct Assembly {
    const ClientFamily *family;
    cJSON *root;
    cJSON *deploy; /* NULL if there is none */
    cJSON *assumed;
} Assembly;

/* The facts have Kafka's names and words, and the scenario gets the library's own. */
static cJSON *own_value(const ClientFamily *family, const Fact *fact)
{
    const char *text = cJSON_GetStringValue(fact->value);
    return text != NULL ? cJSON_CreateString(spelling_own_value(family, fact->key, text))
                        : cJSON_Duplicate(fact->value, true);
}

static gboolean place_fact(void *key, void *value, void *context)
{
    const Fact *fact = value;
    const Assembly *assembly = context;
    const bool is_deploy = g_str_has_prefix(key, "events/deploy/");
    const char *prefix = is_deploy || g_str_has_prefix(key, "topics/") ? ""
                         : strchr(key, '.') != NULL || settings_find(assembly->family->settings, key) != NULL
                             ? "consumers/" IMPORT_ENTRY "/config/"
                             : "consumers/" IMPORT_ENTRY "/";
    g_autofree char *path = g_strconcat(prefix, spelling_own(assembly->family, key), NULL);
    g_auto(GStrv) steps = g_strsplit(path, "/", -1);
    cJSON *object = is_deploy ? assembly->deploy : assembly->root;
    if (object == NULL)
        return FALSE;
    char **step = steps + (is_deploy ? 2 : 0);
    for (; step[1] != NULL; step++)
        object =
            json_step(object, *step) != NULL ? json_step(object, *step) : json_ensure_object(object, *step);
    if (!cJSON_IsNull(fact->value))
        json_set(object, *step, own_value(assembly->family, fact));
    if (fact->trust == TRUST_ASSUMED)
        cJSON_AddItemToObject(assembly->assumed, path, cJSON_Duplicate(fact->value, true));
    return FALSE;
}

/* The facts put the items of each of the autoscaler's lists into an object, under their numbers. This makes
 * arrays of them. */
static void make_lists(cJSON *autoscale)
{
    static const char *const KEYS[] = {"more_triggers", "scale_up_policies", "scale_down_policies"};
    for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++) {
        const cJSON *items = json_get(autoscale, KEYS[i]);
        if (items == NULL)
            continue;
        cJSON *list = cJSON_CreateArray();
        for (const cJSON *item = items->child; item != NULL; item = item->next)
            cJSON_AddItemToArray(list, cJSON_Duplicate(item, true));
        json_set(autoscale, KEYS[i], list);
    }
}

static cJSON *add_deploy(cJSON *root)
{
    cJSON *deploy = cJSON_CreateObject();
    cJSON_AddStringToObject(deploy, "id", "deploy");
    cJSON_AddStringToObject(deploy, "at", units_exact(DEPLOY_AT).text);
    cJSON_AddStringToObject(deploy, "do", "deploy");
    cJSON_AddStringToObject(deploy, "who", IMPORT_ENTRY);
    cJSON_AddItemToArray(cJSON_AddArrayToObject(root, "events"), deploy);
    return deploy;
}

/* Returns when the last one ends. */
static Micros add_pauses(cJSON *root, const GArray *pauses)
{
    cJSON *events = cJSON_AddArrayToObject(root, "events");
    Micros end = 0;
    for (guint i = 0; i < pauses->len; i++) {
        const GcPause *pause = &g_array_index(pauses, GcPause, i);
        g_autofree char *who = g_strdup_printf(IMPORT_ENTRY "-%d", pause->process);
        json_set(json_add_event(events, WARMUP + pause->at, EVENT_PAUSE, who), "for",
                 json_duration(pause->length));
        end = MAX(end, WARMUP + pause->at + pause->length);
    }
    return end;
}

void import_assemble(Import *import)
{
    cJSON *root = import->scenario = cJSON_CreateObject();
    const char *group = fact_text(import, "group.id");
    cJSON_AddNumberToObject(root, "format", SCENARIO_FORMAT);
    cJSON_AddStringToObject(root, "name", group != NULL ? group : "imported");
    cJSON_AddNullToObject(root, "duration");
    cJSON_AddStringToObject(root, "warmup", units_exact(WARMUP).text);
    cJSON_AddStringToObject(cJSON_AddObjectToObject(root, "cluster"), "jitter", "typical");
    cJSON_AddObjectToObject(root, "topics");
    cJSON_AddObjectToObject(cJSON_AddObjectToObject(cJSON_AddObjectToObject(root, "consumers"), IMPORT_ENTRY),
                            "config");
    Assembly assembly = {.family = import->family, .root = root, .assumed = cJSON_CreateObject()};
    Micros busy_until = 0;
    /* A post-mortem has its own events, and no deploy. */
    if (import->pauses->len > 0) {
        busy_until = add_pauses(root, import->pauses);
    } else if (fact_find(import, "events/deploy/strategy") != NULL) {
        assembly.deploy = add_deploy(root);
        busy_until = deploy_end(import);
    }
    const Micros duration = MAX(LEAST_DURATION, (busy_until + TIME_TO_SETTLE + MINUTE - 1) / MINUTE * MINUTE);
    json_set(root, "duration", json_duration(duration));
    g_tree_foreach(import->facts, place_fact, &assembly);
    make_lists(json_get(json_get(json_get(root, "consumers"), IMPORT_ENTRY), "autoscale"));
    cJSON_AddItemToObject(root, "assumed", assembly.assumed);
}
