/* `rebalsim check`: reads the flags, checks a service or a folder of them, and prints or saves the report. */
#include "cli/command.h"
#include "cli/imports.h"
#include "cli/load.h"
#include "cli/options.h"
#include "cli/out.h"
#include "cli/progress.h"
#include "engine/failure.h"
#include "engine/text.h"
#include "report/check/folder.h"
#include "report/check/report.h"
#include "report/check/sarif.h"
#include "scenario/json/json.h"
#include "scenario/override/derive.h"
#include "study/check/finding_kinds.h"

#include <string.h>
#include <unistd.h>

/* What the flags ask for. */
typedef struct CheckRequest {
    const CommonOptions *common;
    CheckOptions check;
    Severity fail_on;
    bool is_sarif;
    const char *service;
    ProgressBar bar;
} CheckRequest;

/* A report in each of its formats. `sarif` is NULL unless it is asked for. */
typedef struct CheckReport {
    const char *name;
    bool passes;
    const char *text;
    const cJSON *json;
    const cJSON *sarif;
} CheckReport;

static bool read_severity(const char *text, Severity *severity, GError **error)
{
    for (*severity = SEVERITY_NOTE; *severity < SEVERITY_ERROR; ++*severity)
        if (g_strcmp0(text, severity_name(*severity)) == 0)
            return true;
    return text == NULL || strcmp(text, severity_name(SEVERITY_ERROR)) == 0 ||
           refuse(error, "--fail-on %.40s: give error, warning or note", text);
}

/* A mistyped id must not pass for one that was silenced. */
static char **read_ignored(char **flags, GError **error)
{
    g_autofree char *joined = flags != NULL ? g_strjoinv(",", flags) : g_strdup("");
    g_auto(GStrv) ids = g_strsplit(joined, ",", -1);
    for (char **id = ids; *id != NULL; id++)
        if (!finding_kind_require(g_strstrip(*id), error)) {
            g_prefix_error(error, "--ignore: ");
            return NULL;
        }
    return g_steal_pointer(&ids);
}

static bool read_format(const char *text, CommonOptions *options, bool *is_sarif, GError **error)
{
    if (text == NULL)
        return true;
    if (!g_strv_contains((const char *const[]){"text", "json", "sarif", NULL}, text))
        return refuse(error, "--format %.40s: give text, json or sarif", text);
    if (options->json && strcmp(text, "json") != 0)
        return refuse(error, "--json and --format %s ask for two formats; give one", text);
    options->json = strcmp(text, "json") == 0;
    *is_sarif = strcmp(text, "sarif") == 0;
    return true;
}

/* The page leaves the scenario out, as its settings may hold passwords. `sarif` may be NULL. */
static bool save_check(const CheckReport *report, const char *json, const char *sarif,
                       const CommonOptions *options, GError **error)
{
    g_autoptr(OutDir) out = NULL;
    g_autofree char *name = g_utf8_make_valid(report->name, -1);
    g_autofree char *shown = g_utf8_make_valid(report->text, -1);
    g_autoptr(Page) page = page_new("check", name);
    page_verdict(page, report->passes, report->passes ? "The check passes." : "The check fails.");
    page_code(page, shown);
    return cli_open_out(options, &out, error) && out_dir_write(out, "check.json", json, error) &&
           (sarif == NULL || out_dir_write(out, "check.sarif", sarif, error)) &&
           out_dir_write(out, "check.txt", report->text, error) && page_write(page, out, error) &&
           out_dir_publish(out, error);
}

static ExitStatus deliver_check(const CheckReport *report, const CommonOptions *options, GError **error)
{
    g_autofree char *json = json_format(report->json);
    g_autofree char *sarif = report->sarif != NULL ? json_format(report->sarif) : NULL;
    if (options->out != NULL && !save_check(report, json, sarif, options, error))
        return EXIT_TROUBLE;
    g_print("%s", sarif != NULL ? sarif : options->json ? json : report->text);
    return report->passes ? EXIT_DONE : EXIT_UNMET;
}

/* The report has a line of its own on what is assumed. */
static void warn_of_scenario(const ServiceCheck *check)
{
    if (check == NULL || check->service == NULL)
        return;
    g_autoptr(GPtrArray) warnings =
        scenario_warnings_of(check->service->scenario, ~(unsigned)WARNING_ASSUMED);
    cli_warn(check->given->origin, warnings);
}

/* A user who gives a client's setting with --set has said that there is a consumer. */
static bool sets_client_setting(const CommonOptions *options)
{
    for (char **assignment = options->overrides; assignment != NULL && *assignment != NULL; assignment++)
        if (text_matches("^([^=]*/)?[^=/]*\\.[^=/]*=", *assignment))
            return true;
    return false;
}

static ExitStatus check_operands(char *const *operands, CheckRequest *request, GError **error)
{
    const CommonOptions *options = request->common;
    g_autoptr(GString) text = cli_read_operand(operands[0], error);
    g_autoptr(Import) import = NULL;
    g_autoptr(Document) document =
        text != NULL ? cli_open_text(operands, text, options, &import, error) : NULL;
    if (document == NULL ||
        (import != NULL && !sets_client_setting(options) && !import_require_consumer(import, error)))
        return EXIT_BAD_INPUT;
    derive_unset(document, in_scenario(), "expect");
    if (!cli_apply_overrides(document, options, error) || !cli_check_out(options, error))
        return EXIT_BAD_INPUT;
    CheckOptions check_options = request->check;
    check_options.import = import;
    check_options.text = text->str;
    g_autoptr(ServiceCheck) check = check_run(document, &check_options, error);
    if (check == NULL)
        return EXIT_BAD_INPUT;
    warn_of_scenario(check);
    const bool passes = check_passes(check, request->fail_on);
    g_autofree char *report = check_report_text(check);
    g_autoptr(cJSON) json = check_report_json(check, passes);
    g_autoptr(cJSON) sarif = request->is_sarif ? check_report_sarif(check) : NULL;
    return deliver_check(&(CheckReport){document->origin, passes, report, json, sarif}, options, error);
}

static bool adjust_service(void *request, Document *document, GError **error)
{
    return cli_apply_overrides(document, ((CheckRequest *)request)->common, error);
}

/* A terminal gets a bar, and a CI job's log a line for each service. */
static void show_service_done(void *request, const FolderRow *row, guint done, guint total)
{
    if (isatty(STDERR_FILENO))
        progress_show(&((CheckRequest *)request)->bar, (double)done / total);
    else
        g_printerr("rebalsim: %u/%u %s\n", done, total, row->service->name);
}

static ExitStatus check_folder(const char *path, CheckRequest *request, GError **error)
{
    const CommonOptions *common = request->common;
    const FolderOptions options = {
        request->check, cli_import_options(common), request->service, request->fail_on, common->jobs,
        adjust_service, show_service_done,          request};
    if (!cli_check_out(common, error))
        return EXIT_BAD_INPUT;
    request->bar = progress_begin();
    g_autoptr(FolderCheck) folder = folder_check_run(path, &options, error);
    progress_end(&request->bar);
    if (folder == NULL)
        return EXIT_BAD_INPUT;
    for (guint i = 0; i < folder->rows->len; i++) {
        const FolderRow *row = folder->rows->pdata[i];
        warn_of_scenario(row->check);
        if (row->failure != NULL)
            g_printerr("rebalsim: %s is not checked: %s\n", row->service->name, row->failure);
    }
    if (folder->rows->len == 0)
        g_printerr("rebalsim: %s: found no settings of a Kafka consumer in this folder\n", path);
    g_autofree char *report = folder_report_text(folder);
    g_autoptr(cJSON) json = folder_report_json(folder);
    g_autoptr(cJSON) sarif = request->is_sarif ? folder_report_sarif(folder) : NULL;
    const ExitStatus status =
        deliver_check(&(CheckReport){path, folder->passes, report, json, sarif}, common, error);
    return folder->unchecked > 0 || folder->rows->len == 0 ? EXIT_BAD_INPUT : status;
}

/* A folder of a scenario's name, such as one made by --out, does not hide the built-in one. */
static bool is_folder_operand(const char *operand)
{
    return g_file_test(operand, G_FILE_TEST_IS_DIR) && cli_builtin_text(operand, NULL) == NULL;
}

static bool check_usage(const Command *command, char *const *operands, const CheckRequest *request,
                        GError **error)
{
    const ImportOptions *import = &request->common->import;
    if (request->check.effort < 1)
        return refuse(error, "--effort %.0f: give a whole number from 1", request->check.effort);
    if (operands[0] == NULL)
        return refuse(error, "check takes a scenario, a folder, or one or more files of settings, as in: %s",
                      command->example);
    for (char *const *operand = operands; operands[1] != NULL && *operand != NULL; operand++)
        if (is_folder_operand(*operand))
            return refuse(error, "%s: a folder is checked by itself, with no other folder or file", *operand);
    if (!is_folder_operand(operands[0]))
        return request->service == NULL || refuse(error, "--service chooses among the services of a folder");
    return (import->group == NULL && import->workload == NULL && import->interval == NULL &&
            import->gc == NULL) ||
           refuse(error, "--group, --workload, --interval and --gc are for the files of one service; in a "
                         "folder, choose with --service");
}

static ExitStatus command_check(const Command *command, char ***arguments, GError **error)
{
    g_auto(CommonOptions) options = {0};
    g_auto(GStrv) ignore_flags = NULL;
    g_autofree char *fail_on = NULL;
    g_autofree char *format = NULL;
    g_autofree char *service = NULL;
    int effort = 1;
    const GOptionEntry flags[] = {{"fail-on", 0, 0, G_OPTION_ARG_FILENAME, (void *)&fail_on,
                                   "Exit with 1 on a finding this grave (default: error)",
                                   "error|warning|note"},
                                  {"ignore", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&ignore_flags,
                                   "Leave out the findings with this id; may be repeated", "ID"},
                                  {"effort", 0, 0, G_OPTION_ARG_INT, &effort,
                                   "Allow this many times the usual work, which is about 10 s", "N"},
                                  {"format", 0, 0, G_OPTION_ARG_FILENAME, (void *)&format,
                                   "Print the report in this format (default: text)", "text|json|sarif"},
                                  {"service", 0, 0, G_OPTION_ARG_FILENAME, (void *)&service,
                                   "Of a folder, check only this service, and tell it in full", "NAME"},
                                  G_OPTION_ENTRY_NULL};
    CheckRequest request = {.common = &options};
    if (!cli_parse(command, arguments, flags, &options, error) ||
        !read_severity(fail_on, &request.fail_on, error) ||
        !read_format(format, &options, &request.is_sarif, error))
        return EXIT_BAD_INPUT;
    g_auto(GStrv) ignored = read_ignored(ignore_flags, error);
    g_autoptr(GArray) slos = ignored != NULL ? cli_read_slos(&options, error) : NULL;
    request.check =
        (CheckOptions){.slos = slos, .ignored = ignored, .exact = options.exact, .effort = effort};
    request.service = service;
    char *const *operands = *arguments + 1;
    if (slos == NULL || !check_usage(command, operands, &request, error))
        return EXIT_BAD_INPUT;
    return is_folder_operand(operands[0]) ? check_folder(operands[0], &request, error)
                                          : check_operands(operands, &request, error);
}

const Command check_command = {
    .name = "check",
    .arguments = "FILE...",
    .summary = "Find what will go wrong with your files, folder or scenario, and the fix.",
    .example = "rebalsim check application.yml deployment.yaml --set rate=800 --set processing=20ms",
    .saves = "check\\.json|check\\.txt|check\\.sarif",
    .run = command_check,
};
