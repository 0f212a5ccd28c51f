/* `rebalsim capacity`: finds how many pods a service needs, under each condition and under all of them. */
#include "cli/command.h"
#include "cli/out.h"
#include "cli/remake.h"
#include "cli/study_job.h"
#include "engine/failure.h"
#include "report/capacity/report.h"

#include <string.h>

enum { DEFAULT_CAPACITY_RUNS = 20, MOST_ZONES = 100 };

#define LONGEST_OUTAGE (30 * DAY)

/* The command's own flags, as they were typed. */
typedef struct CapacityFlags {
    char *zones;
    char *outage;
    char *drain;
    char *most_busy;
    char *entry;
} CapacityFlags;

static void capacity_flags_clear(CapacityFlags *flags)
{
    g_free(flags->zones);
    g_free(flags->outage);
    g_free(flags->drain);
    g_free(flags->most_busy);
    g_free(flags->entry);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CapacityFlags, capacity_flags_clear)

static bool read_zones(const char *text, int *zones, GError **error)
{
    gint64 count = 0;
    if (text != NULL && !g_ascii_string_to_signed(text, 10, 2, MOST_ZONES, &count, NULL))
        return refuse(error, "--zones %.40s: give a whole number from 2 to %d", text, MOST_ZONES);
    *zones = (int)count;
    return true;
}

/* A bare number would be milliseconds, which nobody means here. */
static bool read_stretch_of_time(const char *flag, const char *text, Micros *length, GError **error)
{
    double length_us = 0;
    if (text != NULL &&
        (!units_parse_duration(text, &length_us) || !g_ascii_isalpha(text[strlen(text) - 1]) ||
         length_us < SECOND || length_us > (double)LONGEST_OUTAGE))
        return refuse(error, "%s %.40s: give a time from 1s to 30d with its unit, such as 30m", flag, text);
    *length = micros_round(length_us);
    return true;
}

static bool read_most_busy(const char *text, double *share, GError **error)
{
    return text == NULL ||
           (metric_parse_value(METRIC_BUSY_MAX, text, share, NULL) && *share > 0 && *share <= 1) ||
           refuse(error, "--max-busy %.40s: give a share above 0 and at most 100%%, such as 80%%", text);
}

static bool read_question(const CapacityFlags *flags, CapacityQuestion *question, GError **error)
{
    if ((flags->outage == NULL) != (flags->drain == NULL))
        return refuse(error, "--outage and --drain go together, as in: --outage 30m --drain 30m");
    question->entry = flags->entry;
    return read_zones(flags->zones, &question->zones, error) &&
           read_stretch_of_time("--outage", flags->outage, &question->outage, error) &&
           read_stretch_of_time("--drain", flags->drain, &question->drain, error) &&
           read_most_busy(flags->most_busy, &question->most_busy, error);
}

static bool load_capacity_job(StudyJob *job, const CapacityFlags *flags, CapacityQuestion *question,
                              GError **error)
{
    if (job->options.metrics != NULL)
        return refuse(error, "capacity shows no --metric; --json has every metric of each condition");
    if (!read_question(flags, question, error) ||
        !study_job_load(job, LIMIT_CAPACITY_RUNS, NULL, NULL, error))
        return false;
    if (flags->most_busy != NULL && job->view.criteria.target_count == MOST_TARGETS)
        return refuse(error, "with --max-busy, there are more than the limit of %d targets", MOST_TARGETS);
    remake_append(job->remake, "--zones", flags->zones);
    remake_append(job->remake, "--outage", flags->outage);
    remake_append(job->remake, "--drain", flags->drain);
    remake_append(job->remake, "--max-busy", flags->most_busy);
    remake_append(job->remake, "--entry", flags->entry);
    question->criteria = &job->view.criteria;
    question->runs = job->runs;
    question->exact = job->options.common.exact;
    return true;
}

static ExitStatus play_review(CapacityReview *review, StudyJob *job, GError **error)
{
    if (!study_job_begin_runs(job, error))
        return EXIT_TROUBLE;
    capacity_review_play(review, &job->session.runner, error);
    if (!study_job_end_runs(job, error))
        return EXIT_TROUBLE;
    g_auto(StudyReport) report = study_report_begin("capacity", review->service->scenario->name, &job->view);
    if (!capacity_report(&report, job->out, review, &job->view, job->is_interrupted, error) ||
        !study_job_deliver(job, &report, error))
        return EXIT_TROUBLE;
    return capacity_review_succeeds(review) ? EXIT_DONE : EXIT_UNMET;
}

static ExitStatus command_capacity(const Command *command, char ***arguments, GError **error)
{
    g_auto(StudyJob) job = {.command = command, .runs = DEFAULT_CAPACITY_RUNS, .gives_best_so_far = true};
    g_auto(CapacityFlags) flags = {NULL};
    const GOptionEntry entries[] = {{"zones", 0, 0, G_OPTION_ARG_FILENAME, (void *)&flags.zones,
                                     "Also do without the fullest of this many zones", "N"},
                                    {"outage", 0, 0, G_OPTION_ARG_FILENAME, (void *)&flags.outage,
                                     "Also catch up after a full stop of this length", "DURATION"},
                                    {"drain", 0, 0, G_OPTION_ARG_FILENAME, (void *)&flags.drain,
                                     "The time that this catching up may take", "DURATION"},
                                    {"max-busy", 0, 0, G_OPTION_ARG_FILENAME, (void *)&flags.most_busy,
                                     "Also keep every consumer at most this busy at the peak", "SHARE"},
                                    {"entry", 0, 0, G_OPTION_ARG_FILENAME, (void *)&flags.entry,
                                     "Size only this consumer entry, and leave the others", "ENTRY"},
                                    G_OPTION_ENTRY_NULL};
    CapacityQuestion question = {NULL};
    if (!study_job_parse(&job, arguments, entries, error) ||
        !load_capacity_job(&job, &flags, &question, error))
        return EXIT_BAD_INPUT;
    g_autoptr(CapacityReview) review = capacity_review_new(job.document, &question, error);
    return review != NULL ? play_review(review, &job, error) : EXIT_BAD_INPUT;
}

const Command capacity_command = {
    .name = "capacity",
    .arguments = "SCENARIO...",
    .summary = "Find how many pods you need, what binds, and how far traffic can grow.",
    .example = "rebalsim capacity sound-group --slo '99.9% within 5s per 1d' --zones 3 --runs 2",
    .saves = "capacity\\.json|condition-[a-z_]+\\.json|capacity" PICTURE_ENDINGS,
    .run = command_capacity,
};
