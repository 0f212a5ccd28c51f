#include "report/run/races.h"

#include "report/page/prose.h"
#include "report/story/own_words.h"
#include "report/story/story.h"

static const struct {
    const char *name;
    const char *turn;
} RACE_WORDS[RACE_KIND_COUNT] = {
    [RACE_POLL_INTERVAL] = {"poll_interval", "the end of its poll interval"},
    [RACE_SESSION] = {"session", "the end of its session"},
    [RACE_REBALANCE_TIMEOUT] = {"rebalance_timeout", "the rebalance timeout"},
    [RACE_INITIAL_DELAY] = {"initial_delay", "the end of the initial delay"},
    [RACE_COMMIT] = {"commit", "a new generation"},
    [RACE_HEARTBEAT] = {"heartbeat", "the start of a rebalance"},
};

static const char *const METRIC_NOUNS[METRIC_COUNT] = {
    [METRIC_REBALANCES] = "rebalance",       [METRIC_SESSION_EXPIRIES] = "expired session",
    [METRIC_POLL_TIMEOUTS] = "poll timeout", [METRIC_DOUBLE_ASSIGNED] = "double assignment",
    [METRIC_FATAL_ERRORS] = "fatal error",   [METRIC_LOST] = "lost record",
    [METRIC_GIVEN_UP] = "abandoned record",  [METRIC_LATE] = "late record",
    [METRIC_DUPLICATES] = "duplicate",       [METRIC_UNOWNED_PARTITION_S] = "idle partition-second",
};

static const char *runner_noun(Api api)
{
    static const char *const NOUNS[API_COUNT] = {[API_NONE] = "poll",
                                                 [API_JOIN_GROUP] = "join",
                                                 [API_SYNC_GROUP] = "SyncGroup",
                                                 [API_HEARTBEAT] = "heartbeat",
                                                 [API_CONSUMER_GROUP_HEARTBEAT] = "heartbeat",
                                                 [API_OFFSET_COMMIT] = "commit"};
    return NOUNS[api] != NULL ? NOUNS[api] : "request";
}

static void append_other_side(GString *text, const Lineup *lineup, const Race *race)
{
    if (race->kind == RACE_POLL_INTERVAL) {
        story_append_spelt(text, lineup, "With max.poll.interval.ms");
        g_string_append_printf(text, " at %" G_GINT64_FORMAT, race->nudge.poll_interval / MILLISECOND);
    } else {
        g_string_append_printf(text, "Played with it just %s", race->is_won ? "after" : "before");
    }
}

static char *race_tell(const RunResult *result, const DecidingRace *deciding)
{
    const Race *race = &deciding->race;
    const RunResult *other = deciding->other;
    GString *text = g_string_new("");
    g_string_printf(text, "At %s a %s of %s came ", prose_time(result->lineup, race->at).text,
                    runner_noun(race->api), result->lineup->consumers[race->consumer].name);
    if (race->margin < MILLISECOND)
        g_string_append(text, "less than 1 ms");
    else
        g_string_append_printf(text, "%.0f ms", (double)race->margin / MILLISECOND);
    if (race->has_escaped)
        g_string_append(text, " late, but before the client had looked. ");
    else
        g_string_append_printf(text, " %s %s. ", race->is_won ? "before" : "after",
                               RACE_WORDS[race->kind].turn);
    append_other_side(text, result->lineup, race);
    g_string_append_printf(text, ", the run is %s%s",
                           other->verdict.code == result->verdict.code ? "still " : "",
                           verdict_word(other->verdict.code));
    const char *lead = ", with ";
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (!deciding->changes[metric])
            continue;
        g_assert(METRIC_NOUNS[metric] != NULL);
        g_string_append_printf(text, "%s%s instead of %s", lead,
                               prose_count(round(other->metrics[metric]), METRIC_NOUNS[metric]).text,
                               units_count(result->metrics[metric]).text);
        lead = ", ";
    }
    return g_string_free(g_string_append_c(text, '.'), FALSE);
}

GPtrArray *races_tell(const RunResult *result, const RaceFindings *findings)
{
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < findings->deciding->len; i++)
        g_ptr_array_add(texts, race_tell(result, &g_array_index(findings->deciding, DecidingRace, i)));
    return texts;
}

static cJSON *race_json(const RunResult *result, const DecidingRace *deciding)
{
    const Race *race = &deciding->race;
    g_autofree char *text = race_tell(result, deciding);
    g_autofree char *verdict = story_headline(deciding->other);
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "kind", RACE_WORDS[race->kind].name);
    cJSON_AddNumberToObject(json, "at_s", micros_to_seconds(race->at));
    cJSON_AddStringToObject(json, "group", result->lineup->groups[race->group].name);
    cJSON_AddStringToObject(json, "consumer", result->lineup->consumers[race->consumer].name);
    cJSON_AddBoolToObject(json, "won", race->is_won);
    cJSON_AddNumberToObject(json, "margin_s", micros_to_seconds(race->margin));
    cJSON_AddStringToObject(json, "text", text);
    cJSON *other = cJSON_AddObjectToObject(json, "other");
    cJSON_AddStringToObject(other, "verdict", verdict);
    cJSON_AddStringToObject(other, "verdict_code", verdict_code_name(deciding->other->verdict.code));
    cJSON *metrics = cJSON_AddObjectToObject(other, "metrics");
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        cJSON_AddNumberToObject(metrics, metric_name(metric), deciding->other->metrics[metric]);
    return json;
}

void races_add_json(cJSON *summary, const RunResult *result, const RaceFindings *findings)
{
    cJSON *races = cJSON_AddArrayToObject(summary, "races");
    for (guint i = 0; i < findings->deciding->len; i++)
        cJSON_AddItemToArray(races, race_json(result, &g_array_index(findings->deciding, DecidingRace, i)));
    cJSON_AddNumberToObject(summary, "races_unplayed", findings->unplayed);
}
