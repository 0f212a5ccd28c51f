#include "report/replay/report.h"

#include "report/diagnose/fault_words.h"
#include "report/diagnose/places.h"
#include "report/page/prose.h"
#include "report/replay/cure_report.h"
#include "report/replay/plot.h"
#include "report/replay/words.h"
#include "scenario/assumed.h"

#include <string.h>

enum { MOST_LISTED_PAIRS = 200, MOST_LISTED_SEATS = 50, MOST_NAMED_GUESSES = 12, MOST_NAMED_STRAYS = 3 };

static const char *const MATCH_HEADLINES[] = {
    [MATCH_NONE] = "The replay does not match the logs.",
    [MATCH_UNCHECKED] = "The logs show nothing to hold the replay against.",
    [MATCH_ROUGH] = "The replay matches the logs roughly.",
    [MATCH_CLOSE] = "The replay matches the logs.",
};

Page *replay_page_new(const Diagnosis *diagnosis, const char *story)
{
    const GroupIncident *worst = diagnosis->incidents->len > 0 ? diagnosis->incidents->pdata[0] : NULL;
    Page *page = page_new("diagnose", worst != NULL && worst->name != NULL ? worst->name : "the logs");
    g_autofree char *headline = worst != NULL ? incident_headline(worst) : NULL;
    if (headline != NULL)
        page_verdict(page, worst->cause == CAUSED_BY_ROUTINE, headline);
    g_string_truncate(page->text, 0);
    page_code(page,
              headline != NULL && g_str_has_prefix(story, headline) ? story + strlen(headline) + 1 : story);
    if (worst == NULL) {
        page_heading(page, "Replay");
        page_say(page, "There is no group to replay, so no scenario is saved.");
    }
    return page;
}

static Text file_of_group(const ReplayReport *report, const char *stem, const char *ending)
{
    Text name;
    if (report->number > 0)
        g_snprintf(name.text, sizeof name.text, "%s-%d%s", stem, report->number + 1, ending);
    else
        g_snprintf(name.text, sizeof name.text, "%s%s", stem, ending);
    return name;
}

static Text replay_moment(const IncidentReplay *replay, Micros time)
{
    return time != NEVER ? prose_moment(time, replay->result->lineup->duration) : (Text){"-"};
}

static void append_strays(GString *text, const IncidentReplay *replay, bool are_real)
{
    const ReplayMatch *match = &replay->readings[0].match;
    const int count = are_real ? match->missed : match->extra;
    g_autoptr(GPtrArray) times = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < match->pairs->len && times->len < MOST_NAMED_STRAYS; i++) {
        const RebalancePair *pair = &g_array_index(match->pairs, RebalancePair, i);
        if ((are_real ? pair->replayed : pair->real) == NEVER)
            g_ptr_array_add(times,
                            g_strdup(replay_moment(replay, are_real ? pair->real : pair->replayed).text));
    }
    g_autofree char *list = phrases_join(times, "and");
    if (count > 0)
        g_string_append_printf(text, " %s %s only in the %s, %sat %s.", prose_count(count, "rebalance").text,
                               count == 1 ? "is" : "are", are_real ? "logs" : "replay",
                               count > MOST_NAMED_STRAYS ? "the first " : "", list);
}

static char *describe_match(const IncidentReplay *replay)
{
    const ReplayMatch *match = &replay->readings[0].match;
    GString *text = g_string_new(MATCH_HEADLINES[match->grade]);
    if (match->paired > 0)
        g_string_append_printf(text, " It has %s of their %s, to within %s.", units_count(match->paired).text,
                               prose_count(match->paired + match->missed, "rebalance").text,
                               units_readable(MAX(match->furthest, MILLISECOND)).text);
    else if (match->missed == 0 && match->grade != MATCH_UNCHECKED)
        g_string_append(text, " They show no rebalance, so only the faults are compared.");
    append_strays(text, replay, true);
    append_strays(text, replay, false);
    if (match->missized > 0)
        g_string_append_printf(text, " In %s, the number of members differs.",
                               prose_count(match->missized, "rebalance").text);
    if (match->harms_replayed < match->harms)
        g_string_append_printf(text, " Of the logs' %s, %d %s not come about in time.",
                               prose_count(match->harms, "fault").text, match->harms - match->harms_replayed,
                               match->harms - match->harms_replayed == 1 ? "does" : "do");
    return g_string_free(text, FALSE);
}

static void tell_counts(Page *page, const ReplayMatch *match)
{
    static const char *const LABELS[LOGGED_METRICS] = {[METRIC_REBALANCES] = "rebalances",
                                                       [METRIC_SESSION_EXPIRIES] = "session expiries",
                                                       [METRIC_POLL_TIMEOUTS] = "poll timeouts"};
    g_autoptr(Table) table = table_new(1);
    table_cell(table, "%s", "");
    table_cell(table, "logs");
    table_cell(table, "replay");
    for (int metric = 0; metric < LOGGED_METRICS; metric++) {
        table_row(table);
        table_cell(table, "%s", LABELS[metric]);
        table_cell(table, "%s",
                   match->real[metric] != NOT_LOGGED ? units_count(match->real[metric]).text : "not logged");
        table_cell(table, "%s", units_count(match->replayed[metric]).text);
    }
    page_table(page, table);
}

static Text size_or_dash(int members)
{
    return members != NOT_LOGGED ? units_count(members) : (Text){"-"};
}

static void tell_pairs(Page *page, const IncidentReplay *replay)
{
    const GArray *pairs = replay->readings[0].match.pairs;
    g_autoptr(Table) table = table_new(0);
    for (const char *const *heading =
             (const char *const[]){"rebalance in the logs", "members", "in the replay", "members", NULL};
         *heading != NULL; heading++)
        table_cell(table, "%s", *heading);
    for (guint i = 0; i < MIN(pairs->len, MOST_LISTED_PAIRS); i++) {
        const RebalancePair *pair = &g_array_index(pairs, RebalancePair, i);
        table_row(table);
        table_cell(table, "%s", replay_moment(replay, pair->real).text);
        table_cell(table, "%s", size_or_dash(pair->real_members).text);
        table_cell(table, "%s", replay_moment(replay, pair->replayed).text);
        table_cell(table, "%s", size_or_dash(pair->replayed_members).text);
    }
    if (pairs->len > 0)
        page_table(page, table);
    if (pairs->len > MOST_LISTED_PAIRS)
        page_say(page, "These are the first %d; diagnose.json has them all.", MOST_LISTED_PAIRS);
}

/* Returns a new object that lists, for each pod of the scenario, the real ones that it stands for. */
static cJSON *json_of_seats(const IncidentReplay *replay)
{
    cJSON *pods = cJSON_CreateObject();
    g_autofree cJSON **lists = g_new0(cJSON *, replay->seating->seats->len + 1);
    for (int i = 0; i < (int)replay->seating->seats->len; i++)
        lists[i] = cJSON_AddArrayToObject(pods, seating_seat(replay->seating, i)->name);
    for (int i = 0; i < (int)replay->cast->processes->len; i++) {
        const CastProcess *process = cast_process(replay->cast, i);
        if (process->member == NULL)
            continue;
        cJSON *list = lists[process->seat];
        const char *name = incident_culprit_name(replay->incident, process->member->last_life);
        if (list->child == NULL || !g_str_equal(list->child->prev->valuestring, name))
            cJSON_AddItemToArray(list, cJSON_CreateString(name));
    }
    return pods;
}

static void tell_seats(Page *page, const cJSON *pods)
{
    g_autoptr(Table) table = table_new(2);
    table_cell(table, "in the replay");
    table_cell(table, "in the logs");
    for (const cJSON *pod = pods->child; pod != NULL && table->rows->len <= MOST_LISTED_SEATS;
         pod = pod->next) {
        const int later = cJSON_GetArraySize(pod) - 1;
        table_row(table);
        table_cell(table, "%s", pod->string);
        if (later > 0)
            table_cell(table, "%s, and %d after it", pod->child->valuestring, later);
        else
            table_cell(table, "%s",
                       later == 0 ? pod->child->valuestring : "a member that only the group's size shows");
    }
    page_table(page, table);
}

static void tell_readings(Page *page, const IncidentReplay *replay)
{
    g_autoptr(GPtrArray) fitting = g_ptr_array_new();
    g_autoptr(GPtrArray) unfitting = g_ptr_array_new();
    for (int i = 1; i < replay->reading_count; i++)
        g_ptr_array_add(reading_matches(&replay->readings[i]) ? fitting : unfitting,
                        (void *)way_noun(replay->readings[i].way));
    g_autofree char *others = phrases_join(fitting, "or");
    g_autofree char *failed = phrases_join(unfitting, "or");
    g_autoptr(GString) text = g_string_new("");
    if (replay->readings[0].staging->ways != 0)
        g_string_append(text,
                        "Each fault is placed where the logs put it, so a match shows only that Kafka's "
                        "rules and these settings account for what followed.");
    if (replay->reading_count > 1)
        g_string_append_printf(text, " Where the logs leave it open, the scenario has %s.",
                               way_noun(replay->readings[0].way));
    if (fitting->len > 0)
        g_string_append_printf(text, " They cannot tell that from %s, whose replay matches too.", others);
    if (unfitting->len > 0)
        g_string_append_printf(text, " They also allow %s, but no replay of that matches them.", failed);
    if (text->len > 0)
        page_say(page, "%s", text->str);
}

static void tell_scenario(const ReplayReport *report, const GPtrArray *assumed)
{
    const GroupIncident *incident = report->replay->incident;
    const ReplayStaging *staging = report->replay->readings[0].staging;
    g_autoptr(GString) text = g_string_new("");
    g_string_append_printf(text, "Time 0 of %s is %s", file_of_group(report, "scenario", ".json").text,
                           logged_time(incident->evidence, staging->origin).text);
    if (staging->origin < incident->start)
        g_string_append_printf(
            text, ". That is %s before the stretch that is told, since the group must first form",
            units_readable(incident->start - staging->origin).text);
    g_string_append(text, ". It assumes what the logs do not give:");
    int named = 0;
    /* The kinds of the faults have been told already. */
    for (guint i = 0; i < assumed->len; i++)
        if (strstr(assumed->pdata[i], "/do=") == NULL && named++ < MOST_NAMED_GUESSES)
            g_string_append_printf(text, "%s %s", named > 1 ? "," : "", (const char *)assumed->pdata[i]);
    if (named > MOST_NAMED_GUESSES)
        g_string_append_printf(text, " and %d more", named - MOST_NAMED_GUESSES);
    g_string_replace(text, "=null", " at its default", 0);
    page_say(report->page,
             "%s. Set the rate, and fit the processing time with `calibrate`, before you trust its lag.",
             text->str);
    g_autofree char *dropped = phrases_join(staging->dropped, "and");
    if (staging->dropped->len > 0)
        page_say(report->page, "It cannot play the logged %s, and has another value there.", dropped);
}

static void add_time_or_null(cJSON *object, const char *key, Micros time)
{
    json_set(object, key, time != NEVER ? cJSON_CreateNumber(micros_to_seconds(time)) : cJSON_CreateNull());
}

static void add_count_or_null(cJSON *object, const char *key, int count)
{
    json_set(object, key, count != NOT_LOGGED ? cJSON_CreateNumber(count) : cJSON_CreateNull());
}

static void add_match(cJSON *json, const IncidentReplay *replay)
{
    const ReplayMatch *match = &replay->readings[0].match;
    cJSON_AddStringToObject(json, "match", match_grade_name(match->grade));
    cJSON_AddStringToObject(
        json, "start", logged_time(replay->incident->evidence, replay->readings[0].staging->origin).text);
    cJSON *metrics = cJSON_AddObjectToObject(json, "metrics");
    for (int metric = 0; metric < LOGGED_METRICS; metric++)
        add_count_or_null(metrics, metric_name((Metric)metric), match->replayed[metric]);
    cJSON *pairs = cJSON_AddArrayToObject(json, "rebalances");
    for (guint i = 0; i < match->pairs->len; i++) {
        const RebalancePair *pair = &g_array_index(match->pairs, RebalancePair, i);
        cJSON *item = cJSON_CreateObject();
        cJSON_AddItemToArray(pairs, item);
        add_time_or_null(item, "real_s", pair->real);
        add_time_or_null(item, "replayed_s", pair->replayed);
        add_count_or_null(item, "real_members", pair->real_members);
        add_count_or_null(item, "replayed_members", pair->replayed_members);
    }
    cJSON *readings = cJSON_AddObjectToObject(json, "readings");
    for (int i = 0; i < replay->reading_count && replay->readings[i].way != WAY_COUNT; i++)
        cJSON_AddStringToObject(readings, way_name(replay->readings[i].way),
                                match_grade_name(replay->readings[i].match.grade));
}

static bool save_scenarios(const ReplayReport *report, GError **error)
{
    for (int i = 0; i < report->replay->reading_count; i++) {
        const ReplayReading *reading = &report->replay->readings[i];
        if (i > 0 && (reading->way != WAY_SLOW_BATCH || !reading_matches(reading)))
            continue;
        g_autofree char *text = json_format(reading->staging->document->json);
        if (!out_dir_write(report->out,
                           file_of_group(report, i == 0 ? "scenario" : "slow-batches", ".json").text, text,
                           error))
            return false;
    }
    return true;
}

static void tell_obstacle(const ReplayReport *report, cJSON *json)
{
    g_autofree char *text = g_strdup_printf(
        "It cannot be replayed, so no scenario is saved: %s.%s", report->replay->obstacle,
        report->replay->incident->evidence->clock != CLOCK_NONE ? " --from and --to choose a shorter stretch."
                                                                : "");
    page_say(report->page, "%s", text);
    cJSON_AddNullToObject(json, "scenario");
    cJSON_AddStringToObject(json, "text", text);
    cJSON_AddStringToObject(json, "match", match_grade_name(MATCH_NONE));
}

bool replay_report(const ReplayReport *report, cJSON *group, GError **error)
{
    const IncidentReplay *replay = report->replay;
    Page *page = report->page;
    cJSON *json = cJSON_AddObjectToObject(group, "replay");
    cJSON *cures = cJSON_AddArrayToObject(group, "cures");
    g_autofree char *heading = g_strconcat(
        "Replay of ", replay->incident->name != NULL ? replay->incident->name : "the group", NULL);
    page->medium = MEDIUM_BOTH;
    page_heading(page, heading);
    if (replay->obstacle != NULL) {
        tell_obstacle(report, json);
        return true;
    }
    const ReplayReading *reading = &replay->readings[0];
    const Text picture = file_of_group(report, "replay", "");
    if (!save_scenarios(report, error) ||
        !replay_draw(report->out, picture.text, MATCH_HEADLINES[reading->match.grade], replay, error))
        return false;
    g_autofree char *text = describe_match(replay);
    g_autoptr(GPtrArray) assumed = document_assumed_assignments(reading->staging->document);
    cJSON_AddStringToObject(json, "scenario", file_of_group(report, "scenario", ".json").text);
    cJSON_AddStringToObject(json, "text", text);
    add_match(json, replay);
    json_set(json, "pods", json_of_seats(replay));
    json_set(json, "assumed", json_texts(assumed));
    page_say(page, "%s", text);
    tell_counts(page, &reading->match);
    page_picture(page, report->out, picture.text,
                 "What the logs show, above what the replay does. A dotted line is the end of a join phase.");
    replay_add_explorers(page, replay, report->number);
    page->medium = MEDIUM_HTML;
    tell_seats(page, json_get(json, "pods"));
    tell_pairs(page, replay);
    page->medium = MEDIUM_BOTH;
    tell_readings(page, replay);
    tell_scenario(report, assumed);
    cures_tell(page, cures, replay, report->trials);
    return true;
}
