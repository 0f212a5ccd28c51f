#include "report/calibrate/report.h"

#include "report/calibrate/plot.h"
#include "scenario/json/json.h"
#include "study/tables/csv.h"

#include <math.h>

static const char *const GAUGE_KEYS[] = {[GAUGE_LAG] = "lag", [GAUGE_CONSUMED] = "consumed"};
static const char *const GAUGE_NAMES[] = {[GAUGE_LAG] = "lag", [GAUGE_CONSUMED] = "consumed rate"};
static const char *const GAUGE_UNITS[] = {[GAUGE_LAG] = "records", [GAUGE_CONSUMED] = "records a second"};

/* Returns a new text such as "processing 37 ms, rate 120". */
static char *list_values(const Fitting *fitting, const Calibration *calibration)
{
    GString *text = g_string_new("");
    for (int i = 0; i < fitting->unknown_count; i++)
        g_string_append_printf(text, "%s%s %s", i > 0 ? ", " : "", fitting->unknowns[i].key,
                               unknown_format(&fitting->unknowns[i], calibration->fitted[i].value).text);
    return g_string_free(text, FALSE);
}

static char *describe_range(const Unknown *unknown, const Fitted *fitted)
{
    const Text low = unknown_format(unknown, fitted->low);
    if (isinf(fitted->high))
        return fitted->low > 0 ? g_strdup_printf("at least %s", low.text) : g_strdup("any that was tried");
    const Text high = unknown_format(unknown, fitted->high);
    return fitted->low > 0 ? g_strdup_printf("%s to %s", low.text, high.text)
                           : g_strdup_printf("at most %s", high.text);
}

static void tell_headline(StudyReport *report, const Fitting *fitting, const Calibration *calibration)
{
    g_autofree char *values = list_values(fitting, calibration);
    g_autoptr(GString) loose = g_string_new("");
    for (int i = 0; i < fitting->unknown_count; i++)
        if (!calibration->fitted[i].is_pinned)
            g_string_append_printf(loose, "%s%s", loose->len > 0 ? " or " : "", fitting->unknowns[i].key);
    g_autofree char *text =
        calibration->agreement == AGREEMENT_NONE
            ? g_strdup_printf("No value of %s explains the measured %s.", loose->str,
                              GAUGE_NAMES[calibration->worst_gauge])
        : loose->len > 0
            ? g_strdup_printf("The series cannot pin down %s.", loose->str)
            : g_strdup_printf("The series is %sexplained by %s.",
                              calibration->agreement == AGREEMENT_ROUGH ? "roughly " : "", values);
    study_report_verdict(report, calibration->agreement != AGREEMENT_NONE && loose->len == 0, text);
}

static void tell_why_loose(Page *page, const Fitting *fitting, const Fitted *fitted, const char *key)
{
    const char *reason = fitted->is_cut ? "Its range reaches an end that you gave, so widen that."
                         : fitting->unknown_count > 1 ? "Another key can make up for it, or the lag hardly "
                                                        "depends on it. Fit fewer keys, or add --consumed."
                         : g_str_equal(key_field(key), "processing")
                             ? "The lag never rose far enough to show how fast the group can work. Give a "
                               "stretch in which it works "
                               "off a backlog, as after a deploy or a peak."
                             : "The lag hardly depends on it in this stretch.";
    page_say(page, "%s %s, and is marked as assumed. %s", key,
             fitted->is_kept ? "keeps the scenario's value" : "gets one of many values that fit", reason);
}

static void tell_values(Page *page, const Fitting *fitting, const Calibration *calibration)
{
    g_autoptr(Table) table = table_new(4);
    table_cell(table, "key");
    table_cell(table, "was");
    table_cell(table, "fitted");
    table_cell(table, "values that fit as well");
    for (int i = 0; i < fitting->unknown_count; i++) {
        const Unknown *unknown = &fitting->unknowns[i];
        g_autofree char *range = describe_range(unknown, &calibration->fitted[i]);
        table_row(table);
        table_cell(table, "%s%s", unknown->key,
                   unknown->unscaled > 0 && unknown->kind != QUANTITY_FACTOR ? " (mean)" : "");
        table_cell(table, "%s", unknown_format(unknown, unknown->present).text);
        table_cell(table, "%s", unknown_format(unknown, calibration->fitted[i].value).text);
        table_cell(table, "%s", range);
    }
    page_table(page, table);
    for (int i = 0; i < fitting->unknown_count; i++)
        if (!calibration->fitted[i].is_pinned)
            tell_why_loose(page, fitting, &calibration->fitted[i], fitting->unknowns[i].key);
}

static void tell_what_is_missing(Page *page, const Fitting *fitting, const Calibration *calibration,
                                 const char *values)
{
    const Measured *measured = fitting->measured;
    const GaugeRuns *runs = &calibration->chosen->gauges[calibration->worst_gauge];
    guint worst = 0;
    for (guint i = 0; i < measured->points[calibration->worst_gauge]->len; i++)
        if (fabs(runs->mean[i] - measured_at(measured, calibration->worst_gauge, i)->value) >
            fabs(runs->mean[worst] - measured_at(measured, calibration->worst_gauge, worst)->value))
            worst = i;
    const Measurement *point = measured_at(measured, calibration->worst_gauge, worst);
    page_say(page, "With %s, it is furthest off %s after the first row: %s %s measured, and %s simulated.",
             values, units_readable(point->to).text, figure(point->value).text,
             GAUGE_UNITS[calibration->worst_gauge], figure(runs->mean[worst]).text);
    page_say(page, "The scenario may lack what happened then, such as a peak of traffic, a deploy or a "
                   "fault. Its time 0 "
                   "must be the first row. Add what is missing, or fit more keys.");
    int64_t backlog = 0;
    for (int i = 0; i < fitting->scenario->topic_count; i++)
        backlog += fitting->scenario->topics[i].traffic.backlog;
    if (backlog == 0 && measured->first_lag > 0.5 * measured_size(measured, GAUGE_LAG))
        page_say(page,
                 "The series starts with a lag of %s records, and the scenario has no backlog. Try --fit "
                 "backlog too.",
                 figure(measured->first_lag).text);
}

static void tell_match(Page *page, const Fitting *fitting, const Calibration *calibration)
{
    const Measured *measured = fitting->measured;
    for (Gauge gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        const GaugeRuns *runs = &calibration->chosen->gauges[gauge];
        if (measured->points[gauge]->len > 0)
            page_say(page,
                     "The simulated %s is typically %s %s from the measured one, whose typical size is %s. "
                     "Chance alone gives %s.",
                     GAUGE_NAMES[gauge], figure(runs->misfit).text, GAUGE_UNITS[gauge],
                     figure(measured_size(measured, gauge)).text, figure(runs->chance).text);
    }
    page_say(page,
             "Rows from %s to %s were compared. The fit takes the rest of the scenario as true, above all "
             "its traffic and its pods.",
             units_readable(measured->start).text, units_readable(measured->end).text);
    if (fitting->scenario->group_count > 1)
        page_say(page, "The scenario has %d groups, and the series was held against the sum of their lags.",
                 fitting->scenario->group_count);
}

static void add_json(cJSON *json, const Fitting *fitting, const Calibration *calibration)
{
    static const char *const agreements[] = {
        [AGREEMENT_CLOSE] = "close", [AGREEMENT_ROUGH] = "rough", [AGREEMENT_NONE] = "none"};
    static const char *const units[] = {
        [QUANTITY_NUMBER] = "", [QUANTITY_DURATION] = "ms", [QUANTITY_FACTOR] = "factor"};
    cJSON_AddStringToObject(json, "agreement", agreements[calibration->agreement]);
    cJSON *all = cJSON_AddObjectToObject(json, "fitted");
    for (int i = 0; i < fitting->unknown_count; i++) {
        const Fitted *fitted = &calibration->fitted[i];
        cJSON *one = cJSON_AddObjectToObject(all, fitting->unknowns[i].key);
        cJSON_AddNumberToObject(one, "value", fitted->value);
        cJSON_AddNumberToObject(one, "low", fitted->low);
        cJSON_AddNumberToObject(one, "high", fitted->high);
        cJSON_AddStringToObject(one, "unit", units[fitting->unknowns[i].kind]);
        cJSON_AddBoolToObject(one, "pinned", fitted->is_pinned);
    }
    cJSON *match = cJSON_AddObjectToObject(json, "match");
    for (Gauge gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        if (fitting->measured->points[gauge]->len == 0)
            continue;
        cJSON *one = cJSON_AddObjectToObject(match, GAUGE_KEYS[gauge]);
        cJSON_AddNumberToObject(one, "misfit", calibration->chosen->gauges[gauge].misfit);
        cJSON_AddNumberToObject(one, "chance", calibration->chosen->gauges[gauge].chance);
        cJSON_AddNumberToObject(one, "size", measured_size(fitting->measured, gauge));
    }
}

static bool write_table(OutDir *out, const Measured *measured, const FitCandidate *chosen, GError **error)
{
    g_autoptr(GString) csv =
        g_string_new("series,from_s,to_s,measured,simulated,simulated_min,simulated_max\n");
    for (Gauge gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        for (guint i = 0; i < measured->points[gauge]->len; i++) {
            const Measurement *point = measured_at(measured, gauge, i);
            const GaugeRuns *runs = &chosen->gauges[gauge];
            const double numbers[] = {micros_to_seconds(point->from),
                                      micros_to_seconds(point->to),
                                      point->value,
                                      runs->mean[i],
                                      runs->least[i],
                                      runs->most[i]};
            csv_text(csv, GAUGE_KEYS[gauge]);
            for (size_t n = 0; n < G_N_ELEMENTS(numbers); n++)
                csv_number(csv, numbers[n]);
            csv_end_row(csv);
        }
    }
    return out_dir_write(out, "fit.csv", csv->str, error);
}

bool calibration_report(StudyReport *report, OutDir *out, const Fitting *fitting,
                        const Calibration *calibration, GError **error)
{
    g_autofree char *values = list_values(fitting, calibration);
    g_autofree char *subtitle = g_strdup_printf(
        "%s %s.", calibration->agreement == AGREEMENT_NONE ? "The nearest, which does not fit:" : "With",
        values);
    tell_headline(report, fitting, calibration);
    if (calibration->agreement != AGREEMENT_NONE)
        tell_values(report->page, fitting, calibration);
    if (calibration->agreement != AGREEMENT_CLOSE)
        tell_what_is_missing(report->page, fitting, calibration, values);
    if (out != NULL &&
        !(calibration_plot_write(out, report->page, fitting->measured, calibration, subtitle, error) &&
          write_table(out, fitting->measured, calibration->chosen, error)))
        return false;
    tell_match(report->page, fitting, calibration);
    add_json(report->json, fitting, calibration);
    return true;
}
