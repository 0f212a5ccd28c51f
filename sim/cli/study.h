/* What the commands of many runs share. */
#pragma once

#include "cli/options.h"
#include "cli/progress.h"
#include "report/findings.h"
#include "report/page/page.h"
#include "study/run_queue.h"
#include "study/sweep/runs_file.h"

typedef struct StudyOptions {
    CommonOptions common;
    char **metrics;
    char *runs;
    char *share;
} StudyOptions;

void study_options_clear(StudyOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StudyOptions, study_options_clear)

/* Parses the flags, and returns the scenario's operand. */
const char *study_parse(const Command *command, char ***arguments, const GOptionEntry *own, int default_runs,
                        StudyOptions *options, GError **error);

/* Without its `expect`, which is of one run as written. */
Document *study_load(const char *operand, const StudyOptions *options, GError **error);

/* 0 on an error. */
int64_t study_read_runs(const StudyOptions *options, int default_runs, int64_t limit, GError **error);

/* The view borrows `slos`. Any of the three may be NULL. */
bool study_read_view(char *const *slos, char *const *metrics, const char *share, View *view, GError **error);

/* The command up to the flags of its view; `own` are the values of the command's own flag. */
GString *study_command(const Command *command, const char *operand, const StudyOptions *options,
                       const char *own_flag, char *const *own, int64_t runs);
void study_append_view(GString *command, char *const *slos, char *const *metrics, const char *share);

/* A runner with a progress bar. */
typedef struct Foreman {
    Runner runner;
    ProgressBar bar;
    GArray *slos;
} Foreman;

/* The options' --slo have been checked. */
void foreman_begin(Foreman *foreman, const CommonOptions *options);

/* Clears the bar, and prints the warnings. */
void foreman_end(Foreman *foreman, const char *origin);

/* Does nothing without `out`. */
bool study_save_json(const Findings *findings, OutDir *out, const char *name, GError **error);

/* Adds report.html and publishes `out`, if there is one; then prints the text or the JSON. */
bool study_deliver(const Findings *findings, OutDir *out, const Document *document, GString *command,
                   const char *version, bool as_json, GError **error);

/* sweep_folder.c: the folder of --out for a sweep. Claiming it gives its runs.csv, ready for the rows that
 * are missing, which have the columns of `header`. */
OutDir *sweep_open_out(const char *path, GError **error);
RunsFile *sweep_claim_out(Sweep *sweep, OutDir *out, const char *header, GError **error);

/* sweep_findings.c: from a whole sweep's runs to its report. `feed` hands over every run in order.
 * `runner` plays those again that are too close to a new target; if it is NULL, the report says that there
 * are some. */
typedef bool (*RunFeed)(void *source, OutcomeSink sink, void *context, GError **error);
ExitStatus sweep_deliver(const Sweep *sweep, RunFeed feed, void *source, OutDir *out, const Runner *runner,
                         bool as_json, GError **error);
