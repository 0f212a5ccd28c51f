/* The steps that a study's command goes through, in the order in which they are declared. */
#pragma once

#include "cli/study.h"

typedef struct StudyJob {
    const Command *command;
    const char *operand;
    StudyOptions options;
    int runs; /* the default, until it is loaded */
    View view;
    Document *document;
    GString *remake;
    RunSession session;
    OutDir *out; /* NULL without --out */
} StudyJob;

void study_job_clear(StudyJob *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StudyJob, study_job_clear)

/* Start with {.command, .runs}. */
bool study_job_parse(StudyJob *job, char ***arguments, const GOptionEntry *own, GError **error);

/* Reads the runs, the view and the scenario. `own` are the values of the command's own flag, or NULL. */
bool study_job_load(StudyJob *job, int most_runs, const char *own_flag, char *const *own, GError **error);

/* Runs are played between these two, by the session's runner. The second fails if they have set `error`. */
bool study_job_begin_runs(StudyJob *job, GError **error);
bool study_job_end_runs(StudyJob *job, GError **error);

/* Saves the report, their JSON under the command's name, and prints them. */
bool study_job_deliver(StudyJob *job, const StudyReport *report, GError **error);
