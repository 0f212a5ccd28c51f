#include "diagnose/staging/staging.h"

#include "diagnose/staging/logged_settings.h"
#include "diagnose/staging/script.h"
#include "engine/failure.h"
#include "engine/text.h"
#include "engine/text_list.h"
#include "scenario/scenario_limits.h"

#include <string.h>

/* Logs give no traffic. This much keeps every consumer polling, and lets a stall begin nearly on time. */
enum { RATE_PER_CONSUMER = 20 };

enum { FEWEST_ASSUMED_PARTITIONS = 6, MOST_MENDS = 50 };

void staging_assume(const ReplayStaging *staging, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *place = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const cJSON *value = json_at(staging->document->json, place);
    json_set(json_ensure_object(staging->document->json, "assumed"), place,
             value != NULL ? cJSON_Duplicate(value, true) : cJSON_CreateNull());
}

/* Moves a part's own list of guesses to the scenario's. */
static void take_marks(const ReplayStaging *staging, cJSON *part, const char *path)
{
    g_autoptr(cJSON) marks = cJSON_DetachItemFromObjectCaseSensitive(part, "assumed");
    for (const cJSON *mark = marks != NULL ? marks->child : NULL; mark != NULL; mark = mark->next)
        staging_assume(staging, "%s/%s", path, mark->string);
}

static void stage_cluster(const ReplayStaging *staging)
{
    const char *delay = settings_name_of(&BROKER_SETTINGS, offsetof(BrokerSettings, initial_rebalance_delay));
    cJSON *cluster = logged_cluster(staging->cast);
    cJSON *config = json_get(cluster, "config");
    json_set(staging->document->json, "cluster", cluster);
    if (staging->guess.skips_delay && json_get(config, delay) == NULL) {
        json_set(config, delay, cJSON_CreateNumber(0));
        staging_assume(staging, "cluster/config/%s", delay);
    }
    if (config->child == NULL)
        cJSON_DeleteItemFromObjectCaseSensitive(cluster, "config");
    take_marks(staging, cluster, "cluster");
}

static bool are_holdings_logged(const ReplayCast *cast)
{
    for (int i = 0; i < (int)cast->processes->len; i++) {
        const int life = cast_process(cast, i)->last_life;
        if (life == NOT_LOGGED || (cast_process(cast, i)->stopped == NEVER &&
                                   !life_logs_holdings(incident_life(cast->incident, life))))
            return false;
    }
    return true;
}

static void stage_topic(const ReplayStaging *staging, const char *name, int logged, int topic_count)
{
    const int consumers = MAX(staging->seating->consumers, 1);
    const bool is_sure = logged > 0 && are_holdings_logged(staging->cast);
    const int partitions = is_sure      ? logged
                           : logged > 0 ? MAX(logged, topic_count == 1 ? consumers : 1)
                                        : MAX(2 * consumers, FEWEST_ASSUMED_PARTITIONS);
    cJSON *topic = cJSON_AddObjectToObject(json_ensure_object(staging->document->json, "topics"), name);
    cJSON_AddNumberToObject(topic, "partitions", partitions);
    cJSON_AddNumberToObject(topic, "rate",
                            ceil((double)RATE_PER_CONSUMER * MIN(consumers, partitions) / topic_count));
    if (!is_sure)
        staging_assume(staging, "topics/%s/partitions", name);
    staging_assume(staging, "topics/%s/rate", name);
}

static void stage_topics(const ReplayStaging *staging)
{
    const GArray *topics = staging->cast->incident->topics;
    for (guint i = 0; i < topics->len; i++) {
        const IncidentTopic *topic = &g_array_index(topics, IncidentTopic, i);
        if (text_consists_of(topic->name, TEXT_NAME) && strlen(topic->name) <= LIMIT_NAME_LENGTH)
            stage_topic(staging, topic->name, topic->partitions_at_start, (int)topics->len);
    }
    if (json_get(staging->document->json, "topics") == NULL)
        stage_topic(staging, "events", 0, 1);
}

static void guess_cooperative(cJSON *entry)
{
    Release client = {0};
    if (!release_parse(cJSON_GetStringValue(json_get(entry, "client")), &client, NULL))
        return;
    const char *name = settings_name_of(client.family->settings, CLIENT_FIELD(assignors));
    g_autofree char *key = g_strconcat("config/", name, NULL);
    if (json_get(json_get(entry, "assumed"), key) != NULL &&
        family_has_assignor(client.family, ASSIGNOR_COOPERATIVE_STICKY))
        json_set(json_get(entry, "config"), name,
                 cJSON_CreateString(assignor_name(ASSIGNOR_COOPERATIVE_STICKY, client)));
}

static void stage_entries(const ReplayStaging *staging)
{
    for (int i = 0; i < (int)staging->seating->entries->len; i++) {
        const SeatedEntry *seated = seating_entry(staging->seating, i);
        g_autofree char *path = g_strconcat("consumers/", seated->name, NULL);
        cJSON *entry = cJSON_Duplicate(seated->json, true);
        json_set(json_ensure_object(staging->document->json, "consumers"), seated->name, entry);
        json_set(entry, "count", cJSON_CreateNumber(seated->count));
        if (seated->is_dormant)
            json_set(entry, "start", json_duration(NEVER));
        else if (!staging->cast->is_size_known)
            logged_part_assume(entry, "count");
        if (staging->guess.is_cooperative)
            guess_cooperative(entry);
        take_marks(staging, entry, path);
    }
    document_sort_consumers(staging->document);
}

/* Real Kafka ran with what the logs show. So a refusal is of something that is not modelled, or of a value
 * that only fits another that the logs lack. */
static bool mend_refusal(const ReplayStaging *staging, const Failure *failure)
{
    const char *path = failure->setting != NULL ? failure->setting : failure->path;
    if (path == NULL)
        return false;
    g_autofree char *above = g_path_get_dirname(path);
    const char *key = text_last_part(path, '/');
    cJSON *owner = (cJSON *)json_at(staging->document->json, above);
    if (!cJSON_IsObject(owner) || g_str_equal(key, "count") || g_str_equal(key, "partitions") ||
        (failure->remedy == NULL && json_get(owner, key) == NULL))
        return false;
    if (json_get(json_get(staging->document->json, "assumed"), path) == NULL && json_get(owner, key) != NULL)
        text_list_add_once(staging->dropped, key);
    if (failure->remedy != NULL)
        json_set(owner, key, cJSON_CreateString(failure->remedy));
    else
        cJSON_DeleteItemFromObjectCaseSensitive(owner, key);
    staging_assume(staging, "%s", path);
    return true;
}

static Scenario *read_mending(const ReplayStaging *staging, GError **error)
{
    for (int mends = 0;; mends++) {
        g_autoptr(GError) problem = NULL;
        Scenario *scenario = scenario_read(staging->document, &problem);
        if (scenario != NULL)
            return scenario;
        if (mends == MOST_MENDS || !mend_refusal(staging, failure_of(problem))) {
            g_propagate_error(error, g_steal_pointer(&problem));
            return NULL;
        }
    }
}

/* Brokers that took a session outside their default range had another range. */
static void allow_sessions(const ReplayStaging *staging)
{
    BrokerSettings usual = {0};
    settings_set_defaults(release_newest_known(), &usual);
    const GroupIncident *incident = staging->cast->incident;
    for (int i = 0; i < (int)incident->members->len && incident->broker_config == NULL; i++) {
        const Micros session = incident_member(incident, i)->session_timeout;
        if (session == NEVER ||
            (session >= usual.min_session_timeout && session <= usual.max_session_timeout))
            continue;
        const char *key =
            settings_name_of(&BROKER_SETTINGS, session < usual.min_session_timeout
                                                   ? offsetof(BrokerSettings, min_session_timeout)
                                                   : offsetof(BrokerSettings, max_session_timeout));
        json_set(json_ensure_object(json_get(staging->document->json, "cluster"), "config"), key,
                 cJSON_CreateNumber(floor((double)session / MILLISECOND)));
        staging_assume(staging, "cluster/config/%s", key);
    }
}

ReplayStaging *replay_staging_new(const ReplayCast *cast, const Seating *seating, ReplayGuess guess,
                                  GError **error)
{
    cJSON *json = cJSON_CreateObject();
    g_autoptr(ReplayStaging) staging = g_new(ReplayStaging, 1);
    *staging = (ReplayStaging){cast, seating, guess, document_new("the replay", json),
                               .dropped = g_ptr_array_new_with_free_func(g_free)};
    cJSON_AddNumberToObject(json, "format", SCENARIO_FORMAT);
    cJSON_AddStringToObject(json, "name", cast->incident->name != NULL ? cast->incident->name : "replay");
    cJSON_AddStringToObject(json, "description", "A replay of an incident, made from its logs.");
    json_set(json, "duration", json_duration(MINUTE));
    json_set(json, "warmup", json_duration(0));
    cJSON_AddNumberToObject(json, "seed", guess.seed);
    stage_cluster(staging);
    allow_sessions(staging);
    stage_topics(staging);
    stage_entries(staging);
    g_autoptr(Scenario) settings = read_mending(staging, error);
    if (settings == NULL || !script_write(staging, settings, error))
        return NULL;
    cJSON_AddItemToObject(json, "assumed", cJSON_DetachItemFromObjectCaseSensitive(json, "assumed"));
    return g_steal_pointer(&staging);
}

void replay_staging_free(ReplayStaging *staging)
{
    document_free(staging->document);
    g_ptr_array_unref(staging->dropped);
    g_free(staging);
}
