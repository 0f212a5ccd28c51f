#include "report/capacity/assumptions.h"

#include "report/capacity/wording.h"
#include "report/page/prose.h"
#include "scenario/assumed.h"
#include "scenario/in_force.h"
#include "scenario/override/derive.h"
#include "scenario/work_estimate.h"
#include "study/drills/drill.h"

enum { MOST_PARTS_LISTED = 6 };

typedef struct AssumptionList {
    const Document *document;
    Table *table;
    cJSON *json;
    GPtrArray *guesses; /* the places that are assumed and not yet listed */
} AssumptionList;

static void list_row(AssumptionList *list, const char *what, const char *value, const char *source)
{
    table_row(list->table);
    table_cell(list->table, "%s", what);
    table_cell(list->table, "%s", value);
    table_cell(list->table, "%s", source);
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "what", what);
    cJSON_AddStringToObject(json, "value", value);
    cJSON_AddBoolToObject(json, "guessed", g_str_equal(source, "GUESSED"));
    cJSON_AddItemToArray(list->json, json);
}

/* The value is written at `part`/`key`, or is a default if nothing is written there. */
static void G_GNUC_PRINTF(5, 6)
    list_value(AssumptionList *list, Scope part, const char *key, const char *what, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *value = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *path =
        g_strdup_printf("%s/%s/%s", part.kind == SCOPE_TOPIC ? "topics" : "consumers", part.name, key);
    g_autofree char *label = g_strdup_printf("%s: %s", part.name, what);
    guint place = 0;
    if (g_ptr_array_find_with_equal_func(list->guesses, path, g_str_equal, &place))
        g_ptr_array_remove_index(list->guesses, place);
    list_row(list, label, value,
             document_is_assumed(list->document, path)                    ? "GUESSED"
             : value_is_absent(document_value(list->document, part, key)) ? "default"
                                                                          : "given");
}

static void list_topic(AssumptionList *list, const SizedService *service, int number)
{
    const TopicSpec *topic = &service->whole->topics[number];
    const Traffic *traffic = &topic->traffic;
    const Scope part = in_topic(topic->name);
    const TrafficPeak *peak = &service->peaks[number];
    if (traffic_varies(traffic))
        list_value(list, part, "rate", "peak traffic", "%s records a second, %s into its curve",
                   figure(peak->rate).text, units_readable(peak->at).text);
    else
        list_value(list, part, "rate", "peak traffic", "%s records a second", figure(peak->rate).text);
    list_value(list, part, "partitions", "partitions", "%d", traffic_most_partitions(traffic));
    if (traffic_is_weighted(traffic))
        list_value(list, part, "weights", "keys", "the hottest partition gets %s",
                   percent_of(traffic_greatest_share(traffic)).text);
    else
        list_value(list, part, "weights", "keys", "spread evenly, with no hot partition");
}

static void list_deploy(AssumptionList *list, const Scenario *scenario, const EntrySpec *entry)
{
    static const char *const strategies[] = {"rolling", "one pod at a time", "all pods at once"};
    const EventSpec *own = drill_first_deploy(scenario, entry);
    const PodTimes times = drill_pod_times(scenario, entry);
    g_autofree char *label = g_strdup_printf("%s: deploy", entry->name);
    g_autofree char *path = g_strdup_printf("events/%d/startup", own != NULL ? own->number : 0);
    g_autofree char *value =
        g_strdup_printf("%s; a pod starts in about %s",
                        own != NULL ? strategies[own->rollout.strategy] : "Kubernetes' defaults",
                        units_readable(micros_round(times.startup.mean_us)).text);
    list_row(list, label, value,
             own == NULL || document_is_assumed(list->document, path) ? "GUESSED" : "given");
}

static void list_entry(AssumptionList *list, const Scenario *scenario, const EntrySpec *entry)
{
    const ConsumerSpec *spec = entry->spec;
    const Scope part = in_entry(entry->name);
    list_value(list, part, "processing", "time for a record", "%s on average",
               units_readable(micros_round(estimate_record_work_us(spec))).text);
    list_value(list, part, "threads", "consumers in a pod", "%d", entry->threads);
    if (spec->workers > 0)
        list_value(list, part, "workers", "workers of a consumer", "%d", spec->workers);
    list_value(list, part, "client", "client", "%s", release_name(spec->release).text);
    if (spec->settings.group_protocol == PROTOCOL_CONSUMER) {
        list_value(list, part, "group.protocol", "protocol", "KIP-848, with a session of %s",
                   units_readable(spec_session(scenario, spec)).text);
    } else {
        g_autofree char *assignors = assignor_list_format(&spec->settings.assignors, spec->release);
        list_value(list, part, "partition.assignment.strategy", "assignor", "%s", assignors);
        list_value(list, part, "session.timeout.ms", "session timeout", "%s",
                   units_readable(spec_session(scenario, spec)).text);
    }
    list_deploy(list, scenario, entry);
}

static void tell_guesses(Page *page, const Table *table)
{
    g_autoptr(GString) text = g_string_new("");
    for (guint row = 1; row < table->rows->len; row++)
        if (g_str_equal(table_cell_at(table, row, 2), "GUESSED"))
            g_string_append_printf(text, "%s%s (%s)", text->len > 0 ? "; " : "", table_cell_at(table, row, 0),
                                   table_cell_at(table, row, 1));
    if (text->len > 0)
        page_say(page, "GUESSED: %s.", text->str);
}

void assumptions_tell(StudyReport *report, const CapacityReview *review)
{
    const SizedService *service = review->service;
    const Scenario *scenario = service->scenario;
    g_autoptr(Table) table = table_new(3);
    g_autoptr(GPtrArray) guesses = document_assumed(service->document);
    AssumptionList list = {service->document, table, cJSON_AddArrayToObject(report->json, "assumptions"),
                           guesses};
    table_cell(table, "what");
    table_cell(table, "value");
    table_cell(table, "source");
    for (int i = 0; i < MIN(scenario->topic_count, MOST_PARTS_LISTED); i++)
        list_topic(&list, service, i);
    for (guint i = 0; i < MIN(service->entries->len, MOST_PARTS_LISTED); i++)
        list_entry(&list, scenario, sized_entry(service, i));
    for (guint i = 0; i < guesses->len; i++) {
        const char *place = guesses->pdata[i];
        g_autofree char *value = value_format(document_value_at(service->document, place));
        if (!g_pattern_match_simple("events/*/startup", place))
            list_row(&list, place, value, "GUESSED");
    }
    Page *page = report->page;
    page->medium = MEDIUM_HTML;
    page_say(page, "A value that is marked GUESSED is in none of the files, and should be measured before "
                   "anyone relies on this review.");
    page_table(page, table);
    if (scenario->topic_count > MOST_PARTS_LISTED || service->entries->len > MOST_PARTS_LISTED)
        page_say(page, "The other topics and entries are in the settings below.");
    page->medium = MEDIUM_TEXT;
    tell_guesses(page, table);
    page->medium = MEDIUM_BOTH;
}

char *assumptions_that_decide(const SizedService *service)
{
    static const char *const keys[][2] = {{"rate", "the traffic"},
                                          {"processing", "the time for a record"},
                                          {"partitions", "the number of partitions"}};
    g_autoptr(GPtrArray) guessed = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (document_is_assumed(service->document, keys[i][0]))
            g_ptr_array_add(guessed, (void *)keys[i][1]);
    GString *text = g_string_new("");
    for (guint i = 0; i < guessed->len; i++)
        g_string_append_printf(text, "%s%s",
                               i == 0                 ? ""
                               : i + 1 < guessed->len ? ", "
                                                      : " and ",
                               (const char *)guessed->pdata[i]);
    return g_string_free(text, guessed->len == 0);
}
