#include "report/diagnose/report.h"

#include "report/diagnose/episode_words.h"
#include "report/diagnose/fault_words.h"
#include "report/diagnose/gaps.h"
#include "report/diagnose/places.h"
#include "report/page/prose.h"

#define PASSAGE_INDENT "          "

enum { MOST_FAULTS_OF_KIND = 4, MOST_TOLD_EPISODES = 30, EPISODES_BEFORE_ROOT = 2, MOST_GROUPS_IN_FULL = 3 };

static void append_passage(GString *out, const GroupIncident *incident, Micros at, const char *text,
                           const GString *places)
{
    const bool is_timed = incident->evidence->clock != CLOCK_NONE;
    g_autofree char *lead = g_strdup_printf(
        "%8s  ",
        is_timed ? prose_moment(MAX(at - incident->start, 0), incident->result->lineup->duration).text : "");
    g_autofree char *cited = g_strdup_printf("[%s%s%s]", is_timed ? logged_time_of_day(at).text : "",
                                             is_timed ? ": " : "", places->str);
    prose_wrap(out, lead, text);
    prose_wrap(out, PASSAGE_INDENT, cited);
}

static void append_faults(GString *out, const GroupIncident *incident)
{
    int counts[LOGGED_FAULT_COUNT] = {0};
    int untold = 0;
    if (incident->faults->len > 0)
        g_string_append(out,
                        incident->cause != CAUSED_BY_ROUTINE ? "\nWhat went wrong\n" : "\nWorth knowing\n");
    for (guint i = 0; i < incident->faults->len; i++) {
        const IncidentFault *fault = incident_fault(incident, i);
        if (++counts[fault->kind] > MOST_FAULTS_OF_KIND) {
            untold++;
            continue;
        }
        g_autofree char *text = fault_describe(incident, fault);
        g_autoptr(GString) places = g_string_new("");
        logged_append_places(places, incident->evidence, fault->cited, MOST_CITED);
        append_passage(out, incident, fault->seen, text, places);
    }
    if (untold > 0)
        g_string_append_printf(out, PASSAGE_INDENT "%s more like these; --json has them all.\n",
                               units_count(untold).text);
}

/* Where there are too many to tell, those around the root cause are told. */
static void append_logged_episodes(GString *out, const GroupIncident *incident)
{
    const GArray *episodes = incident->result->episodes;
    const IncidentFault *root = incident_root(incident);
    guint first = 0;
    while (root != NULL && first + MOST_TOLD_EPISODES < episodes->len &&
           g_array_index(episodes, Episode, first + EPISODES_BEFORE_ROOT).began <
               root->seen - incident->start)
        first++;
    const guint end = MIN(first + MOST_TOLD_EPISODES, episodes->len);
    if (episodes->len > 0)
        g_string_append(out, "\nWhat happened\n");
    for (guint i = first; i < end; i++) {
        const ToldEpisode told = episode_tell(incident, i);
        g_autoptr(GString) places = g_string_new("");
        logged_append_places(places, incident->evidence, told.cited, EPISODE_CITES);
        g_string_append(places, told.is_inferred ? "; the cause is inferred" : "");
        append_passage(out, incident, incident->start + told.episode->began, told.text, places);
        g_free(told.text);
    }
    const double untold =
        (double)(episodes->len - (end - first)) + (double)incident->result->episodes_omitted;
    if (untold > 0)
        g_string_append_printf(out, PASSAGE_INDENT "%s more not told here; --from and --to choose others.\n",
                               units_count(untold).text);
}

static void append_sentences(GString *out, const char *heading, const GPtrArray *sentences)
{
    if (sentences->len > 0)
        g_string_append_printf(out, "\n%s\n", heading);
    for (guint i = 0; i < sentences->len; i++)
        prose_wrap(out, "  - ", sentences->pdata[i]);
}

static Text count_or_unknown(int count)
{
    return count != NOT_LOGGED ? units_count(count) : (Text){"not logged"};
}

static void append_logged_totals(GString *out, const GroupIncident *incident)
{
    const LogEvidence *evidence = incident->evidence;
    g_string_append_printf(
        out, "\nTotals\n  rebalances        %s\n  session expiries  %s\n  poll timeouts     %s\n",
        count_or_unknown(incident->rebalances).text, count_or_unknown(incident->session_expiries).text,
        count_or_unknown(incident->poll_timeouts).text);
    if (evidence->clock == CLOCK_NONE)
        return;
    g_autofree char *span = g_strdup_printf("%s from %s%s, from which the times above count. When a pause, a "
                                            "crash or slow work began is worked back from its timeout.",
                                            units_readable(incident->end - incident->start).text,
                                            logged_time(evidence, incident->start).text,
                                            evidence->clock == CLOCK_ZONED ? "" : ", in the logs' own zone");
    prose_wrap(out, "  logs              ", span);
}

char *incident_text(const GroupIncident *incident)
{
    g_autofree char *headline = incident_headline(incident);
    g_autoptr(GPtrArray) gaps = incident_gaps(incident);
    GString *out = g_string_append_c(g_string_new(headline), '\n');
    append_faults(out, incident);
    append_logged_episodes(out, incident);
    append_sentences(out, "What the logs leave open", gaps);
    append_logged_totals(out, incident);
    return g_string_free(out, FALSE);
}

static void append_nothing_found(GString *out, const Diagnosis *diagnosis, const DiagnoseOptions *options)
{
    g_autofree char *advice = gaps_more_logging();
    g_string_append_printf(out, "UNKNOWN: the logs tell nothing of %s%s%s.\n",
                           options->group != NULL ? "the group " : "any consumer group",
                           options->group != NULL ? options->group : "",
                           options->from != NULL || options->to != NULL ? " in that stretch of time" : "");
    g_string_append_printf(out, "  %s read, in %s.\n",
                           prose_count((double)diagnosis->evidence->lines, "line").text,
                           prose_count(diagnosis->evidence->files->len, "file").text);
    const GArray *clues = diagnosis->evidence->clues;
    if (clues->len > 0 && diagnosis->evidence->clock != CLOCK_NONE &&
        (options->from != NULL || options->to != NULL))
        g_string_append_printf(
            out, "  Kafka's lines in them run from %s to %s.\n",
            logged_time(diagnosis->evidence, evidence_clue(diagnosis->evidence, 0)->at).text,
            logged_time(diagnosis->evidence, evidence_clue(diagnosis->evidence, clues->len - 1)->at).text);
    else
        prose_wrap(out, "  ", advice);
}

char *diagnosis_text(const Diagnosis *diagnosis, const DiagnoseOptions *options)
{
    GString *out = g_string_new("");
    if (diagnosis->incidents->len == 0)
        append_nothing_found(out, diagnosis, options);
    for (guint i = 0; i < diagnosis->incidents->len; i++) {
        const GroupIncident *incident = diagnosis->incidents->pdata[i];
        g_autofree char *text =
            i < MOST_GROUPS_IN_FULL ? incident_text(incident) : incident_headline(incident);
        if (i == MOST_GROUPS_IN_FULL)
            g_string_append(out, "\nOther groups, each of which --group tells in full\n");
        if (i < MOST_GROUPS_IN_FULL)
            g_string_append_printf(out, "%s%s", i > 0 ? "\n" : "", text);
        else
            prose_wrap(out, "  - ", text);
    }
    g_autoptr(GPtrArray) notes = evidence_notes(diagnosis->evidence);
    append_sentences(out, "How the logs were read", notes);
    return g_string_free(out, FALSE);
}
