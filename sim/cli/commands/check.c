/* `rebalsim check`: reads the flags and the files, checks the service, and prints or saves the report. */
#include "cli/command.h"
#include "cli/imports.h"
#include "cli/load.h"
#include "cli/options.h"
#include "cli/out.h"
#include "engine/failure.h"
#include "report/check/report.h"
#include "report/run/summary.h"
#include "scenario/override/derive.h"
#include "study/check/finding_kinds.h"

#include <string.h>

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
    for (char **id = ids; *id != NULL; id++) {
        Nearest nearest = {.typed = g_strstrip(*id)};
        if (finding_kind(*id) != NULL)
            continue;
        for (const FindingKind *kind = FINDING_KINDS; kind->id != NULL; kind++)
            nearest_offer(&nearest, kind->id);
        refuse_unknown(error, "id", &nearest);
        g_prefix_error(error, "--ignore: ");
        return NULL;
    }
    return g_steal_pointer(&ids);
}

/* The page leaves the scenario out, as its settings may hold passwords. */
static bool save_check(const ServiceCheck *check, bool passes, const char *text, const char *json,
                       const CommonOptions *options, GError **error)
{
    g_autoptr(OutDir) out = NULL;
    g_autofree char *name = g_utf8_make_valid(check->given->origin, -1);
    g_autofree char *shown = g_utf8_make_valid(text, -1);
    g_autoptr(Page) page = page_new("check", name);
    page_verdict(page, passes, passes ? "The check passes." : "The check fails.");
    page_code(page, shown);
    return cli_open_out(options, &out, error) && out_dir_write(out, "check.json", json, error) &&
           out_dir_write(out, "check.txt", text, error) && page_write(page, out, error) &&
           out_dir_publish(out, error);
}

static ExitStatus deliver_check(const ServiceCheck *check, Severity fail_on, const CommonOptions *options,
                                GError **error)
{
    const bool passes = check_passes(check, fail_on);
    g_autoptr(cJSON) json = check_report_json(check, passes);
    g_autofree char *json_text = json_format(json);
    g_autofree char *text = check_report_text(check);
    if (options->out != NULL && !save_check(check, passes, text, json_text, options, error))
        return EXIT_TROUBLE;
    g_print("%s", options->json ? json_text : text);
    return passes ? EXIT_DONE : EXIT_UNMET;
}

static ExitStatus check_operands(char *const *operands, const CommonOptions *options, char **ignored,
                                 Severity fail_on, int effort, GError **error)
{
    g_autoptr(GArray) slos = cli_read_slos(options, error);
    g_autoptr(GString) text = slos != NULL ? cli_read_operand(operands[0], error) : NULL;
    g_autoptr(Import) import = NULL;
    g_autoptr(Document) document =
        text != NULL ? cli_open_text(operands, text, options, &import, error) : NULL;
    if (document == NULL)
        return EXIT_BAD_INPUT;
    derive_unset(document, in_scenario(), "expect");
    if (!cli_apply_overrides(document, options, error) || !cli_check_out(options, error))
        return EXIT_BAD_INPUT;
    const CheckOptions check_options = {import, text->str, slos, ignored, options->exact, effort};
    g_autoptr(ServiceCheck) check = check_run(document, &check_options, error);
    if (check == NULL)
        return EXIT_BAD_INPUT;
    if (check->service != NULL) {
        /* The report has a line of its own on what is assumed. */
        g_autoptr(GPtrArray) warnings =
            scenario_warnings_of(check->service->scenario, ~(unsigned)WARNING_ASSUMED);
        cli_warn(document->origin, warnings);
    }
    return deliver_check(check, fail_on, options, error);
}

static ExitStatus command_check(const Command *command, char ***arguments, GError **error)
{
    g_auto(CommonOptions) options = {0};
    g_auto(GStrv) ignore_flags = NULL;
    g_autofree char *fail_on_flag = NULL;
    int effort = 1;
    const GOptionEntry flags[] = {{"fail-on", 0, 0, G_OPTION_ARG_FILENAME, (void *)&fail_on_flag,
                                   "Exit with 1 on a finding this grave (default: error)",
                                   "error|warning|note"},
                                  {"ignore", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&ignore_flags,
                                   "Leave out the findings with this id; may be repeated", "ID"},
                                  {"effort", 0, 0, G_OPTION_ARG_INT, &effort,
                                   "Allow this many times the usual work, which is about 10 s", "N"},
                                  G_OPTION_ENTRY_NULL};
    Severity fail_on = SEVERITY_ERROR;
    if (!cli_parse(command, arguments, flags, &options, error) ||
        !read_severity(fail_on_flag, &fail_on, error))
        return EXIT_BAD_INPUT;
    if (effort < 1) {
        refuse(error, "--effort %d: give a whole number from 1", effort);
        return EXIT_BAD_INPUT;
    }
    if ((*arguments)[1] == NULL) {
        refuse(error, "check takes a scenario, or one or more files of settings, as in: %s",
               command->example);
        return EXIT_BAD_INPUT;
    }
    g_auto(GStrv) ignored = read_ignored(ignore_flags, error);
    return ignored != NULL ? check_operands(*arguments + 1, &options, ignored, fail_on, effort, error)
                           : EXIT_BAD_INPUT;
}

const Command check_command = {
    .name = "check",
    .arguments = "FILE...",
    .summary = "Find what will go wrong with your settings or a scenario, and the fix.",
    .example = "rebalsim check application.yml deployment.yaml --set rate=800 --set processing=20ms",
    .saves = "check\\.json|check\\.txt",
    .run = command_check,
};
