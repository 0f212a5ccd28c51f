/* `rebalsim run`: plays one scenario, and tells its story. */
#include "cli/command.h"
#include "cli/load.h"
#include "cli/options.h"
#include "cli/out.h"
#include "cli/print.h"
#include "cli/progress.h"
#include "cli/remake.h"
#include "cli/window.h"
#include "engine/text_list.h"
#include "observe/saved/trace_file.h"
#include "report/page/command_line.h"
#include "report/page/prose.h"
#include "report/run/races.h"
#include "report/run/report.h"
#include "report/run/summary.h"
#include "report/run/trace_text.h"
#include "report/sequence/report.h"
#include "report/story/story.h"
#include "run/races.h"
#include "run/scenario_lineup.h"
#include "run/targets.h"
#include "scenario/json/json.h"
#include "study/caveats/batch_fill.h"
#include "study/caveats/missed_faults.h"
#include "study/outcome.h"

#define TRACE_FILE "trace.jsonl"

enum { MOST_CAVEATS = 12 };

/* Those who look on while the run goes. Each pointer but the lineup may be NULL. */
typedef struct Audience {
    const Lineup *lineup;
    const TraceWriter *trace;
    FILE *verbose;
    RunView view;
    FaultWatch *faults;
    Sequence *sequence;
    ProgressBar bar;
} Audience;

static void show_event(void *context, const TraceEvent *event)
{
    const Audience *audience = context;
    if (audience->sequence != NULL)
        sequence_event(audience->sequence, event);
    if (trace_is_message(event) && audience->verbose == NULL)
        return;
    if (audience->faults != NULL)
        fault_watch_event(audience->faults, event);
    if (audience->trace != NULL)
        trace_file_add(audience->trace, event);
    if (audience->verbose != NULL && !ferror(audience->verbose) && event->at >= audience->view.from &&
        event->at <= audience->view.to) {
        g_autofree char *line = trace_as_text(audience->lineup, event);
        cli_print_to(audience->verbose, line);
        fputc('\n', audience->verbose);
    }
}

static void forget_faults(void *context)
{
    const Audience *audience = context;
    fault_watch_forget(audience->faults);
}

static void show_progress(void *context, double share)
{
    Audience *audience = context;
    if (audience->verbose == NULL)
        progress_show(&audience->bar, share);
}

static RunResult *play(const Scenario *scenario, const Lineup *lineup, const CommonOptions *options,
                       const GArray *slos, FaultWatch *faults, Sequence *sequence, RaceLog *races,
                       RunView view, bool verbose, OutDir *out, GError **error)
{
    TraceWriter trace = {.lineup = lineup, .with_commits = verbose};
    Audience audience = {
        .lineup = lineup, .view = view, .faults = faults, .sequence = sequence, .bar = progress_begin()};
    const bool is_shown = verbose || out != NULL;
    if (verbose)
        audience.verbose = options->json ? stderr : stdout;
    if (out != NULL) {
        if ((trace.file = out_dir_create(out, TRACE_FILE, error)) == NULL)
            return NULL;
        trace_file_begin(&trace);
        audience.trace = &trace;
    }
    g_autoptr(RunResult) result =
        run_for_targets(scenario,
                        &(RunOptions){.seed = scenario->seed,
                                      .exact = options->exact,
                                      .with_timeline = out != NULL || view.is_narrowed,
                                      .view = view,
                                      .trace = is_shown || faults != NULL ? show_event : NULL,
                                      .trace_messages = is_shown,
                                      .progress = show_progress,
                                      .context = &audience,
                                      .race_log = races},
                        (Targets){.slos = slos,
                                  .with_expect = true,
                                  .late_care = LATE_AS_EXACT,
                                  .begin_again = faults != NULL && !is_shown ? forget_faults : NULL});
    progress_end(&audience.bar);
    if (verbose)
        fputc('\n', audience.verbose);
    if (out == NULL)
        return g_steal_pointer(&result);
    trace_file_end(&trace, result);
    return out_dir_close(out, TRACE_FILE, trace.file, error) ? g_steal_pointer(&result) : NULL;
}

static bool begin_saving(const Document *document, const Scenario *scenario, const CommonOptions *options,
                         OutDir **out, GError **error)
{
    g_autoptr(cJSON) resolved = document_resolve(document, scenario);
    g_autofree char *text = json_format(resolved);
    return cli_open_out_for_run(options, text, out, error) && out_dir_write(*out, SCENARIO_FILE, text, error);
}

static bool save_run(OutDir *out, const Document *document, const Scenario *scenario, const RunResult *result,
                     const GArray *checks, const char *summary, const char *story, const GPtrArray *races,
                     const GPtrArray *caveats, const Sequence *sequence, bool is_narrowed, GString *remake,
                     GError **error)
{
    g_autoptr(Page) page = page_new("run", scenario->name);
    g_autofree char *command =
        command_for_run((RunLine){.file = SCENARIO_FILE, .seed = result->seed, .exact = result->exact});
    for (guint i = 0; i < races->len; i++)
        page_say(page, "Race: %s", (const char *)races->pdata[i]);
    for (guint i = 0; i < caveats->len; i++)
        page_say(page, "Caveat: %s", (const char *)caveats->pdata[i]);
    return out_dir_write(out, "summary.json", summary, error) &&
           out_dir_write(out, "story.txt", story, error) &&
           run_report(page, out, &(ShownRun){result, sequence, command, checks}, error) &&
           sequence_report(page, out, sequence, is_narrowed, error) &&
           cli_write_report(page, out, document, remake, REBALSIM_VERSION, error) &&
           out_dir_publish(out, error);
}

static char *describe_unfilled(const Scenario *scenario, const RunResult *result, const GArray *slos)
{
    const double fullest_batch = outcome_of_run(scenario, result).fullest_batch;
    return batch_fill_matters_to_targets(&g_array_index(slos, Bound, 0), (int)slos->len)
               ? batch_fill_remark(scenario, fullest_batch)
               : batch_fill_caveat(scenario, fullest_batch);
}

/* Lists what a run that met its targets did not test. */
static void add_caveats(const Document *document, const Scenario *scenario, const RunResult *result,
                        const FaultWatch *faults, const GArray *slos, GPtrArray *caveats)
{
    g_autoptr(GPtrArray) missed = g_ptr_array_new_with_free_func(g_free);
    missed_faults_of_scenario(document, scenario, missed);
    missed_faults_of_run(scenario, result, faults, missed);
    for (guint i = 0; i < missed->len && caveats->len < MOST_CAVEATS; i++)
        text_list_add_once(caveats, missed->pdata[i]);
    if (caveats->len == MOST_CAVEATS && missed->len > MOST_CAVEATS)
        g_ptr_array_add(caveats, g_strdup("more was left untested than is listed"));
    char *unfilled = describe_unfilled(scenario, result, slos);
    if (unfilled != NULL)
        g_ptr_array_add(caveats, unfilled);
}

static ExitStatus run_and_report(const Document *document, const Scenario *scenario,
                                 const CommonOptions *options, bool verbose, const WindowFlags *flags,
                                 GString *remake, GError **error)
{
    g_autoptr(GArray) slos = cli_read_slos(options, error);
    g_autoptr(OutDir) out = NULL;
    RunView window;
    if (slos == NULL || !cli_read_window(flags, scenario, options, slos, &window, error) ||
        (options->out != NULL && !begin_saving(document, scenario, options, &out, error)))
        return EXIT_BAD_INPUT;
    g_autoptr(FaultWatch) faults = slos->len > 0 ? fault_watch_new(scenario) : NULL;
    g_autoptr(GArray) noted = g_array_new(FALSE, FALSE, sizeof(Race));
    g_autoptr(GArray) milestones = g_array_new(FALSE, FALSE, sizeof(RunMilestone));
    RaceLog log = {.reach = RACE_MARGIN, .races = noted, .milestones = milestones};
    g_autoptr(Lineup) lineup = scenario_lineup(scenario);
    g_autoptr(Sequence) sequence =
        out != NULL ? sequence_new(lineup, window.from, window.to, MOST_SEQUENCE_STEPS) : NULL;
    g_autoptr(RunResult) result =
        play(scenario, lineup, options, slos, faults, sequence, &log, window, verbose, out, error);
    if (result == NULL)
        return EXIT_TROUBLE;
    cli_warn(document->origin, result->warnings);
    g_autoptr(GArray) checks = checks_of_run(result, scenario->expect, scenario->expect_count, slos);
    g_autoptr(GPtrArray) caveats = g_ptr_array_new_with_free_func(g_free);
    if (slos->len > 0 && checks_all_hold(checks))
        add_caveats(document, scenario, result, faults, slos, caveats);
    g_autofree char *told = story_tell(result, checks);
    g_autoptr(GString) story = g_string_new(told);
    g_auto(RaceFindings) races = races_play(scenario, result, &log);
    g_autoptr(GPtrArray) race_texts = races_tell(result, &races);
    for (guint i = 0; i < race_texts->len; i++)
        prose_wrap(story, "  race        ", race_texts->pdata[i]);
    for (guint i = 0; i < caveats->len; i++) {
        prose_wrap(story, "  caveat      ", caveats->pdata[i]);
        if (!g_ptr_array_find_with_equal_func(scenario->warnings, caveats->pdata[i], g_str_equal, NULL))
            text_list_add_once(result->warnings, caveats->pdata[i]);
    }
    g_autoptr(cJSON) json = summary_json(scenario, result, checks);
    races_add_json(json, result, &races);
    g_autofree char *summary = json_format(json);
    if (out != NULL && !save_run(out, document, scenario, result, checks, summary, story->str, race_texts,
                                 caveats, sequence, window.is_narrowed, remake, error))
        return EXIT_TROUBLE;
    g_print("%s", options->json ? summary : story->str);
    if (out != NULL && !options->json)
        g_print("  saved in    %s\n", options->out);
    return checks_all_hold(checks) ? EXIT_DONE : EXIT_UNMET;
}

static ExitStatus command_run(const Command *command, char ***arguments, GError **error)
{
    g_auto(CommonOptions) options = {0};
    gboolean verbose = FALSE;
    g_auto(WindowFlags) window = {NULL};
    const GOptionEntry flags[] = {
        {"verbose", 'v', 0, G_OPTION_ARG_NONE, &verbose, "Show every event, request and reply", NULL},
        {"from", 0, 0, G_OPTION_ARG_FILENAME, (void *)&window.from, "Show the run only from this time on",
         "TIME"},
        {"to", 0, 0, G_OPTION_ARG_FILENAME, (void *)&window.to, "Show it only up to this time", "TIME"},
        {"rebalance", 0, 0, G_OPTION_ARG_FILENAME, (void *)&window.rebalance,
         "Show only this rebalance and its cause; the first is 1", "N"},
        {"step", 0, 0, G_OPTION_ARG_FILENAME, (void *)&window.step,
         "Put the rows of series.csv this far apart", "TIME"},
        G_OPTION_ENTRY_NULL};
    const char *operand = cli_parse(command, arguments, flags, &options, error)
                              ? cli_one_operand(command, *arguments, error)
                              : NULL;
    g_autoptr(Document) document = operand != NULL ? cli_load(operand, &options, error) : NULL;
    g_autoptr(Scenario) scenario = document != NULL ? scenario_read(document, error) : NULL;
    if (scenario == NULL)
        return EXIT_BAD_INPUT;
    if (!run_check_cost(scenario, options.exact, error)) {
        g_prefix_error(error, "%s: ", document->origin);
        return EXIT_BAD_INPUT;
    }
    cli_warn(document->origin, scenario->warnings);
    g_autoptr(GString) remake = remake_begin(command, operand, &options);
    remake_append_each(remake, "--slo", options.slos);
    window_flags_append(remake, &window);
    return run_and_report(document, scenario, &options, verbose, &window, remake, error);
}

const Command run_command = {
    .name = "run",
    .arguments = "SCENARIO",
    .summary = "Play a scenario once, and tell what happened and why.",
    .example = "rebalsim run sticky-duplicate --set client=2.3.0 --out out",
    .saves = "summary\\.json|scenario\\.json|trace\\.jsonl|sequence\\.(svg|mmd)|" NAMES_OF_ONE_RUN,
    .run = command_run,
};
