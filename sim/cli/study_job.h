/* The steps that a study's command goes through, in the order in which they are declared. */
#pragma once

#include "cli/study.h"

typedef struct StudyJob {
    const Command *command;
    bool gives_best_so_far; /* Ctrl-C stops its runs, and it still prints a report */
    char *const *operands;  /* several only if the command's `arguments` end in "..." */
    StudyOptions options;
    int runs; /* the default, until it is loaded */
    View view;
    Document *document;
    Import *import; /* NULL unless the document was made from the user's own files */
    char *text;     /* of the first operand */
    GString *remake;
    RunSession session;
    bool is_interrupted; /* the runs were stopped before their end */
    OutDir
        *out; /* NULL without --out, and after an interruption, so that an earlier report is not replaced */
} StudyJob;

void study_job_clear(StudyJob *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StudyJob, study_job_clear)

/* Start with {.command, .runs}, and `gives_best_so_far` if that holds. */
bool study_job_parse(StudyJob *job, char ***arguments, const GOptionEntry *own, GError **error);

/* Reads the runs, the view and the scenario. `own` are the values of the command's own flag, or NULL. */
bool study_job_load(StudyJob *job, int most_runs, const char *own_flag, char *const *own, GError **error);

/* Runs are played between these two, by the session's runner. The second fails if they have set `error`,
 * unless that only says that they were stopped. */
bool study_job_begin_runs(StudyJob *job, GError **error);
bool study_job_end_runs(StudyJob *job, GError **error);

/* Saves the report, their JSON under the command's name, and prints them. */
bool study_job_deliver(StudyJob *job, const StudyReport *report, GError **error);
