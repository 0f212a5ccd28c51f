#include "report/study_report.h"

#include "scenario/json/json.h"

void view_show(View *view, Metric metric)
{
    for (int i = 0; i < view->metric_count; i++)
        if (view->metrics[i] == metric)
            return;
    view->metrics[view->metric_count++] = metric;
}

StudyReport study_report_begin(const char *command, const char *scenario_name, const View *view)
{
    const StudyReport report = {page_new(command, scenario_name), cJSON_CreateObject()};
    cJSON_AddNumberToObject(report.json, "format", STUDY_FORMAT);
    cJSON_AddStringToObject(report.json, "name", scenario_name);
    cJSON *slos = cJSON_AddArrayToObject(report.json, "slo");
    for (int i = 0; i < view->criteria.target_count; i++)
        cJSON_AddItemToArray(slos, cJSON_CreateString(view->slos[i]));
    cJSON_AddNumberToObject(report.json, "share", view->criteria.share);
    return report;
}

void study_report_clear(StudyReport *report)
{
    g_clear_pointer(&report->page, page_free);
    cJSON_Delete(report->json);
}

void study_report_verdict(StudyReport *report, bool good, const char *text)
{
    page_verdict(report->page, good, text);
    cJSON_AddStringToObject(report->json, "verdict", text);
}

void page_settings(Page *page, const cJSON *scenario, const char *remake, const char *version)
{
    g_autofree char *settings = json_format(scenario);
    page->medium = MEDIUM_HTML;
    page_heading(page, "To make this again");
    page_code(page, remake);
    page_say(
        page,
        "Played by rebalsim %s. These are a model's results: an interval covers the chance in traffic and "
        "faults, not the difference between the scenario and your system.",
        version);
    page_heading(page, "Settings");
    page_say(page, "The scenario, with every --set applied. Kafka settings that it leaves out have the "
                   "defaults of the client's or the broker's release.");
    page_code(page, settings);
}

const char *view_word(const View *view, bool passes)
{
    return !passes ? "fails" : view->criteria.target_count > 0 ? "passes" : "keeps up";
}

char *describe_passing(const View *view, const char *noun)
{
    GString *text = g_string_new("");
    g_string_printf(
        text,
        view->criteria.target_count > 0
            ? "A %s passes if it keeps up"
            : "A %s keeps up if it has no growing lag, backlog at the end, stalled commits or fatal error",
        noun);
    for (int i = 0; i < view->criteria.target_count; i++)
        g_string_append_printf(text, "%s%s", i == 0 ? " and meets " : ", ", view->slos[i]);
    g_string_append_printf(text, " in at least %.6g%% of runs.", 100 * view->criteria.share);
    return g_string_free(text, FALSE);
}

static void append_failure(GString *text, const char *what, int64_t count, int64_t runs)
{
    if (count > 0)
        g_string_append_printf(text, "%s%s in %.0f of %.0f runs", text->len > 0 ? "; " : "", what,
                               (double)count, (double)runs);
}

char *describe_failures(const View *view, const Summary *summary, const char *refusal)
{
    if (refusal != NULL)
        return g_strdup_printf("it is refused: %s", refusal);
    GString *text = g_string_new("");
    append_failure(text, "a fatal client error ends a process", summary->with_fatal_error, summary->runs);
    append_failure(text, "lag keeps growing", summary->by_status[STATUS_LAG_GROWS], summary->runs);
    append_failure(text, "a backlog is left at the end", summary->by_status[STATUS_BEHIND], summary->runs);
    append_failure(text, "commits stall", summary->by_status[STATUS_COMMITS_STALL], summary->runs);
    for (int i = 0; i < view->criteria.target_count; i++) {
        const Estimate *estimate = &summary->metrics[view->criteria.targets[i].metric];
        g_autofree char *what = g_strconcat(view->slos[i], " is missed", NULL);
        append_failure(text, what, summary->missed[i], summary->runs);
        if (summary->missed[i] > 0 && estimate->count == summary->runs)
            g_string_append_printf(text, " (mean %s)", figure(estimate->mean).text);
    }
    return g_string_free(text, FALSE);
}

char *describe_verdicts(const Summary *summary)
{
    GString *text = g_string_new("");
    for (VerdictCode code = 0; code < VERDICT_COUNT; code++) {
        if (summary->by_verdict[code] > 0 && text->len > 0)
            g_string_append_printf(text, ", %s in %.0f", verdict_word(code),
                                   (double)summary->by_verdict[code]);
        else
            append_failure(text, verdict_word(code), summary->by_verdict[code], summary->runs);
    }
    return g_string_free(text, FALSE);
}

Text verdicts_in_brief(const Summary *summary)
{
    const VerdictCode code = summary_gravest(summary);
    Text text = {"-"};
    if (code < VERDICT_COUNT && summary->by_verdict[code] == summary->runs)
        g_strlcpy(text.text, verdict_word(code), sizeof text.text);
    else if (code < VERDICT_COUNT)
        g_snprintf(text.text, sizeof text.text, "%s in %s of %s", verdict_word(code),
                   units_count((double)summary->by_verdict[code]).text,
                   units_count((double)summary->runs).text);
    return text;
}

const char *describe_gravest(const Summary *summary)
{
    return summary_gravest(summary) < VERDICT_COUNT ? verdict_word(summary_gravest(summary)) : "-";
}

const char *describe_briefly(const View *view, const Summary *summary)
{
    const int64_t *counts = summary->by_status;
    if (summary->passes || summary_is_refused(summary))
        return summary->passes ? view_word(view, true) : "refused";
    if (2 * summary->with_fatal_error >= summary->runs - summary->passed)
        return "fatal error";
    if (2 * summary_runs_behind(summary) < summary->runs - summary->passed)
        return "misses";
    if (summary_gravest(summary) < VERDICT_COUNT)
        return describe_gravest(summary);
    /* A sweep that 1.0.0 saved has statuses, but no verdicts. */
    return counts[STATUS_COMMITS_STALL] >= counts[STATUS_LAG_GROWS] ? "commits stall" : "lag grows";
}
