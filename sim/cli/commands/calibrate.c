/* `rebalsim calibrate`: fits keys of a scenario to a measured lag, and prints the fitted scenario. */
#include "cli/command.h"
#include "cli/load.h"
#include "cli/out.h"
#include "cli/remake.h"
#include "cli/study.h"
#include "engine/failure.h"
#include "engine/text_file.h"
#include "report/calibrate/report.h"
#include "scenario/fields/fields.h"
#include "scenario/json/json.h"
#include "scenario/rates/points.h"
#include "scenario/scenario_limits.h"

enum { DEFAULT_FIT_RUNS = 6, FEWEST_FIT_RUNS = 4, LIMIT_FIT_RUNS = 1000 };

/* The command's own flags, as they were typed. */
typedef struct CalibrateFlags {
    char *files[GAUGE_COUNT];
    char *columns[GAUGE_COUNT];
    char *unit;
    char *times;
    char *decimal;
    char *runs;
    char **keys;
} CalibrateFlags;

static void calibrate_flags_clear(CalibrateFlags *flags)
{
    for (Gauge gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        g_free(flags->files[gauge]);
        g_free(flags->columns[gauge]);
    }
    g_free(flags->unit);
    g_free(flags->times);
    g_free(flags->decimal);
    g_free(flags->runs);
    g_strfreev(flags->keys);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CalibrateFlags, calibrate_flags_clear)

static bool parse_calibrate_flags(const Command *command, char ***arguments, CalibrateFlags *flags,
                                  CommonOptions *options, GError **error)
{
    const GOptionEntry entries[] = {
        {"lag", 0, 0, G_OPTION_ARG_FILENAME, (void *)&flags->files[GAUGE_LAG],
         "The group's total lag, as a CSV or a Prometheus range query's JSON", "FILE"},
        {"consumed", 0, 0, G_OPTION_ARG_FILENAME, (void *)&flags->files[GAUGE_CONSUMED],
         "Also match this rate of consumed records", "FILE"},
        {"fit", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&flags->keys,
         "A key to fit (default processing); may be repeated", "KEY[=FROM:TO]"},
        {"lag-column", 0, 0, G_OPTION_ARG_STRING, (void *)&flags->columns[GAUGE_LAG],
         "The series of --lag to read; * adds several up", "NAME"},
        {"consumed-column", 0, 0, G_OPTION_ARG_STRING, (void *)&flags->columns[GAUGE_CONSUMED],
         "The same for --consumed", "NAME"},
        {"unit", 0, 0, G_OPTION_ARG_STRING, (void *)&flags->unit,
         "The unit of --consumed, such as 'per minute' or counter", "UNIT"},
        {"times", 0, 0, G_OPTION_ARG_STRING, (void *)&flags->times,
         "How to read the files' times, such as day-first or seconds", "FORM"},
        {"decimal", 0, 0, G_OPTION_ARG_STRING, (void *)&flags->decimal,
         "The files' decimal mark: point or comma", "MARK"},
        {"runs", 0, 0, G_OPTION_ARG_FILENAME, (void *)&flags->runs,
         "Runs of each value, with the same seeds (default 6)", "N"},
        G_OPTION_ENTRY_NULL};
    if (!cli_parse(command, arguments, entries, options, error))
        return false;
    if (options->slos != NULL)
        return refuse(error,
                      "calibrate takes no --slo; give it to the command that reads the fitted scenario");
    if ((*arguments)[1] == NULL || flags->files[GAUGE_LAG] == NULL)
        return refuse(error, "calibrate takes a scenario and --lag, as in: %s", command->example);
    /* In `--fit processing rate`, the second key arrives as an operand. */
    g_autoptr(GStrvBuilder) keys = g_strv_builder_new();
    if (flags->keys == NULL && cli_one_operand(command, *arguments, error) == NULL)
        return false;
    g_strv_builder_addv(keys, flags->keys != NULL ? (const char **)flags->keys
                                                  : (const char *[]){"processing", NULL});
    g_strv_builder_addv(keys, (const char **)*arguments + 2);
    g_auto(GStrv) listed = g_strv_builder_end(keys);
    g_autofree char *joined = g_strjoinv(",", listed);
    g_strfreev(flags->keys);
    flags->keys = g_strsplit(joined, ",", -1);
    return flags->keys[0] != NULL || refuse(error, "--fit needs a key, such as processing");
}

static bool read_word(const char *flag, const char *text, const char *const *words, int *choice,
                      GError **error)
{
    for (*choice = 0; text != NULL && words[*choice] != NULL; ++*choice)
        if (g_str_equal(words[*choice], text))
            return true;
    *choice = -1;
    g_autofree char *list = g_strjoinv(", ", (char **)words);
    return text == NULL || refuse(error, "%s %.40s: give one of %s", flag, text, list);
}

static bool read_series_file(const CalibrateFlags *flags, Gauge gauge, RateOptions options, Micros warmup,
                             Measured *measured, GError **error)
{
    const char *path = flags->files[gauge];
    if (path == NULL)
        return true;
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *text = text_read_file(path, LIMIT_CSV_BYTES, error);
    options.file_name = name;
    options.column = flags->columns[gauge];
    if (text != NULL && (gauge == GAUGE_LAG ? measured_read_lag(measured, text, options, warmup, error)
                                            : measured_read_consumed(measured, text, options, error))) {
        g_printerr("rebalsim: %s is read as %s\n", path, measured->read_as[gauge]);
        return true;
    }
    g_prefix_error(error, "%s: ", path);
    if (text != NULL)
        failure_append(error, "\n  The flags --%s-column, --times, --decimal%s say how to read this file.",
                       gauge == GAUGE_LAG ? "lag" : "consumed", gauge == GAUGE_LAG ? "" : " and --unit");
    return false;
}

static bool read_measured(const CalibrateFlags *flags, const Scenario *scenario, Measured *measured,
                          GError **error)
{
    int times = -1;
    int decimal = -1;
    RateUnit unit;
    if (!read_word("--times", flags->times, RATE_FILE_TIMES, &times, error) ||
        !read_word("--decimal", flags->decimal, RATE_FILE_DECIMALS, &decimal, error))
        return false;
    if (flags->unit != NULL && !rate_unit_parse(flags->unit, &unit))
        return refuse(error,
                      "--unit %.40s: give one such as 'per second', 'per minute', 'per row' or counter",
                      flags->unit);
    RateOptions options = rate_options_of_choices(times, decimal);
    if (!read_series_file(flags, GAUGE_LAG, options, scenario->warmup, measured, error))
        return false;
    options.unit = flags->unit != NULL ? &unit : NULL;
    return read_series_file(flags, GAUGE_CONSUMED, options, scenario->warmup, measured, error);
}

static bool read_unknowns(const CalibrateFlags *flags, Fitting *fitting, GError **error)
{
    gint64 runs = DEFAULT_FIT_RUNS;
    if (!cli_read_count("--runs", flags->runs, LIMIT_FIT_RUNS, &runs, error))
        return false;
    if (runs < FEWEST_FIT_RUNS)
        return refuse(error, "--runs %s: it takes at least %d runs to tell chance from a misfit", flags->runs,
                      FEWEST_FIT_RUNS);
    fitting->runs = (int)runs;
    for (char **key = flags->keys; *key != NULL; key++) {
        if (fitting->unknown_count == MOST_UNKNOWNS)
            return refuse(error, "there are more than the limit of %d keys to fit", MOST_UNKNOWNS);
        Unknown *unknown = &fitting->unknowns[fitting->unknown_count++];
        if (!unknown_parse(*key, fitting->document, fitting->scenario, unknown, error)) {
            g_prefix_error(error, "--fit %.200s: ", *key);
            return false;
        }
        for (const Unknown *other = fitting->unknowns; other < unknown; other++)
            if (g_str_equal(other->key, unknown->key))
                return refuse(error, "--fit %s: it is given twice", unknown->key);
    }
    return true;
}

static GString *calibrate_remake(const char *operand, const CalibrateFlags *flags,
                                 const CommonOptions *options)
{
    GString *remake = remake_begin(options->command, operand, options);
    remake_append(remake, "--lag", flags->files[GAUGE_LAG]);
    remake_append(remake, "--lag-column", flags->columns[GAUGE_LAG]);
    remake_append(remake, "--consumed", flags->files[GAUGE_CONSUMED]);
    remake_append(remake, "--consumed-column", flags->columns[GAUGE_CONSUMED]);
    remake_append(remake, "--unit", flags->unit);
    remake_append(remake, "--times", flags->times);
    remake_append(remake, "--decimal", flags->decimal);
    remake_append(remake, "--runs", flags->runs);
    remake_append_each(remake, "--fit", flags->keys);
    return remake;
}

/* Standard output is the scenario, so that the next command can read it. A scenario that does not fit is
 * withheld. */
static bool deliver_fit(const Fitting *fitting, const Calibration *calibration, OutDir *out, GString *remake,
                        bool as_json, GError **error)
{
    g_auto(StudyReport) report = study_report_begin("calibrate", fitting->scenario->name, &(View){0});
    g_autoptr(Document) fitted =
        calibration->agreement != AGREEMENT_NONE ? calibration_document(fitting, calibration) : NULL;
    g_autofree char *scenario = fitted != NULL ? json_format(fitted->json) : NULL;
    cJSON_DeleteItemFromObject(report.json, "slo");
    cJSON_DeleteItemFromObject(report.json, "share");
    if (!calibration_report(&report, out, fitting, calibration, error))
        return false;
    json_set(report.json, "fitted_scenario",
             fitted != NULL ? cJSON_Duplicate(fitted->json, true) : cJSON_CreateNull());
    if (out != NULL &&
        !((scenario == NULL || out_dir_write(out, SCENARIO_FILE, scenario, error)) &&
          study_save_json(&report, out, "calibrate.json", error) &&
          cli_write_report(report.page, out, fitting->document, remake, REBALSIM_VERSION, error) &&
          out_dir_publish(out, error)))
        return false;
    g_autofree char *json = as_json ? json_format(report.json) : NULL;
    g_print("%s", as_json ? json : scenario != NULL ? scenario : "");
    g_auto(GStrv) lines = g_strsplit(report.page->text->str, "\n", -1);
    for (char **line = lines; line[1] != NULL; line++)
        g_printerr("%s\n", *line);
    if (out != NULL)
        g_printerr("Saved in %s; open report.html there.\n", out->path);
    return true;
}

static ExitStatus command_calibrate(const Command *command, char ***arguments, GError **error)
{
    g_auto(CommonOptions) options = {0};
    g_auto(CalibrateFlags) flags = {0};
    if (!parse_calibrate_flags(command, arguments, &flags, &options, error))
        return EXIT_BAD_INPUT;
    g_autoptr(Document) document = cli_load((*arguments)[1], &options, error);
    g_autoptr(Scenario) scenario = document != NULL ? scenario_read(document, error) : NULL;
    g_auto(Measured) measured = measured_new();
    g_auto(Fitting) fitting = {.document = document, .scenario = scenario, .measured = &measured};
    g_autoptr(OutDir) out = NULL;
    if (scenario == NULL || !read_unknowns(&flags, &fitting, error) ||
        !read_measured(&flags, scenario, &measured, error) || !cli_open_out(&options, &out, error))
        return EXIT_BAD_INPUT;
    RunSession session;
    run_session_begin(&session, &options);
    /* The warnings of values that were only tried would mislead, so those of the result are given instead. */
    session.runner.warnings = NULL;
    fitting.runner = &session.runner;
    Calibration calibration;
    const bool is_played = calibrate(&fitting, &calibration, error);
    run_session_end(&session, document->origin);
    if (!is_played)
        return EXIT_BAD_INPUT;
    g_autoptr(Document) fitted = calibration_document(&fitting, &calibration);
    g_autoptr(Scenario) result = scenario_read(fitted, NULL);
    if (result != NULL && calibration.agreement != AGREEMENT_NONE)
        cli_warn(document->origin, result->warnings);
    g_autoptr(GString) remake = calibrate_remake((*arguments)[1], &flags, &options);
    if (!deliver_fit(&fitting, &calibration, out, remake, options.json, error))
        return EXIT_TROUBLE;
    return calibration.agreement != AGREEMENT_NONE ? EXIT_DONE : EXIT_UNMET;
}

const Command calibrate_command = {
    .name = "calibrate",
    .arguments = "SCENARIO",
    .summary = "Fit the processing time, or other keys, to a measured lag.",
    .example = "rebalsim calibrate burst.json --lag lag.csv --fit processing > fitted.json",
    .saves = "calibrate\\.json|scenario\\.json|fit\\.csv|fit" PICTURE_ENDINGS,
    .run = command_calibrate,
};
