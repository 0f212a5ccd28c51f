/* `rebalsim hunt`: searches for a schedule of faults that breaks a target, and shrinks it. */
#include "cli/command.h"
#include "cli/options.h"
#include "cli/out.h"
#include "cli/remake.h"
#include "cli/shown_runs.h"
#include "cli/study.h"
#include "engine/failure.h"
#include "report/hunt/report.h"
#include "study/flags/text.h"

#include <string.h>

enum { DEFAULT_HUNT_RUNS = 1000, DEFAULT_MOST_FAULTS = 5 };

#define LIMIT_FAULT_LENGTH DAY
#define LIMIT_TIME (366 * DAY)

typedef struct HuntFlags {
    StudyOptions study;
    char **faults;
    char **waived;
    char *most_faults;
    char *longest_fault;
    char *time;
} HuntFlags;

static void hunt_flags_clear(HuntFlags *flags)
{
    study_options_clear(&flags->study);
    g_strfreev(flags->faults);
    g_strfreev(flags->waived);
    g_free(flags->most_faults);
    g_free(flags->longest_fault);
    g_free(flags->time);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HuntFlags, hunt_flags_clear)

static const char *parse(const Command *command, char ***arguments, HuntFlags *flags, GError **error)
{
    g_autofree char *kinds = g_strjoinv(", ", (char **)INJECTION_NAMES);
    g_autofree char *guarantees = g_strjoinv(", ", (char **)GUARANTEE_NAMES);
    g_autofree char *faults_help = g_strconcat("Only these of: ", kinds, NULL);
    g_autofree char *waive_help = g_strconcat("Do not demand these of: ", guarantees, NULL);
    g_autofree char *runs_help =
        g_strdup_printf("Schedules to try (default %d, or until --time)", DEFAULT_HUNT_RUNS);
    g_autofree char *most_help = g_strdup_printf("Faults in one schedule (default %d)", DEFAULT_MOST_FAULTS);
    const GOptionEntry entries[] = {
        {"runs", 0, 0, G_OPTION_ARG_FILENAME, (void *)&flags->study.runs, runs_help, "N"},
        {"time", 0, 0, G_OPTION_ARG_FILENAME, (void *)&flags->time,
         "Search for this long at most, and shrink for as long again", "DURATION"},
        {"faults", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&flags->faults, faults_help, "KIND,..."},
        {"most-faults", 0, 0, G_OPTION_ARG_FILENAME, (void *)&flags->most_faults, most_help, "N"},
        {"longest-fault", 0, 0, G_OPTION_ARG_FILENAME, (void *)&flags->longest_fault,
         "How long one may last (default twice the longest timeout)", "DURATION"},
        {"waive", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&flags->waived, waive_help, "GUARANTEE,..."},
        G_OPTION_ENTRY_NULL};
    return cli_parse(command, arguments, entries, &flags->study.common, error)
               ? cli_one_operand(command, *arguments, error)
               : NULL;
}

static bool read_names(const char *flag, char *const *lists, const char *const *names, bool *chosen,
                       GError **error)
{
    for (; lists != NULL && *lists != NULL; lists++) {
        g_auto(GStrv) words = split_outside_json(*lists, ",");
        for (char **word = words; *word != NULL; word++) {
            int place = 0;
            while (names[place] != NULL && strcmp(names[place], *word) != 0)
                place++;
            if (names[place] == NULL) {
                g_autofree char *all = g_strjoinv(", ", (char **)names);
                return refuse(error, "%s: \"%.40s\" is not one of %s", flag, *word, all);
            }
            chosen[place] = true;
        }
    }
    return true;
}

/* A bare number would be milliseconds, which nobody means here. */
static bool read_length(const char *flag, const char *text, Micros limit, Micros *length, GError **error)
{
    double length_us = 0;
    if (text == NULL)
        return true;
    if (!units_parse_duration(text, &length_us) || !g_ascii_isalpha(text[strlen(text) - 1]) ||
        length_us < (double)MILLISECOND || length_us > (double)limit)
        return refuse(error, "%s %s: give a duration with a unit, such as 30s, from 1ms to the limit of %s",
                      flag, text, units_exact(limit).text);
    *length = micros_round(length_us);
    return true;
}

static bool read_options(const HuntFlags *flags, const GArray *slos, HuntOptions *options, GError **error)
{
    gint64 most = DEFAULT_MOST_FAULTS;
    if (!cli_read_count("--most-faults", flags->most_faults, LIMIT_FAULTS, &most, error))
        return false;
    *options = (HuntOptions){.limits.most = (int)most, .demands.slos = slos, .time = NEVER};
    for (Injection kind = 0; kind < INJECTION_COUNT; kind++)
        options->limits.kinds[kind] = flags->faults == NULL;
    options->runs = study_read_runs(&flags->study, flags->time != NULL ? LIMIT_HUNT_RUNS : DEFAULT_HUNT_RUNS,
                                    LIMIT_HUNT_RUNS, error);
    if (options->runs == 0 ||
        !read_names("--faults", flags->faults, INJECTION_NAMES, options->limits.kinds, error) ||
        !read_names("--waive", flags->waived, GUARANTEE_NAMES, options->demands.waived, error) ||
        !read_length("--longest-fault", flags->longest_fault, LIMIT_FAULT_LENGTH, &options->limits.longest,
                     error) ||
        !read_length("--time", flags->time, LIMIT_TIME, &options->time, error))
        return false;
    for (Guarantee guarantee = 0; guarantee < GUARANTEE_COUNT; guarantee++)
        if (demands_include(&options->demands, guarantee))
            return true;
    return refuse(error, "--waive leaves no guarantee to break");
}

static GString *remake_command(const Command *command, const char *operand, const HuntFlags *flags,
                               const Hunt *hunt)
{
    const int64_t runs = flags->time != NULL ? MAX(hunt->coverage.schedules, 1) : hunt->options.runs;
    GString *text = study_command(command, operand, &flags->study, "--faults", flags->faults, runs);
    remake_append(text, "--most-faults", flags->most_faults);
    remake_append(text, "--longest-fault", flags->longest_fault);
    remake_append_each(text, "--waive", flags->waived);
    remake_append_each(text, "--slo", flags->study.common.slos);
    return text;
}

static bool deliver_hunt(const Hunt *hunt, const Document *document, const CommonOptions *options,
                         OutDir *out, GString *remake, GError **error)
{
    g_autoptr(Scenario) found = hunt->found != NULL ? scenario_read(hunt->found, error) : NULL;
    if (hunt->found != NULL && found == NULL)
        return false;
    const Targets targets = {
        .slos = hunt->options.demands.slos, .with_expect = true, .late_care = LATE_AS_EXACT};
    g_autoptr(WatchedRun) run =
        found != NULL ? cli_play_watched(found, found->seed, options->exact, targets, 1) : NULL;
    g_autoptr(GString) again =
        remake_begin(&(Command){.name = "run"}, FOUND_FILE, &(CommonOptions){.exact = options->exact});
    remake_append_each(again, "--slo", options->slos);
    g_auto(StudyReport) report = hunt_report_begin(hunt, options->slos);
    return hunt_report(&report, out, hunt,
                       found != NULL ? &(Replay){found, run->result, run->messages, again->str} : NULL,
                       error) &&
           study_save_json(&report, out, "hunt.json", error) &&
           study_deliver(&report, out, document, remake, REBALSIM_VERSION, options->json, error);
}

static ExitStatus command_hunt(const Command *command, char ***arguments, GError **error)
{
    g_auto(HuntFlags) flags = {0};
    const CommonOptions *common = &flags.study.common;
    const char *operand = parse(command, arguments, &flags, error);
    g_autoptr(GArray) slos = operand != NULL ? cli_read_slos(common, error) : NULL;
    HuntOptions options;
    if (slos == NULL || !read_options(&flags, slos, &options, error))
        return EXIT_BAD_INPUT;
    g_autoptr(Document) document = study_load(operand, &flags.study, error);
    g_autoptr(OutDir) out = NULL;
    if (document == NULL || !cli_open_out(common, &out, error))
        return EXIT_BAD_INPUT;
    RunSession session;
    run_session_begin(&session, common);
    g_autoptr(Hunt) hunt = hunt_run(document, &options, &session.runner, error);
    run_session_end(&session, document->origin);
    if (hunt == NULL)
        return EXIT_BAD_INPUT;
    g_autoptr(GString) remake = remake_command(command, operand, &flags, hunt);
    if (!deliver_hunt(hunt, document, common, out, remake, error))
        return EXIT_TROUBLE;
    return hunt->found != NULL ? EXIT_UNMET : EXIT_DONE;
}

const Command hunt_command = {
    .name = "hunt",
    .arguments = "SCENARIO",
    .summary = "Search for faults that break a guarantee, and shrink them to a scenario.",
    .example = "rebalsim hunt sound-group --set client=2.2.2 --set "
               "partition.assignment.strategy=StickyAssignor --out out",
    .saves = "hunt\\.json|found\\.json|" NAMES_OF_ONE_RUN,
    .run = command_hunt,
};
