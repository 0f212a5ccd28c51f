#include "report/explore/data.h"

#include "report/explore/columns.h"
#include "report/explore/curves.h"
#include "report/plot/timeline.h"
#include "report/story/story.h"

static void add_names(cJSON *json, const Lineup *lineup)
{
    cJSON *members = cJSON_AddArrayToObject(json, "members");
    for (int i = 0; i < lineup->consumer_count; i++)
        column_add_text(members, lineup->consumers[i].name);
    cJSON *partitions = cJSON_AddArrayToObject(json, "partitions");
    for (int i = 0; i < lineup->group_partition_count; i++) {
        g_autofree char *name = timeline_partition_label(lineup, i);
        column_add_text(partitions, name);
    }
    cJSON *names = cJSON_AddArrayToObject(json, "stateNames");
    cJSON *colours = cJSON_AddArrayToObject(json, "stateColours");
    for (ConsumerState state = 0; state < STATE_COUNT; state++) {
        g_autofree char *colour = g_strdup_printf("#%06x", (unsigned)timeline_state_colour(state));
        column_add_text(names, state == STATE_DOWN ? "not running" : timeline_state_label(lineup, state));
        column_add_text(colours, colour);
    }
}

static void add_rows(cJSON *json, const char *key, const Stretches *stretches, int halvings)
{
    cJSON *rows = cJSON_AddArrayToObject(json, key);
    for (int i = 0; i < stretches->row_count; i++) {
        StretchRow row = {g_array_copy(stretches->rows[i].stretches), stretches->rows[i].grain};
        stretch_row_thin(&row, stretches->most_in_row >> halvings);
        Column from = column_begin();
        Column value = column_begin();
        Column gravest = column_begin();
        for (guint k = 0; k < row.stretches->len; k++) {
            const RowStretch *stretch = &g_array_index(row.stretches, RowStretch, k);
            column_add_time(&from, stretch->from);
            column_add(&value, stretch->value);
            column_add(&gravest, stretch->gravest);
        }
        g_array_unref(row.stretches);
        cJSON *item = cJSON_CreateObject();
        column_end(&from, item, "from");
        column_end(&value, item, "value");
        column_end(&gravest, item, "gravest");
        cJSON_AddItemToArray(rows, item);
    }
}

static const char *episode_title(const Episode *episode)
{
    switch (episode->kind) {
    case EPISODE_REBALANCE:
        return episode->doubled > 0 ? "double assignment" : "rebalance";
    case EPISODE_EMPTIED:
        return "group left empty";
    case EPISODE_STATIC_RETURN:
        return "static member returns";
    case EPISODE_FAILOVER:
        return "coordinator moves";
    default:
        return "fatal error";
    }
}

/* An expulsion may set a rebalance off, or end its wait. */
static bool has_expulsion(const Episode *episode)
{
    return episode->departure.poll_timeout ||
           (episode->departure.cause != CAUSE_NONE && episode->departure.cause != CAUSE_LEFT) ||
           episode->end_cause == CAUSE_SESSION_EXPIRED || episode->end_cause == CAUSE_JOIN_TIMED_OUT;
}

static cJSON *episode_json(const Lineup *lineup, const Episode *episode)
{
    g_autofree char *text = story_episode(lineup, episode);
    cJSON *item = cJSON_CreateObject();
    json_add_time(item, "caused", episode_caused_at(episode));
    json_add_time(item, "from", episode->began);
    json_add_time(item, "to", MIN(episode_over_at(episode), lineup->duration));
    cJSON_AddNumberToObject(item, "group", episode->group);
    cJSON_AddNumberToObject(item, "member", episode->consumer);
    cJSON_AddBoolToObject(item, "grave",
                          episode->doubled > 0 || episode->kind == EPISODE_FATAL || has_expulsion(episode));
    cJSON_AddStringToObject(item, "title", episode_title(episode));
    json_add_visible(item, "text", text);
    return item;
}

static void add_episode_list(cJSON *json, const RunResult *whole, guint most)
{
    const RunResult *result = run_result_shown(whole);
    const Stretches *shown = whole->timeline->states;
    cJSON *episodes = cJSON_AddArrayToObject(json, "episodes");
    Micros until = result->episodes_omitted > 0 ? result->told_until : NEVER;
    for (guint i = 0, count = 0; i < result->episodes->len; i++) {
        const Episode *episode = &g_array_index(result->episodes, Episode, i);
        if (episode_over_at(episode) < shown->from || episode_caused_at(episode) > shown->to)
            continue;
        if (count++ == most) {
            until = episode->began;
            break;
        }
        cJSON_AddItemToArray(episodes, episode_json(result->lineup, episode));
    }
    json_add_time(json, "episodesFrom", MAX(result->lineup->warmup, shown->from));
    json_add_time(json, "episodesUntil", MIN(until, shown->to));
}

static void add_gap(cJSON *gaps, Micros from, Micros to)
{
    cJSON *gap = cJSON_CreateObject();
    json_add_time(gap, "from", from);
    json_add_time(gap, "to", to);
    cJSON_AddItemToArray(gaps, gap);
}

/* Most texts come many times, so a step has only the number of its text. */
static int number_text(GHashTable *numbers, cJSON *texts, char *text)
{
    const int *known = g_hash_table_lookup(numbers, text);
    if (known != NULL)
        return *known;
    const int number = (int)g_hash_table_size(numbers);
    g_hash_table_insert(numbers, text, g_memdup2(&number, sizeof number));
    column_add_text(texts, text);
    return number;
}

static void add_messages(cJSON *json, const Sequence *sequence, guint count)
{
    static const char *const keys[] = {"kind", "group", "member", "subject", "times", "text"};
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    cJSON *messages = cJSON_AddObjectToObject(json, "messages");
    cJSON *texts = cJSON_AddArrayToObject(messages, "texts");
    Column at = column_begin();
    Column columns[G_N_ELEMENTS(keys)];
    for (size_t k = 0; k < G_N_ELEMENTS(keys); k++)
        columns[k] = column_begin();
    for (guint i = 0; i < count; i++) {
        const SequenceStep *step = sequence_step(sequence, i);
        const int values[] = {(int)step->kind, step->group, step->consumer,
                              step->subject,   step->times, number_text(numbers, texts, step->text)};
        column_add_time(&at, step->at);
        for (size_t k = 0; k < G_N_ELEMENTS(keys); k++)
            column_add(&columns[k], values[k]);
    }
    column_end(&at, messages, "at");
    for (size_t k = 0; k < G_N_ELEMENTS(keys); k++)
        column_end(&columns[k], messages, keys[k]);
    const Micros cut_at = count < sequence->steps->len ? sequence_step(sequence, count)->at : NEVER;
    cJSON *gaps = cJSON_AddArrayToObject(messages, "gaps");
    for (guint i = 0; i < sequence->gaps->len; i++) {
        const SequenceGap *gap = &g_array_index(sequence->gaps, SequenceGap, i);
        if (gap->from < cut_at)
            add_gap(gaps, gap->from, gap->to);
    }
    if (cut_at != NEVER)
        add_gap(gaps, cut_at, sequence->to);
}

char *explorer_data(const ShownRun *run, int halvings)
{
    const RunResult *result = run->result;
    const Timeline *timeline = result->timeline;
    cJSON *json = cJSON_CreateObject();
    json_add_time(json, "from", timeline->states->from);
    json_add_time(json, "to", timeline->states->to);
    json_add_time(json, "whole", result->lineup->duration);
    if (result->lineup->clock.known)
        json_add_time(json, "clock", result->lineup->clock.start);
    if (run->command != NULL)
        json_add_visible(json, "command", run->command);
    add_names(json, result->lineup);
    add_rows(json, "states", timeline->states, halvings);
    add_rows(json, "holders", timeline->holders, halvings);
    add_episode_list(json, result, (guint)MOST_EPISODES >> (halvings / 2));
    if (run->messages != NULL)
        add_messages(json, run->messages, run->messages->steps->len >> halvings);
    explorer_add_curves(json, run, halvings);
    char *text = cJSON_PrintUnformatted(json);
    cJSON_Delete(json);
    return text;
}
