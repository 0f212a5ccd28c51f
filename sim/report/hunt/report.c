#include "report/hunt/report.h"

#include "kafka/family.h"
#include "kafka/pitfalls.h"
#include "kafka/spelling.h"
#include "report/hunt/coverage.h"
#include "report/page/prose.h"
#include "report/run/report.h"
#include "report/story/story.h"
#include "scenario/json/json.h"
#include "scenario/override/derive.h"

static const struct {
    const char *held;
    const char *broken;
} WORDS[GUARANTEE_COUNT] = {
    {"no generation gave a partition to two members", "a generation gives a partition to two members"},
    {"no record was lost", "records are lost"},
    {"every partition ended with one owner", "a partition stays without exactly one owner"},
    {"committed offsets advanced again", "a committed offset stops advancing"},
    {"the group settled", "the group does not settle"},
    {"every --slo was met", "a target is missed"},
};

static const char *const CULPRITS[CULPRIT_COUNT] = {
    [CULPRIT_OFFSET_RESET] =
        "auto.offset.reset=latest skips what a partition holds when it is taken up with no "
        "committed offset. Set auto.offset.reset=earliest",
    [CULPRIT_EARLY_COMMIT] = "Auto-commit also commits records that are handed out but not finished, and a "
                             "crash then loses them. Commit finished work only: with \"commit\": \"sync\"",
    [CULPRIT_FATAL_ERROR] =
        "A fatal client error ends a process, which stays down without \"restart_after\", "
        "or fails again. The story names the error",
    [CULPRIT_JOIN_REFUSED] = "The coordinator refuses a member's join. The story names the error",
    [CULPRIT_LONG_BATCH] =
        "Members stay away from poll for longer than their timeout, again and again. Lower "
        "max.poll.records, raise the timeout, or bound the time for a record and its back-offs",
    [CULPRIT_FAILING_RECORD] =
        "A record keeps failing and is not given up. Limit its attempts, and send it to a dead-letter topic",
    [CULPRIT_GC] = "The group's own GC pauses keep expelling members. Raise session.timeout.ms",
    [CULPRIT_OVERLOAD] = "A consumer has more work than it can do, so its partitions wait in turn. Size the "
                         "group with `rebalsim capacity`",
};

/* The client whose words a report uses: the group's, or for a mixed group Kafka's own. */
static Release client_of(const Hunt *hunt)
{
    g_autoptr(Scenario) scenario = scenario_read(hunt->baseline->group, NULL);
    for (int i = 1; scenario != NULL && i < scenario->entry_count; i++)
        if (scenario->entries[i].spec->release.family != scenario->entries[0].spec->release.family)
            return release_default_client();
    return scenario != NULL ? scenario->entries[0].spec->release : release_default_client();
}

/* Returns the explanation, without its full stop. */
static char *describe_culprit(Culprit culprit, Release client)
{
    const char *cure = pitfalls_of(client)->early_commit_cure.remark;
    if (culprit == CULPRIT_EARLY_COMMIT && cure != NULL)
        return g_strdup_printf(
            "%s commits records that are handed out but not finished, and a crash then loses them. %.*s",
            client.family->name, (int)strlen(cure) - 1, cure);
    g_autofree char *spelt =
        spelling_translate(client.family, culprit != CULPRIT_NONE ? CULPRITS[culprit] : "");
    GString *text = g_string_new(spelt);
    g_string_replace(text, "max.poll.records", client.family->batch_key, 0);
    for (int i = 0; i < family_count() && culprit == CULPRIT_EARLY_COMMIT; i++) {
        const char *store = settings_name_of(CLIENT_FAMILIES[i]->settings, CLIENT_FIELD(auto_offset_store));
        if (store != NULL)
            g_string_append_printf(text, ", or in %s with %s=false", CLIENT_FAMILIES[i]->name, store);
    }
    return g_string_free(text, FALSE);
}

G_GNUC_PRINTF(2, 3) static void add_note(GPtrArray *notes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static GPtrArray *list_notes(const Hunt *hunt)
{
    const Baseline *baseline = hunt->baseline;
    const Release client = client_of(hunt);
    g_autofree char *latest = spelling_translate(client.family, "auto.offset.reset=latest");
    GPtrArray *notes = g_ptr_array_new_with_free_func(g_free);
    if (hunt->falls_behind)
        add_note(notes,
                 "The group falls behind even without faults. That breaks no guarantee while its commits "
                 "advance; size it with `rebalsim capacity`.");
    for (KafkaError error = 0; error < ERROR_COUNT && hunt->found == NULL; error++)
        if (hunt->coverage.fatal[error] > 0)
            add_note(notes, "%s ended a process in %s. That breaks no guarantee while others take over.",
                     error_name_for(error, client),
                     prose_count((double)hunt->coverage.fatal[error], "schedule").text);
    if (hunt->waits_for_commits)
        add_note(notes,
                 "%s skips records by design until a partition has its first commit: %s "
                 "here without any fault. Faults and counting begin after that, at %s.",
                 latest, units_count((double)hunt->passed_over).text, units_readable(baseline->begin).text);
    if (!baseline->has_traffic)
        add_note(notes,
                 "The topics have no traffic, so nothing could be lost or left uncommitted. Give a rate.");
    if (baseline->events_left_out > 0)
        add_note(notes, "Left out: %s of the scenario's own.",
                 prose_count(baseline->events_left_out, "event").text);
    if (baseline->deploy_left_out)
        add_note(notes,
                 "No fault was aimed at a deploy: processes restart and join singly or all at once, and keep "
                 "their names. `rebalsim check` plays the deploy.");
    if (baseline->settings_left_out)
        add_note(notes, "Settings that an event's \"set\" brings were not hunted. Give them with --set, or "
                        "in a second entry.");
    if (baseline->random_faults_left_out)
        add_note(notes, "Left out: the consumers' own \"faults\" and \"autoscale\".");
    if (baseline->is_resized)
        add_note(notes, "Pods and partitions are as many as the scenario can come to.");
    if (hunt->out_of_time)
        add_note(notes, "The time was up. --runs %.0f plays the same schedules.",
                 (double)hunt->coverage.schedules);
    return notes;
}

static void tell_notes(StudyReport *report, const Hunt *hunt)
{
    g_autoptr(GPtrArray) notes = list_notes(hunt);
    cJSON *list = cJSON_AddArrayToObject(report->json, "notes");
    if (notes->len > 0)
        page_heading(report->page, "Notes");
    for (guint i = 0; i < notes->len; i++) {
        page_say(report->page, "%s", (const char *)notes->pdata[i]);
        cJSON_AddItemToArray(list, cJSON_CreateString(notes->pdata[i]));
    }
}

static void tell_clean(StudyReport *report, const Hunt *hunt)
{
    g_autofree char *verdict =
        g_strdup_printf("NO VIOLATION in %s. That is a search, and no proof.",
                        prose_count((double)hunt->coverage.schedules, "schedule").text);
    g_autoptr(GString) held = g_string_new("");
    for (Guarantee guarantee = 0; guarantee < GUARANTEE_COUNT; guarantee++)
        if (demands_include(&hunt->options.demands, guarantee))
            g_string_append_printf(held, "%s%s", held->len > 0 ? "; " : "", WORDS[guarantee].held);
    study_report_verdict(report, true, verdict);
    page_say(report->page, "In each of them, %s.", held->str);
    cJSON_AddNullToObject(report->json, "violation");
    cJSON_AddNullToObject(report->json, "found");
}

static cJSON *size_json(FindSize size)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "faults", size.faults);
    cJSON_AddNumberToObject(json, "consumers", size.consumers);
    cJSON_AddNumberToObject(json, "partitions", size.partitions);
    cJSON_AddNumberToObject(json, "duration_s", micros_to_seconds(size.duration));
    return json;
}

static char *describe_size(FindSize size)
{
    return g_strdup_printf("%s, %s, %s and %s", prose_count(size.faults, "fault").text,
                           prose_count(size.consumers, "consumer").text,
                           prose_count(size.partitions, "partition").text,
                           units_readable(size.duration).text);
}

static void add_violation(cJSON *report, const Hunt *hunt, const Replay *replay)
{
    const Breach *breach = &hunt->breach;
    g_autofree char *headline = story_headline(replay->result);
    cJSON *json = cJSON_AddObjectToObject(report, "violation");
    cJSON_AddStringToObject(json, "guarantee", GUARANTEE_NAMES[breach->guarantee]);
    cJSON_AddStringToObject(json, "metric", metric_name(breach->bound.metric));
    cJSON_AddNumberToObject(json, "value", breach->value);
    cJSON_AddNumberToObject(json, "min", breach->bound.least);
    cJSON_AddNumberToObject(json, "max", breach->bound.greatest);
    json_set(json, "by_design",
             breach->culprit != CULPRIT_NONE ? cJSON_CreateString(CULPRIT_NAMES[breach->culprit])
                                             : cJSON_CreateNull());
    cJSON_AddStringToObject(json, "story", headline);
    cJSON_AddItemToObject(json, "first_size", size_json(hunt->first_size));
    cJSON_AddItemToObject(json, "size", size_json(hunt->size));
    cJSON_AddItemToObject(report, "found", cJSON_Duplicate(hunt->found->json, true));
}

static void tell_events(Page *page, const Document *found)
{
    g_autoptr(Table) table = table_new(4);
    static const char *const columns[] = {"at", "do", "who", "for"};
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        table_cell(table, "%s", columns[i]);
    for (int number = 0; number < document_event_count(found); number++) {
        table_row(table);
        for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
            Value cell = document_value(found, in_event(number), columns[i]);
            if (cell.kind == VALUE_UNSET && g_str_equal(columns[i], "who"))
                cell = document_value(found, in_event(number), "broker");
            if (cell.kind == VALUE_NUMBER)
                table_cell(table, "broker %.0f", cell.number);
            else
                table_cell(table, "%s", cell.kind == VALUE_TEXT ? cell.text : "");
        }
    }
    page_table(page, table);
}

static void tell_find(StudyReport *report, const Hunt *hunt, const Replay *replay)
{
    const Breach *breach = &hunt->breach;
    Page *page = report->page;
    g_autofree char *wanted = bound_describe(&breach->bound);
    g_autofree char *verdict =
        g_strdup_printf("VIOLATION%s: %s (%s %s%s, and should be %s).",
                        hunt->size.faults == 0 ? " without any fault" : "", WORDS[breach->guarantee].broken,
                        metric_name(breach->bound.metric), isnan(breach->value) ? "has no value" : "is ",
                        isnan(breach->value) ? "" : figure(breach->value).text, wanted);
    g_autofree char *culprit = describe_culprit(breach->culprit, client_of(hunt));
    study_report_verdict(report, false, verdict);
    if (breach->culprit != CULPRIT_NONE)
        page_say(page, "This follows from the group's settings. %s. To hunt past it, add --waive %s.",
                 culprit,
                 guarantee_is_of_recovery(breach->guarantee) ? "one_owner,commits_advance,settles"
                                                             : GUARANTEE_NAMES[breach->guarantee]);
    else if (breach->guarantee != GUARANTEE_SLO)
        page_say(page,
                 "No setting is meant to allow this, so it is a defect: of these Kafka releases, or else "
                 "of the model.");
    if (hunt->size.faults > 0) {
        g_autofree char *before = describe_size(hunt->first_size);
        g_autofree char *after = describe_size(hunt->size);
        page_say(page,
                 "Schedule %s had %s. It shrinks to %s:", units_count((double)hunt->coverage.schedules).text,
                 before, after);
        tell_events(page, hunt->found);
    }
    add_violation(report->json, hunt, replay);
}

static bool tell_replay(Page *page, OutDir *out, const Hunt *hunt, const Replay *replay, GError **error)
{
    g_autoptr(GArray) checks = checks_of_run(replay->result, replay->scenario->expect,
                                             replay->scenario->expect_count, hunt->options.demands.slos);
    g_autofree char *story = story_tell(replay->result, checks);
    g_autofree char *found = json_format(hunt->found->json);
    page_heading(page, "Its replay");
    if (out == NULL)
        page_say(page, "Add --out DIR to save it as DIR/" FOUND_FILE ", with its timeline.");
    else
        page_say(page, "In the folder of this report: %s", replay->command);
    g_string_append_printf(page->text, "\n%s", story);
    if (out == NULL)
        return true;
    g_autofree char *text = g_strdup(page->text->str);
    const bool saved =
        out_dir_write(out, FOUND_FILE, found, error) && out_dir_write(out, "story.txt", story, error) &&
        run_report(page, out, &(ShownRun){replay->result, replay->messages, replay->command, checks}, error);
    g_string_assign(page->text, text); /* the terminal has the story, and needs no more of the run */
    page->medium = MEDIUM_HTML;
    page_heading(page, FOUND_FILE);
    page_code(page, found);
    return saved;
}

StudyReport hunt_report_begin(const Hunt *hunt, char *const *slos)
{
    const char *name = document_value(hunt->baseline->group, in_scenario(), "name").text;
    const StudyReport report = {page_new("hunt", name), cJSON_CreateObject()};
    cJSON_AddNumberToObject(report.json, "format", STUDY_FORMAT);
    cJSON_AddStringToObject(report.json, "name", name);
    json_set(report.json, "slo", json_words(slos));
    return report;
}

bool hunt_report(StudyReport *report, OutDir *out, const Hunt *hunt, const Replay *replay, GError **error)
{
    cJSON_AddNumberToObject(report->json, "seed", (double)hunt->baseline->seed);
    cJSON_AddNumberToObject(report->json, "schedules", (double)hunt->coverage.schedules);
    cJSON *guarantees = cJSON_AddArrayToObject(report->json, "guarantees");
    for (Guarantee guarantee = 0; guarantee < GUARANTEE_COUNT; guarantee++)
        if (demands_include(&hunt->options.demands, guarantee))
            cJSON_AddItemToArray(guarantees, cJSON_CreateString(GUARANTEE_NAMES[guarantee]));
    if (replay != NULL)
        tell_find(report, hunt, replay);
    else
        tell_clean(report, hunt);
    tell_notes(report, hunt);
    cJSON_AddItemToObject(report->json, "coverage", hunt_coverage_json(hunt));
    if (replay != NULL)
        return tell_replay(report->page, out, hunt, replay, error);
    hunt_tell_coverage(report->page, hunt);
    return true;
}
