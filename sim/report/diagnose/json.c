/* A diagnosis as JSON. */
#include "report/diagnose/episode_words.h"
#include "report/diagnose/fault_words.h"
#include "report/diagnose/gaps.h"
#include "report/diagnose/places.h"
#include "report/diagnose/report.h"

enum { DIAGNOSIS_FORMAT = 1 };

static void add_text(cJSON *object, const char *key, const char *text)
{
    cJSON_AddItemToObject(object, key,
                          text != NULL && text[0] != '\0' ? cJSON_CreateString(text) : cJSON_CreateNull());
}

static void add_count(cJSON *object, const char *key, int count)
{
    cJSON_AddItemToObject(object, key, count != NOT_LOGGED ? cJSON_CreateNumber(count) : cJSON_CreateNull());
}

static void add_seconds(cJSON *object, const char *key, Micros length)
{
    cJSON_AddItemToObject(
        object, key, length != NEVER ? cJSON_CreateNumber(micros_to_seconds(length)) : cJSON_CreateNull());
}

static cJSON *add_item(cJSON *list)
{
    cJSON *item = cJSON_CreateObject();
    cJSON_AddItemToArray(list, item);
    return item;
}

static cJSON *add_place(cJSON *list, const LogEvidence *evidence, const Clue *clue)
{
    cJSON *item = add_item(list);
    add_text(item, "time", logged_time(evidence, clue->at).text);
    add_text(item, "file", logged_file(evidence, clue));
    cJSON_AddNumberToObject(item, "line", (double)clue->line);
    return item;
}

static void add_places(cJSON *object, const LogEvidence *evidence, const Clue *const *clues, int count)
{
    cJSON *list = cJSON_AddArrayToObject(object, "evidence");
    for (int i = 0; i < count; i++)
        if (clues[i] != NULL && (i == 0 || clues[i] != clues[i - 1]))
            add_place(list, evidence, clues[i]);
}

static const char *culprit_or_none(const GroupIncident *incident, int life)
{
    return life != NOT_LOGGED ? incident_culprit_name(incident, life) : NULL;
}

static void add_findings(cJSON *group, const GroupIncident *incident)
{
    cJSON *list = cJSON_AddArrayToObject(group, "findings");
    for (guint i = 0; i < incident->faults->len; i++) {
        const IncidentFault *fault = incident_fault(incident, i);
        g_autofree char *text = fault_describe(incident, fault);
        cJSON *item = add_item(list);
        add_text(item, "cause", incident_cause_name(fault_cause(fault->kind)));
        add_text(item, "culprit", fault_culprit_name(incident, fault));
        add_seconds(item, "at_s", MAX(fault->seen - incident->start, 0));
        cJSON_AddBoolToObject(item, "inferred", fault_is_inferred(fault->kind) || fault->suspect != NULL);
        add_text(item, "text", text);
        add_places(item, incident->evidence, fault->cited, MOST_CITED);
    }
}

static void add_rebalances(cJSON *group, const GroupIncident *incident)
{
    cJSON *list = cJSON_AddArrayToObject(group, "rebalances");
    for (guint i = 0; i < incident->result->episodes->len; i++) {
        const ToldEpisode told = episode_tell(incident, i);
        g_autofree char *text = told.text;
        const IncidentRound *round = told.round;
        if (round == NULL || !episode_is_rebalance(told.episode))
            continue;
        cJSON *item = add_item(list);
        add_seconds(item, "began_s", told.episode->began);
        add_seconds(item, "at_s", told.episode->joined_at);
        add_seconds(item, "took_s",
                    round->opening != round->closing && (round->stable != NEVER || !round->is_kip848)
                        ? told.episode->rebalancing
                        : NEVER);
        add_count(item, "generation", round->generation);
        add_count(item, "members", round->is_size_exact ? round->members : NOT_LOGGED);
        add_text(item, "set_off_by", culprit_or_none(incident, round->trigger));
        add_text(item, "waited_for", culprit_or_none(incident, round->awaited));
        cJSON_AddBoolToObject(item, "inferred", told.is_inferred || round->is_inferred);
        add_text(item, "text", text);
        add_places(item, incident->evidence, told.cited, EPISODE_CITES);
    }
}

static const char *event_name(const Clue *clue, GHashTable *timeouts)
{
    if (g_hash_table_contains(timeouts, clue))
        return "poll_timeout";
    switch (clue->kind) {
    case CLUE_STABILIZED:
    case CLUE_TARGET_COMPUTED:
        return "rebalance";
    case CLUE_MEMBER_EXPIRED:
        return "session_expiry";
    case CLUE_GROUP_LOADED:
        return "loaded";
    default:
        return NULL;
    }
}

/* The lines behind the metrics, each at its own time. */
static void add_events(cJSON *group, const GroupIncident *incident)
{
    cJSON *list = cJSON_AddArrayToObject(group, "events");
    g_autoptr(GHashTable) timeouts = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < incident->timeouts->len; i++)
        g_hash_table_add(timeouts, incident->timeouts->pdata[i]);
    for (guint i = 0; i < incident->clues->len; i++) {
        const Clue *clue = incident->clues->pdata[i];
        if (event_name(clue, timeouts) == NULL || !incident_covers(incident, clue->at))
            continue;
        cJSON *item = add_place(list, incident->evidence, clue);
        add_text(item, "kind", event_name(clue, timeouts));
        add_text(item, "who", culprit_or_none(incident, clue->life));
    }
}

static void add_group(cJSON *groups, const GroupIncident *incident)
{
    g_autoptr(GPtrArray) culprits = incident_culprits(incident);
    g_autoptr(GPtrArray) gaps = incident_gaps(incident);
    g_autofree char *headline = incident_headline(incident);
    cJSON *group = add_item(groups);
    add_text(group, "group", incident->name);
    add_text(group, "cause", incident_cause_name(incident->cause));
    cJSON_AddItemToObject(group, "culprits", json_texts(culprits));
    cJSON *metrics = cJSON_AddObjectToObject(group, "metrics");
    add_count(metrics, metric_name(METRIC_REBALANCES), incident->rebalances);
    add_count(metrics, metric_name(METRIC_SESSION_EXPIRIES), incident->session_expiries);
    add_count(metrics, metric_name(METRIC_POLL_TIMEOUTS), incident->poll_timeouts);
    add_text(group, "headline", headline);
    add_text(group, "start", logged_time(incident->evidence, incident->start).text);
    add_text(group, "end", logged_time(incident->evidence, incident->end).text);
    add_findings(group, incident);
    add_rebalances(group, incident);
    add_events(group, incident);
    cJSON_AddItemToObject(group, "left_open", json_texts(gaps));
}

cJSON *diagnosis_json(const Diagnosis *diagnosis)
{
    g_autoptr(GPtrArray) notes = evidence_notes(diagnosis->evidence);
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "format", DIAGNOSIS_FORMAT);
    cJSON *groups = cJSON_AddArrayToObject(json, "groups");
    for (guint i = 0; i < diagnosis->incidents->len; i++)
        add_group(groups, diagnosis->incidents->pdata[i]);
    cJSON_AddItemToObject(json, "notes", json_texts(notes));
    return json;
}
