/* The words, numbers and JSON that the reports of all studies share. */
#pragma once

#include "engine/units.h"
#include "report/page/page.h"
#include "scenario/override/override.h"
#include "study/caveats/caveats.h"
#include "study/tally.h"

enum { STUDY_FORMAT = 1 };

/* How a study is judged and shown. */
typedef struct View {
    Criteria criteria;
    char *const *slos; /* as typed, one for each target */
    int metric_count;
    Metric metrics[METRIC_COUNT];
    bool metrics_chosen;
    bool exact; /* for the commands that play one of the study's runs again */
} View;

/* Adds a metric, unless it is shown already. */
void view_show(View *view, Metric metric);

/* A study as the terminal and --json get it. */
typedef struct StudyReport {
    Page *page;
    cJSON *json;
} StudyReport;

StudyReport study_report_begin(const char *command, const char *scenario_name, const View *view);
void study_report_clear(StudyReport *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StudyReport, study_report_clear)

/* Sets the first sentence of the report, and "verdict" in the JSON. */
void study_report_verdict(StudyReport *report, bool good, const char *text);

/* Tells the caveats as text, and as "caveats" in the JSON. Call it right after study_report_verdict. */
void study_report_tell_caveats(StudyReport *report, const Caveats *caveats);

/* Ends a report.html with the command that makes it again, and the scenario. */
void page_settings(Page *page, const cJSON *scenario, const char *remake, const char *version);

/* Writes three significant digits, or a whole number with its thousands separated; "-" for NaN. */
Text figure(double number);

/* Writes "1.23 ± 0.04" or "1.23 (0 to 4.5)", and in how many of the runs if some had no value. */
Text figure_estimate(const Estimate *estimate, int64_t runs);
Text figure_share(int64_t count, int64_t runs);

/* Writes the metric with its unit, as in "latency_p99_s (seconds)". */
Text metric_label(Metric metric);

/* Without a target, "passes" would promise too much: the word is then "keeps up". */
const char *view_word(const View *view, bool passes);

/* Says what passing means: "A point passes if it keeps up and meets latency_p99_s<=2 in at least 95% of
 * runs." */
char *describe_passing(const View *view, const char *noun);

/* Says why runs failed: "lag keeps growing in 3 of 3 runs; latency_p99_s<=2 is missed in 3 of 3 (mean 14.2)"
 */
char *describe_failures(const View *view, const Summary *summary, const char *refusal);

/* Lists the judge's verdicts, the gravest first: "BEHIND in 3 of 5 runs, HEALTHY in 2". The text is empty if
 * there are none. */
char *describe_verdicts(const Summary *summary);

/* Gives the word of the gravest verdict of any run, or "-" if there is none. */
const char *describe_gravest(const Summary *summary);

/* Gives the gravest verdict: "FLAPPING", or "LOST in 3 of 20" if the other runs came to less; "-" if no run
 * has one. */
Text verdicts_in_brief(const Summary *summary);

/* Whether a verdict needs telling beside "keeps up" or "passes". */
static inline bool verdict_is_notable(VerdictCode code)
{
    return code < VERDICT_NO_LASTING_HARM;
}

/* Gives a word for a table: "passes", "misses", or the gravest verdict where most failing runs do not keep
 * up. */
const char *describe_briefly(const View *view, const Summary *summary);

/* Returns a list of KEY=VALUE, as --set takes them. */
cJSON *json_overrides(const Overrides *overrides);

/* Returns a list of the targets missed, and "lag_grows", "commits_stall", "behind", "refused" or
 * "fatal_error". */
cJSON *json_failures(const View *view, const Summary *summary);
void json_add_estimates(cJSON *object, const char *key, const Estimate *by_metric);
void json_add_summary(cJSON *object, const Summary *summary, const char *refusal);

/* Adds `outcomes`: how often each occurred. */
void json_add_outcomes(cJSON *object, const OutcomeCounts *counts);
