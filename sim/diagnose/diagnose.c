#include "diagnose/diagnose.h"

#include "diagnose/clues/clocks.h"
#include "diagnose/clues/gather.h"
#include "diagnose/clues/groups.h"
#include "diagnose/clues/pods.h"
#include "diagnose/clues/quotes.h"
#include "diagnose/clues/streams.h"
#include "diagnose/faults/conclusion.h"
#include "diagnose/faults/faults.h"
#include "diagnose/history/member_ids.h"
#include "diagnose/history/members.h"
#include "diagnose/history/rounds.h"
#include "diagnose/history/topics.h"
#include "diagnose/history/triggers.h"
#include "diagnose/trace/logged_trace.h"
#include "engine/dates.h"
#include "engine/failure.h"
#include "engine/units.h"
#include "import/logs/kafka_version.h"

static bool read_limit(const char *flag, const char *text, ParsedDate *limit, GError **error)
{
    *limit = (ParsedDate){.month_first = NEVER};
    return text == NULL ||
           (g_utf8_validate(text, -1, NULL) &&
            date_parse(text, DATE_ISO_8601 | DATE_YEAR_FIRST | DATE_TIME_OF_DAY, limit)) ||
           refuse(error,
                  "%s %.60s: give a time such as 14:05, or a date and time such as 2026-03-01T14:05:00Z",
                  flag, text);
}

/* Where the limit or the logs lack a date, it is the day that brings the time nearest to the logs' end. */
static Micros place_limit(const LogEvidence *evidence, ParsedDate limit)
{
    if (limit.month_first == NEVER || evidence->clues->len == 0 ||
        (limit.has_date && evidence->clock >= CLOCK_LOCAL))
        return limit.month_first;
    const Micros last = evidence_clue(evidence, evidence->clues->len - 1)->at;
    const Micros middle = MAX((evidence_clue(evidence, 0)->at + last) / 2, last - DAY / 2);
    return limit.month_first + micros_nearest(middle - limit.month_first, DAY);
}

/* A log whose clock is far from the others', or NULL. A coordinator's log that shares no generation with
 * members' logs of the same stretch is taken to be one. */
static const LogStream *find_other_zone(const LogEvidence *evidence)
{
    const LogStream *broker = NULL;
    g_autoptr(GHashTable) begun = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) joined = g_hash_table_new(NULL, NULL);
    bool is_shared = false;
    for (guint i = 0; i < evidence->clues->len; i++) {
        const Clue *clue = evidence_clue(evidence, i);
        const LogStream *stream = evidence_stream(evidence, clue->stream);
        const Micros days = stream->clock == CLOCK_OF_DAY ? micros_nearest(stream->shift, DAY) : 0;
        if (clue->kind != CLUE_NONE && ABS(stream->shift - days) > STRETCH_MARGIN / 2)
            return stream;
        broker = clue->kind == CLUE_STABILIZED ? stream : broker;
        if (clue->generation <= 0 || (clue->kind != CLUE_STABILIZED && clue->kind != CLUE_JOINED))
            continue;
        void *generation = GINT_TO_POINTER(clue->generation);
        g_hash_table_add(clue->kind == CLUE_JOINED ? joined : begun, generation);
        is_shared |= g_hash_table_contains(joined, generation) && g_hash_table_contains(begun, generation);
    }
    return g_hash_table_size(joined) > 0 && !is_shared ? broker : NULL;
}

/* Lines were left out by their own stamps, before the clocks were compared. That was right only if the clocks
 * agree. */
static bool check_narrowing(LogEvidence *evidence, GError **error)
{
    const LogStream *stream = find_other_zone(evidence);
    if (stream != NULL)
        return refuse(error,
                      "%s: its clock seems to be in another zone than the other logs', and there are too "
                      "many lines to keep them all; give the logs of one zone at a time",
                      stream->file->name);
    g_ptr_array_add(evidence->warnings, g_strdup_printf("there are so many lines that only those within %s "
                                                        "of the stretch were kept, by each log's own clock",
                                                        units_readable(STRETCH_MARGIN).text));
    return true;
}

static void describe_brokers(GroupIncident *incident)
{
    const LogEvidence *evidence = incident->evidence;
    for (guint i = 0; i < incident->clues->len; i++) {
        const Clue *clue = incident->clues->pdata[i];
        if (!clue_is_coordinators(clue->kind))
            continue;
        const LogPod *pod = evidence_pod(evidence, evidence_pod_of(evidence, clue));
        for (guint j = 0; j < pod->clues->len && pod->family == NULL; j++) {
            const Clue *own = pod->clues->pdata[j];
            Release client = {0};
            if (own->kind == CLUE_VERSION && own->word != NULL && kafka_version_read(own->word, &client))
                incident->broker = release_of_brokers(client);
            if (own->kind == CLUE_CONFIG)
                incident->broker_config = own;
        }
        return;
    }
}

/* All of the logs are read for the history, since what explains a stretch may lie outside it. Returns NULL if
 * the group has no member or rebalance in the stretch. */
static GroupIncident *examine_group(const LogEvidence *evidence, const GroupClues *group, Micros from,
                                    Micros to, bool with_timeline)
{
    GroupIncident *incident = incident_new(evidence, group->name, group->clues);
    describe_brokers(incident);
    members_find(incident);
    member_ids_attach(incident);
    rounds_find(incident);
    triggers_find(incident);
    faults_find_departures(incident);
    faults_find_clashes(incident);
    faults_find_changes(incident);
    faults_find_coordinator(incident);
    faults_find_suspects(incident);
    topics_find(incident);
    incident->start = from != NEVER ? MAX(incident->start, from) : incident->start;
    incident->end = MIN(incident->end, to);
    if (incident->start > incident->end ||
        incident->lives->len + incident->rounds->len + incident->faults->len == 0) {
        incident_free(incident);
        return NULL;
    }
    conclusion_draw(incident);
    logged_trace_observe(incident, with_timeline);
    return incident;
}

static int compare_incidents(const void *a, const void *b)
{
    const GroupIncident *left = *(const GroupIncident *const *)a;
    const GroupIncident *right = *(const GroupIncident *const *)b;
    return left->cause != right->cause ? (int)right->cause - (int)left->cause
                                       : g_strcmp0(left->name, right->name);
}

Diagnosis *diagnose(const DiagnoseOptions *options, GError **error)
{
    ParsedDate from;
    ParsedDate to;
    if (!read_limit("--from", options->from, &from, error) || !read_limit("--to", options->to, &to, error))
        return NULL;
    GPtrArray *files = log_files_find(options->logs, error);
    if (files == NULL)
        return NULL;
    g_autoptr(Diagnosis) diagnosis = g_new(Diagnosis, 1);
    *diagnosis = (Diagnosis){log_evidence_new(files), g_ptr_array_new_with_free_func(incident_free)};
    LogEvidence *evidence = diagnosis->evidence;
    if (!evidence_gather(evidence, (LogFocus){options->group, from, to}, error))
        return NULL;
    quotes_drop(evidence);
    streams_tidy(evidence);
    clocks_align(evidence);
    if (evidence->is_narrowed && !check_narrowing(evidence, error))
        return NULL;
    pods_identify(evidence);
    const Micros first = place_limit(evidence, from);
    const Micros last = place_limit(evidence, to);
    if (first != NEVER && first > last) {
        refuse(error, "--from %s is later than --to %s", options->from, options->to);
        return NULL;
    }
    g_autoptr(GArray) groups = groups_sort_out(evidence, options->group);
    for (guint i = 0; i < groups->len; i++) {
        GroupIncident *incident = examine_group(evidence, &g_array_index(groups, GroupClues, i), first, last,
                                                options->with_timeline);
        if (incident != NULL)
            g_ptr_array_add(diagnosis->incidents, incident);
    }
    g_ptr_array_sort(diagnosis->incidents, compare_incidents);
    return g_steal_pointer(&diagnosis);
}

void diagnosis_free(Diagnosis *diagnosis)
{
    g_ptr_array_unref(diagnosis->incidents);
    log_evidence_free(diagnosis->evidence);
    g_free(diagnosis);
}
