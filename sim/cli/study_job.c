#include "cli/study_job.h"

#include "cli/load.h"
#include "cli/out.h"
#include "cli/signals.h"
#include "scenario/override/derive.h"

void study_job_clear(StudyJob *job)
{
    g_clear_pointer(&job->out, out_dir_free);
    if (job->remake != NULL)
        g_string_free(job->remake, TRUE);
    g_clear_pointer(&job->document, document_free);
    g_clear_pointer(&job->import, import_free);
    g_free(job->text);
    study_options_clear(&job->options);
}

bool study_job_parse(StudyJob *job, char ***arguments, const GOptionEntry *own, GError **error)
{
    if (study_parse(job->command, arguments, own, job->runs, &job->options, error) == NULL)
        return false;
    job->operands = *arguments + 1;
    return true;
}

bool study_job_load(StudyJob *job, int most_runs, const char *own_flag, char *const *own, GError **error)
{
    const StudyOptions *options = &job->options;
    job->runs = (int)study_read_runs(options, job->runs, most_runs, error);
    if (job->runs == 0 ||
        !study_read_view(options->common.slos, options->metrics, options->share, &job->view, error))
        return false;
    job->view.exact = options->common.exact;
    /* The scenario that several files make stands in for them, as it does for standard input. */
    const char *operand = job->operands[1] == NULL ? job->operands[0] : "-";
    job->remake = study_command(job->command, operand, options, own_flag, own, job->runs);
    study_append_view(job->remake, options->common.slos, options->metrics, options->share);
    job->document = cli_load_all(job->operands, &options->common, &job->import, &job->text, error);
    if (job->document != NULL)
        derive_unset(job->document, in_scenario(), "expect");
    return job->document != NULL;
}

bool study_job_begin_runs(StudyJob *job, GError **error)
{
    if (!cli_open_out(&job->options.common, &job->out, error))
        return false;
    run_session_begin(&job->session, &job->options.common);
    if (job->gives_best_so_far)
        job->session.runner.stop = signals_stop_on_interrupt();
    return true;
}

bool study_job_end_runs(StudyJob *job, GError **error)
{
    run_session_end(&job->session, job->document->origin);
    job->is_interrupted = g_error_matches(*error, RUNNER_STOPPED, 0);
    if (job->is_interrupted) {
        g_clear_error(error);
        g_printerr("rebalsim: interrupted; this is the best so far%s\n",
                   job->out != NULL ? ", and nothing is saved" : "");
        g_clear_pointer(&job->out, out_dir_free);
    }
    return *error == NULL;
}

bool study_job_deliver(StudyJob *job, const StudyReport *report, GError **error)
{
    g_autofree char *name = g_strconcat(job->command->name, ".json", NULL);
    if (job->gives_best_so_far)
        cJSON_AddBoolToObject(report->json, "interrupted", job->is_interrupted);
    return study_save_json(report, job->out, name, error) &&
           study_deliver(report, job->out, job->document, job->remake, REBALSIM_VERSION,
                         job->options.common.json, error);
}
