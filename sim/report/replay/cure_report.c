#include "report/replay/cure_report.h"

#include "engine/text.h"
#include "engine/text_list.h"
#include "kafka/spelling.h"
#include "report/page/prose.h"
#include "report/replay/words.h"
#include "scenario/assumed.h"
#include "scenario/override/derive.h"
#include "study/check/fixes/wording.h"

#include <string.h>

static const struct CureWords {
    const char *id;
    const char *label;
    const char *price; /* what it costs on another day, which this replay does not show */
} CURE_WORDS[CURE_KIND_COUNT] = {
    [CURE_OWN_ID] = {"own-static-id", "an id for each pod", NULL},
    [CURE_UPGRADE] = {"upgrade", "a newer client", NULL},
    [CURE_PLAIN_ASSIGNOR] = {"range-assignor", "the range assignor",
                             "More partitions then move in a rebalance."},
    [CURE_LONGER_POLL] =
        {"longer-poll-interval", "more time between polls",
         "A member that hangs then keeps its partitions, and holds up any rebalance, for that long."},
    [CURE_SMALLER_BATCH] = {"smaller-batch", "a smaller batch",
                            "The records are no quicker, and there are more polls."},
    [CURE_PAUSED_RETRY] = {"paused-retry", "a paused back-off", NULL},
    [CURE_AWAITING] = {"awaiting-handler", "a handler that awaits", NULL},
    [CURE_WORKER] = {"worker", "a worker thread", NULL},
    [CURE_LONGER_SESSION] = {"longer-session", "a longer session",
                             "A crash then goes unnoticed for that long."},
    [CURE_SHORTER_SESSION] = {"shorter-session", "a shorter session",
                              "A pause of that length then expels a member."},
    [CURE_STATIC_IDS] = {"static-ids", "static membership", NULL},
    [CURE_COOPERATIVE] = {"cooperative", "the cooperative assignor", NULL},
    [CURE_CONSUMER_PROTOCOL] = {"consumer-protocol", "the consumer protocol", NULL},
};

static const struct EffectWords {
    const char *id;
    const char *phrase;
} EFFECT_WORDS[] = {
    [CURE_UNTRIED] = {"untried", "is not tried"},    [CURE_WORSENS] = {"worsens", "makes it worse"},
    [CURE_DOES_NOTHING] = {"none", "does not help"}, [CURE_TRADES] = {"trades", "gains and loses"},
    [CURE_LESSENS] = {"lessens", "lessens it"},      [CURE_PREVENTS] = {"prevents", "prevents it"},
};

typedef struct CureTelling {
    Page *page;
    const IncidentReplay *replay;
    const CureTrials *trials;
    const Document *document; /* of the first reading */
    GPtrArray *cures;         /* the best first */
} CureTelling;

static CureEffect best_effect(const IncidentCure *cure)
{
    CureEffect best = CURE_UNTRIED;
    for (size_t i = 0; i < G_N_ELEMENTS(cure->effects); i++)
        best = MAX(best, cure->effects[i]);
    return best;
}

/* A reading that no replay matches does not count. */
static CureEffect surest_effect(const IncidentReplay *replay, const IncidentCure *cure)
{
    CureEffect least = CURE_PREVENTS;
    for (int i = 0; i < replay->reading_count; i++)
        least = reading_matches(&replay->readings[i]) ? MIN(least, cure->effects[i]) : least;
    return least;
}

static int compare_cures(const void *a, const void *b, void *replay)
{
    const IncidentCure *left = *(const IncidentCure *const *)a;
    const IncidentCure *right = *(const IncidentCure *const *)b;
    const int sure = (int)MAX(surest_effect(replay, right), CURE_TRADES) -
                     (int)MAX(surest_effect(replay, left), CURE_TRADES);
    return sure != 0 ? sure : (int)best_effect(right) - (int)best_effect(left);
}

static const ClientFamily *family_of_place(const Document *document, const char *place)
{
    g_auto(GStrv) steps = g_strsplit(place, "/", 3);
    const char *name = g_str_equal(steps[0], "consumers")
                           ? document_value(document, in_entry(steps[1]), "client").text
                           : NULL;
    Release client = {0};
    return name != NULL && release_parse(name, &client, NULL) ? client.family : NULL;
}

static char *line_of_edit(const Document *document, const Override *edit)
{
    const char *key = text_last_part(edit->key, '/');
    const ClientFamily *family = family_of_place(document, edit->key);
    const Setting *setting = family != NULL ? settings_find(family->settings, key) : NULL;
    if (value_is_absent(edit->value))
        return g_strdup_printf("remove %s", setting != NULL ? setting->name : key);
    g_autofree char *value = value_format(edit->value);
    if (g_str_has_suffix(edit->key, "/retry/wait"))
        return g_strdup("in your code, wait between attempts with the partitions paused");
    char *line = setting == NULL ? fix_outside_files(edit->key, key, value) : NULL;
    if (line != NULL || setting == NULL)
        return line != NULL ? line : g_strdup_printf("%s=%s", key, value);
    if (setting->field == CLIENT_FIELD(instance_id))
        return g_strdup_printf("%s=<the pod's own lasting name>", setting->name);
    const char *package = setting->type == SETTING_ASSIGNORS ? family->assignors->package : NULL;
    return g_strdup_printf("%s=%s%s", setting->name, package != NULL ? package : "",
                           spelling_own_value(family, setting->name, value));
}

static GPtrArray *lines_of_cure(const Document *document, const IncidentCure *cure)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < cure->edits->len; i++) {
        g_autofree char *line = line_of_edit(document, overrides_at(cure->edits, i));
        text_list_add_once(lines, line);
    }
    return lines;
}

/* The guesses that decide whether it helps: the settings that it changes, and the timeout that it must
 * outlast. */
static GPtrArray *guesses_of_cure(const Document *document, const IncidentCure *cure)
{
    GPtrArray *guesses = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) places = document_assumed(document);
    for (guint i = 0; i < places->len; i++) {
        const char *place = places->pdata[i];
        const char *key = text_last_part(place, '/');
        bool is_decisive = spelling_means(key, "session.timeout.ms") && cure->kind >= CURE_LONGER_SESSION;
        is_decisive |= spelling_means(key, "max.poll.interval.ms") && cure->kind == CURE_SMALLER_BATCH;
        for (guint j = 0; j < cure->edits->len; j++)
            is_decisive |= g_str_equal(overrides_at(cure->edits, j)->key, place);
        g_autofree char *value = value_format(document_value_at(document, place));
        g_autofree char *guess = value_is_absent(document_value_at(document, place))
                                     ? g_strdup_printf("the default %s", key)
                                     : g_strdup_printf("%s=%s", key, value);
        if (is_decisive)
            text_list_add_once(guesses, guess);
    }
    return guesses;
}

/* Says what it does under each reading, and names those only if they differ. */
static char *describe_effects(const IncidentReplay *replay, const IncidentCure *cure)
{
    g_autoptr(GPtrArray) clauses = g_ptr_array_new_with_free_func(g_free);
    for (int effect = CURE_PREVENTS; effect >= CURE_UNTRIED; effect--) {
        g_autoptr(GPtrArray) nouns = g_ptr_array_new();
        for (int i = 0; i < replay->reading_count; i++)
            if ((int)cure->effects[i] == effect)
                g_ptr_array_add(nouns, (void *)way_noun(replay->readings[i].way));
        if ((int)nouns->len == replay->reading_count)
            return g_strdup(EFFECT_WORDS[effect].phrase);
        g_autofree char *list = phrases_join(nouns, "or");
        if (nouns->len > 0)
            g_ptr_array_add(clauses, g_strdup_printf("%s %s %s", EFFECT_WORDS[effect].phrase,
                                                     effect == CURE_UNTRIED ? "for" : "if it was", list));
    }
    g_ptr_array_add(clauses, NULL);
    return g_strjoinv("; it ", (char **)clauses->pdata);
}

static void add_toll_row(Table *table, const char *label, const char *effect, IncidentToll toll)
{
    table_row(table);
    table_cell(table, "%s", label);
    table_cell(table, "%s", effect);
    table_cell(table, "%g", round(toll.harms * 10) / 10);
    table_cell(table, "%g", round(toll.rebalances * 10) / 10);
    table_cell(table, "%s", units_count(toll.idle_s).text);
    table_cell(table, "%s", prose_seconds(toll.wait_s).text);
}

static bool repeats_a_table(const CureTelling *telling, int reading)
{
    bool is_alike = false;
    for (int earlier = 0; earlier < reading && !is_alike; earlier++) {
        is_alike = true;
        for (guint i = 0; i < telling->cures->len; i++) {
            const IncidentCure *cure = telling->cures->pdata[i];
            is_alike &= cure->effects[earlier] == cure->effects[reading];
        }
    }
    return is_alike;
}

/* The terminal gets the first reading's table, since the sentences below it give the others' outcomes. */
static void tell_tolls(const CureTelling *telling, int reading)
{
    if (!reading_matches(&telling->replay->readings[reading]) || repeats_a_table(telling, reading))
        return;
    g_autoptr(Table) table = table_new(2);
    for (const char *const *heading = (const char *const[]){"change", "effect", "harms", "rebalances",
                                                            "idle partition-s", "longest wait", NULL};
         *heading != NULL; heading++)
        table_cell(table, "%s", *heading);
    add_toll_row(table, "none", "", telling->trials->before[reading]);
    for (guint i = 0; i < telling->cures->len; i++) {
        const IncidentCure *cure = telling->cures->pdata[i];
        if (cure->effects[reading] != CURE_UNTRIED)
            add_toll_row(table, CURE_WORDS[cure->kind].label, EFFECT_WORDS[cure->effects[reading]].phrase,
                         cure->tolls[reading]);
    }
    telling->page->medium = reading == 0 ? MEDIUM_BOTH : MEDIUM_HTML;
    if (telling->replay->reading_count > 1)
        page_say(telling->page, "If it was %s:", way_noun(telling->replay->readings[reading].way));
    page_table(telling->page, table);
    telling->page->medium = MEDIUM_BOTH;
}

static char *describe_cure(const CureTelling *telling, const IncidentCure *cure, const GPtrArray *guesses)
{
    g_autofree char *effects = describe_effects(telling->replay, cure);
    const char *label = CURE_WORDS[cure->kind].label;
    GString *text = g_string_new("");
    g_string_append_printf(text, "%c%s %s.", g_ascii_toupper(label[0]), label + 1, effects);
    if (best_effect(cure) < CURE_LESSENS)
        return g_string_free(text, FALSE);
    for (int i = 0; i < telling->replay->reading_count; i++) {
        const double before = telling->trials->before[i].wait_s;
        if (cure->effects[i] == CURE_PREVENTS && cure->tolls[i].wait_s > 1.2 * before + 1) {
            g_string_append_printf(text, " But records then wait up to %s, and not %s.",
                                   prose_seconds(cure->tolls[i].wait_s).text, prose_seconds(before).text);
            break;
        }
    }
    if (CURE_WORDS[cure->kind].price != NULL)
        g_string_append_printf(text, " %s", CURE_WORDS[cure->kind].price);
    g_autofree char *list = phrases_join(guesses, "and");
    if (guesses->len > 0)
        g_string_append_printf(text, " This assumes that you have %s, which the logs do not give.", list);
    return g_string_free(text, FALSE);
}

static cJSON *json_of_toll(IncidentToll toll)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "harms", round(toll.harms * 100) / 100);
    cJSON_AddNumberToObject(json, metric_name(METRIC_REBALANCES), round(toll.rebalances * 100) / 100);
    cJSON_AddNumberToObject(json, metric_name(METRIC_UNOWNED_PARTITION_S), round(toll.idle_s * 100) / 100);
    cJSON_AddNumberToObject(json, metric_name(METRIC_LATENCY_MAX_S), round(toll.wait_s * 100) / 100);
    return json;
}

static void add_cure_trials(cJSON *json, const CureTelling *telling, const IncidentCure *cure)
{
    cJSON *sets = cJSON_AddArrayToObject(json, "set");
    for (guint i = 0; i < cure->edits->len; i++)
        cJSON_AddItemToArray(sets, cJSON_CreateString(overrides_at(cure->edits, i)->text));
    cJSON *trials = cJSON_AddArrayToObject(json, "trials");
    for (int i = 0; i < telling->replay->reading_count; i++) {
        const char *way = way_name(telling->replay->readings[i].way);
        if (cure->effects[i] == CURE_UNTRIED)
            continue;
        cJSON *trial = cJSON_CreateObject();
        cJSON_AddItemToArray(trials, trial);
        json_set(trial, "reading", way != NULL ? cJSON_CreateString(way) : cJSON_CreateNull());
        cJSON_AddStringToObject(trial, "effect", EFFECT_WORDS[cure->effects[i]].id);
        json_set(trial, "before", json_of_toll(telling->trials->before[i]));
        json_set(trial, "after", json_of_toll(cure->tolls[i]));
    }
}

static void tell_cure(const CureTelling *telling, const IncidentCure *cure, cJSON *list)
{
    g_autoptr(GPtrArray) lines = lines_of_cure(telling->document, cure);
    g_autoptr(GPtrArray) guesses = guesses_of_cure(telling->document, cure);
    g_autofree char *text = describe_cure(telling, cure, guesses);
    cJSON *json = cJSON_CreateObject();
    cJSON_AddItemToArray(list, json);
    cJSON_AddStringToObject(json, "id", CURE_WORDS[cure->kind].id);
    cJSON_AddStringToObject(json, "effect", EFFECT_WORDS[surest_effect(telling->replay, cure)].id);
    cJSON_AddStringToObject(json, "text", text);
    json_set(json, "lines", json_texts(lines));
    json_set(json, "needs", json_texts(cure->needs));
    add_cure_trials(json, telling, cure);
    /* The table alone would say that a smaller batch is of no use, which holds only for one long record. */
    for (int i = 0; i < telling->replay->reading_count && cure->kind == CURE_SMALLER_BATCH; i++)
        if (telling->replay->readings[i].way == WAY_SLOW_BATCH && cure->effects[i] == CURE_UNTRIED)
            page_say(telling->page,
                     "A smaller batch may still help if it was %s, which could not be replayed.",
                     way_noun(WAY_SLOW_BATCH));
    if (best_effect(cure) < CURE_LESSENS)
        return;
    page_say(telling->page, "%s", text);
    g_autoptr(GString) code = g_string_new("");
    for (guint i = 0; i < lines->len; i++) {
        g_string_append_printf(telling->page->text, "      %s\n", (const char *)lines->pdata[i]);
        g_string_append_printf(code, "%s\n", (const char *)lines->pdata[i]);
    }
    page_code(telling->page, code->str);
    telling->page->medium = MEDIUM_HTML;
    for (guint i = 0; i < cure->needs->len; i++) {
        prose_wrap(telling->page->text, "      - ", cure->needs->pdata[i]);
        page_say(telling->page, "- %s", (const char *)cure->needs->pdata[i]);
    }
    telling->page->medium = MEDIUM_BOTH;
}

static const char *why_no_cures(const IncidentReplay *replay, const CureTrials *trials)
{
    if (replay->readings[0].match.grade == MATCH_NONE)
        return "No change is tried, since a replay that does not match proves nothing.";
    if (replay->incident->cause == CAUSED_BY_ROUTINE)
        return NULL;
    if (trials->unended > 0 && trials->longest_absence == 0)
        return "No change is tried, since the logs do not show when the member came back, and so how long a "
               "timeout must be. Give the coordinator's log too, or logs that go on for longer.";
    return reading_matches(&replay->readings[0])
               ? "No change of a setting is known to bear on this."
               : "No change is tried, since the replay could not be checked.";
}

void cures_tell(Page *page, cJSON *list, const IncidentReplay *replay, const CureTrials *trials)
{
    const char *excuse = trials->cures->len == 0 ? why_no_cures(replay, trials) : NULL;
    if (trials->cures->len > 0 || excuse != NULL)
        page_heading(page, "What would have helped");
    if (excuse != NULL)
        page_say(page, "%s", excuse);
    if (trials->cures->len == 0)
        return;
    g_autoptr(GPtrArray) cures = g_ptr_array_new();
    for (guint i = 0; i < trials->cures->len; i++)
        g_ptr_array_add(cures, &g_array_index(trials->cures, IncidentCure, i));
    g_ptr_array_sort_with_data(cures, compare_cures, (void *)replay);
    const CureTelling telling = {page, replay, trials, replay->readings[0].staging->document, cures};
    page_say(page,
             "Each change is played %s on the replay, with its light traffic. A harm is %s. The wait is a "
             "record's.",
             trials->runs > 1 ? prose_count(trials->runs, "time").text : "once",
             replay->incident->cause == CAUSED_BY_DOUBLE_OWNERSHIP
                 ? "a partition with two owners"
                 : "a member that loses its place or fails");
    for (int i = 0; i < replay->reading_count; i++)
        tell_tolls(&telling, i);
    for (guint i = 0; i < cures->len; i++)
        tell_cure(&telling, cures->pdata[i], list);
    if (best_effect(cures->pdata[0]) < CURE_LESSENS)
        page_say(page, "None of these is a clear gain.");
    if (trials->unended > 0)
        page_say(page, "%s had not ended when the logs do, and may have outlasted any of these timeouts.",
                 prose_count(trials->unended, "absence").text);
    if (trials->is_cut_short)
        page_say(page, "Further changes were left out, as the replay is long; --from and --to shorten it.");
}
