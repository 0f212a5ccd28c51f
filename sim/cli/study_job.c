#include "cli/study_job.h"

#include "cli/out.h"

void study_job_clear(StudyJob *job)
{
    g_clear_pointer(&job->out, out_dir_free);
    if (job->remake != NULL)
        g_string_free(job->remake, TRUE);
    g_clear_pointer(&job->document, document_free);
    study_options_clear(&job->options);
}

bool study_job_parse(StudyJob *job, char ***arguments, const GOptionEntry *own, GError **error)
{
    job->operand = study_parse(job->command, arguments, own, job->runs, &job->options, error);
    return job->operand != NULL;
}

bool study_job_load(StudyJob *job, int most_runs, const char *own_flag, char *const *own, GError **error)
{
    const StudyOptions *options = &job->options;
    job->runs = (int)study_read_runs(options, job->runs, most_runs, error);
    if (job->runs == 0 ||
        !study_read_view(options->common.slos, options->metrics, options->share, &job->view, error))
        return false;
    job->remake = study_command(job->command, job->operand, options, own_flag, own, job->runs);
    study_append_view(job->remake, options->common.slos, options->metrics, options->share);
    job->document = study_load(job->operand, options, error);
    return job->document != NULL;
}

bool study_job_begin_runs(StudyJob *job, GError **error)
{
    if (!cli_open_out(&job->options.common, &job->out, error))
        return false;
    run_session_begin(&job->session, &job->options.common);
    return true;
}

bool study_job_end_runs(StudyJob *job, GError **error)
{
    run_session_end(&job->session, job->document->origin);
    return *error == NULL;
}

bool study_job_deliver(StudyJob *job, const StudyReport *report, GError **error)
{
    g_autofree char *name = g_strconcat(job->command->name, ".json", NULL);
    return study_save_json(report, job->out, name, error) &&
           study_deliver(report, job->out, job->document, job->remake, REBALSIM_VERSION,
                         job->options.common.json, error);
}
