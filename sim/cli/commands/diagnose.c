/* `rebalsim diagnose`: reads the logs of a real incident, and says what happened and why. */
#include "cli/command.h"
#include "cli/options.h"
#include "cli/out.h"
#include "cli/remake.h"
#include "engine/failure.h"
#include "report/diagnose/report.h"
#include "report/page/command_line.h"
#include "report/replay/report.h"

/* As many groups are replayed as the text tells in full. */
enum { MOST_REPLAYS = 3 };

typedef struct DiagnoseFlags {
    char *group;
    char *from;
    char *to;
    char *out;
    gboolean json;
} DiagnoseFlags;

static void diagnose_flags_clear(DiagnoseFlags *flags)
{
    g_free(flags->group);
    g_free(flags->from);
    g_free(flags->to);
    g_free(flags->out);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DiagnoseFlags, diagnose_flags_clear)

static bool parse_diagnose_flags(const Command *command, char ***arguments, DiagnoseFlags *flags,
                                 GError **error)
{
    const GOptionEntry entries[] = {
        {"group", 0, 0, G_OPTION_ARG_FILENAME, (void *)&flags->group, "Tell only this consumer group",
         "NAME"},
        {"from", 0, 0, G_OPTION_ARG_FILENAME, (void *)&flags->from,
         "Begin at this time, such as 14:05 or 2026-03-01T14:05Z", "TIME"},
        {"to", 0, 0, G_OPTION_ARG_FILENAME, (void *)&flags->to, "End at this time", "TIME"},
        {"out", 0, 0, G_OPTION_ARG_FILENAME, (void *)&flags->out,
         "Replay the incident, try cures, and save both in this folder", "DIR"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &flags->json, "Print one JSON document", NULL},
        G_OPTION_ENTRY_NULL};
    if (!cli_parse(command, arguments, entries, NULL, error))
        return false;
    if (flags->out != NULL && flags->out[0] == '\0')
        return refuse(error, "--out needs a folder");
    return (*arguments)[1] != NULL ||
           refuse(error, "diagnose takes logs, folders of them, or - for standard input, as in: %s",
                  command->example);
}

static void tell_remake(Page *page, const DiagnoseOptions *options)
{
    g_autoptr(GString) remake = g_string_new("rebalsim diagnose");
    for (char *const *log = options->logs; *log != NULL; log++)
        command_append_word(remake, *log);
    remake_append(remake, "--group", options->group);
    remake_append(remake, "--from", options->from);
    remake_append(remake, "--to", options->to);
    remake_append(remake, "--out", "remade");
    page->medium = MEDIUM_HTML;
    page_heading(page, "To make this again");
    page_code(page, remake->str);
    page_say(page, "Made by rebalsim %s.", REBALSIM_VERSION);
}

/* The replays are added to `json` and to `text`. A group in which nothing went wrong is replayed only if it
 * is the first. */
static bool save_replays(const Diagnosis *diagnosis, const DiagnoseOptions *options, OutDir *out, cJSON *json,
                         GString *text, GError **error)
{
    g_autoptr(Page) page = replay_page_new(diagnosis, text->str);
    const Runner runner = {.jobs = 1};
    for (int i = 0; i < (int)MIN(diagnosis->incidents->len, MOST_REPLAYS); i++) {
        const GroupIncident *incident = diagnosis->incidents->pdata[i];
        if (i > 0 && incident->cause == CAUSED_BY_ROUTINE)
            break;
        g_autoptr(IncidentReplay) replay = replay_incident(incident, &runner);
        g_autoptr(CureTrials) trials = cures_try(replay, &runner);
        const ReplayReport report = {replay, trials, i, page, out};
        if (!replay_report(&report, cJSON_GetArrayItem(json_get(json, "groups"), i), error))
            return false;
    }
    tell_remake(page, options);
    g_string_append(text, page->text->str);
    g_autofree char *saved = json_format(json);
    return out_dir_write(out, "diagnose.json", saved, error) && page_write(page, out, error) &&
           out_dir_publish(out, error);
}

static ExitStatus command_diagnose(const Command *command, char ***arguments, GError **error)
{
    g_auto(DiagnoseFlags) flags = {0};
    if (!parse_diagnose_flags(command, arguments, &flags, error))
        return EXIT_BAD_INPUT;
    const CommonOptions common = {command, .out = flags.out};
    const DiagnoseOptions options = {*arguments + 1, flags.group, flags.from, .to = flags.to};
    g_autoptr(Diagnosis) diagnosis = cli_check_out(&common, error) ? diagnose(&options, error) : NULL;
    g_autoptr(OutDir) out = NULL;
    if (diagnosis == NULL || !cli_open_out(&common, &out, error))
        return EXIT_BAD_INPUT;
    g_autoptr(cJSON) json = flags.json || out != NULL ? diagnosis_json(diagnosis) : NULL;
    g_autofree char *story = diagnosis_text(diagnosis, &options);
    g_autoptr(GString) text = g_string_new(story);
    if (out != NULL && !save_replays(diagnosis, &options, out, json, text, error))
        return EXIT_TROUBLE;
    g_autofree char *printed = flags.json ? json_format(json) : NULL;
    g_print("%s", flags.json ? printed : text->str);
    if (out != NULL)
        g_printerr("Saved in %s; open report.html there.\n", out->path);
    return EXIT_DONE;
}

const Command diagnose_command = {
    .name = "diagnose",
    .arguments = "LOG...",
    .summary = "Read a group's logs, and say what happened and why.",
    .example = "rebalsim diagnose pod-logs/ server.log.gz --group billing --from 14:00 --out replay",
    .saves = "diagnose\\.json|(scenario|slow-batches)(-[23])?\\.json|replay(-[23])?" PICTURE_ENDINGS,
    .run = command_diagnose,
};
