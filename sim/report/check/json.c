/* What `check` found, as JSON. */
#include "report/check/report.h"
#include "report/study_report.h"
#include "scenario/assumed.h"
#include "study/check/fixes/wording.h"

#include <math.h>

void json_add_text(cJSON *object, const char *key, const char *text)
{
    g_autofree char *valid = text != NULL ? g_utf8_make_valid(text, -1) : NULL;
    cJSON_AddItemToObject(object, key, valid != NULL ? cJSON_CreateString(valid) : cJSON_CreateNull());
}

/* cJSON prints NaN as null. */
static void add_number(cJSON *object, const char *key, double number)
{
    cJSON_AddNumberToObject(object, key, round(number * 1e6) / 1e6);
}

cJSON *finding_json(const ServiceCheck *check, const Finding *finding)
{
    cJSON *json = cJSON_CreateObject();
    g_autoptr(GString) fix = g_string_new("");
    g_autoptr(GPtrArray) assignments = finding_assignments(check, finding);
    for (guint i = 0; i < finding->fix->len; i++)
        g_string_append_printf(fix, "%s%s", i > 0 ? "\n" : "", (char *)finding->fix->pdata[i]);
    json_add_text(json, "id", finding->id);
    json_add_text(json, "severity", severity_name(finding->severity));
    json_add_text(json, "setting", finding->setting);
    json_add_text(json, "file", finding->file);
    add_number(json, "line", finding->line > 0 ? finding->line : (double)NAN);
    json_add_text(json, "evidence", finding->evidence);
    json_set(json, "assumed", json_texts(finding->assumed));
    json_add_text(json, "fix", fix->str);
    json_set(json, "set", json_texts(assignments));
    json_add_text(json, "tried", finding->trial);
    json_set(json, "rejected", json_texts(finding->rejected));
    return json;
}

static void add_verdict(cJSON *json, const DrillRun *run)
{
    json_add_text(json, "verdict_code",
                  drill_was_run(run) ? verdict_code_name(run->result->verdict.code) : NULL);
}

static cJSON *drill_run_json(const DrillRun *run)
{
    cJSON *json = cJSON_CreateObject();
    json_add_text(json, "name", drill_run_name(run));
    add_verdict(json, run);
    add_number(json, "recovery_s", run->kind == AS_WRITTEN ? (double)NAN : run->recovery_s);
    cJSON *metrics = cJSON_AddObjectToObject(json, "metrics");
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        add_number(metrics, metric_name(metric),
                   drill_was_run(run) ? run->result->metrics[metric] : (double)NAN);
    json_add_outcomes(json, &run->outcomes);
    return json;
}

static void add_margin(cJSON *margins, const char *key, Margin margin)
{
    add_number(margins, key, margin.value);
    if (margin.is_floor)
        cJSON_AddItemToArray(json_get(margins, "at_least"), cJSON_CreateString(key));
}

cJSON *check_report_json(const ServiceCheck *check, bool passes)
{
    cJSON *json = cJSON_CreateObject();
    g_autoptr(GPtrArray) assumed = document_assumed_assignments(check->given);
    cJSON_AddNumberToObject(json, "format", STUDY_FORMAT);
    cJSON_AddBoolToObject(json, "passes", passes);
    add_verdict(json, check_drill(check, AS_WRITTEN));
    cJSON *findings = cJSON_AddArrayToObject(json, "findings");
    for (guint i = 0; i < check->findings->len; i++)
        cJSON_AddItemToArray(findings, finding_json(check, check->findings->pdata[i]));
    cJSON_AddNumberToObject(json, "ignored", check->ignored);
    cJSON *drills = cJSON_AddArrayToObject(json, "drills");
    for (guint i = 0; i < check->runs->len; i++)
        cJSON_AddItemToArray(drills, drill_run_json(check->runs->pdata[i]));
    cJSON *margins = cJSON_AddObjectToObject(json, "margins");
    cJSON_AddArrayToObject(margins, "at_least");
    add_margin(margins, "slowest_record_s", check->record);
    add_margin(margins, "slowest_batched_record_s", check->batched_record);
    add_margin(margins, "longest_pause_s", check->pause);
    add_number(margins, "slowdown", isfinite(check->slowdown) ? check->slowdown : (double)NAN);
    if (isinf(check->slowdown))
        cJSON_AddItemToArray(json_get(margins, "at_least"), cJSON_CreateString("slowdown"));
    add_number(margins, "highest_rate", check->capacity.highest_rate);
    add_number(margins, "busiest_load",
               check_drill(check, DRILL_REST) != NULL ? check->capacity.load : (double)NAN);
    json_set(json, "assumed", json_texts(assumed));
    g_autofree char *retries = check_report_retries(check);
    json_add_text(json, "retries", retries);
    return json;
}
