/* What the commands of many runs share. */
#pragma once

#include "cli/options.h"
#include "cli/progress.h"
#include "report/page/page.h"
#include "report/study_report.h"
#include "study/runner.h"

typedef struct StudyOptions {
    CommonOptions common;
    char **metrics;
    char *runs;
    char *share;
} StudyOptions;

void study_options_clear(StudyOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StudyOptions, study_options_clear)

/* Parses the flags, and returns the first operand. There may be more if the command's `arguments` end in
 * "...". */
const char *study_parse(const Command *command, char ***arguments, const GOptionEntry *own, int default_runs,
                        StudyOptions *options, GError **error);

/* Loads the scenario without its `expect`, which holds only for one run as written. */
Document *study_load(const char *operand, const StudyOptions *options, GError **error);

/* Returns the value of --runs, or 0 on an error. */
int64_t study_read_runs(const StudyOptions *options, int default_runs, int64_t limit, GError **error);

/* The view borrows `slos`. Any of the three may be NULL. */
bool study_read_view(char *const *slos, char *const *metrics, const char *share, View *view, GError **error);

/* Returns the command that makes the report again, up to the flags of its view; `own` are the values of the
 * command's own flag. */
GString *study_command(const Command *command, const char *operand, const StudyOptions *options,
                       const char *own_flag, char *const *own, int64_t runs);
void study_append_view(GString *command, char *const *slos, char *const *metrics, const char *share);

/* A stretch of a command in which runs are played: the runner, with its progress bar and its warnings. */
typedef struct RunSession {
    Runner runner;
    ProgressBar bar;
    GArray *slos;
    StudyWarnings warnings;
} RunSession;

/* The options' --slo must have been checked. The session must not move in memory until it ends. */
void run_session_begin(RunSession *session, const CommonOptions *options);

/* Clears the bar, and prints the warnings. */
void run_session_end(RunSession *session, const char *origin);

/* Saves the report' JSON under that name. It does nothing if `out` is NULL. */
bool study_save_json(const StudyReport *report, OutDir *out, const char *name, GError **error);

/* Adds report.html and publishes `out`, if there is one; then prints the text or the JSON. */
bool study_deliver(const StudyReport *report, OutDir *out, const Document *document, GString *command,
                   const char *version, bool as_json, GError **error);
