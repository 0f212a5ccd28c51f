#include "diagnose/clues/pods.h"

#include "diagnose/clues/streams.h"
#include "diagnose/timed_array.h"

#include <string.h>

/* Streams are joined into sets, each of which becomes a pod. A set's first stream stands for it. */
static int set_of(int *sets, int stream)
{
    while (sets[stream] != stream)
        stream = sets[stream] = sets[sets[stream]];
    return stream;
}

static void join_sets(int *sets, int a, int b)
{
    a = set_of(sets, a);
    b = set_of(sets, b);
    sets[MAX(a, b)] = MIN(a, b);
}

/* A host's name tells its pods apart only within one file, since other files may be of its other pods. */
static void join_by_name(const LogEvidence *evidence, int *sets)
{
    g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int i = 0; i < (int)evidence->streams->len; i++) {
        const LogStream *stream = evidence_stream(evidence, i);
        char *name = g_strconcat(stream->is_pod ? "" : stream->file->writer, "\n", stream->source, NULL);
        sets[i] = table_number(named, name) >= 0 ? table_number(named, name) : i;
        table_set_number(named, name, sets[i]);
    }
}

static guint hash_copy(const void *clue)
{
    return ((const Clue *)clue)->digest ^ (guint)((const Clue *)clue)->at;
}

static gboolean are_copies(const void *a, const void *b)
{
    const Clue *left = a;
    const Clue *right = b;
    return left->digest == right->digest && left->at == right->at && left->kind == right->kind &&
           left->member_id == right->member_id;
}

/* Two streams are of one process if both speak as the same member. */
static void join_by_member(const LogEvidence *evidence, int *sets)
{
    g_autoptr(GHashTable) speakers = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < evidence->clues->len; i++) {
        const Clue *clue = evidence_clue(evidence, i);
        if (clue->member_id == NULL || clue_is_coordinators(clue->kind))
            continue;
        if (table_number(speakers, clue->member_id) >= 0)
            join_sets(sets, clue->stream, table_number(speakers, clue->member_id));
        else
            table_set_number(speakers, clue->member_id, clue->stream);
    }
}

/* Which earlier stream had most of a stream's lines first, by a running vote. */
typedef struct CopyVote {
    int original;
    int lead;
    bool has_own_line;
} CopyVote;

/* A stream is a copy only if it has no line of its own, since two pods may well write one same line in the
 * same millisecond. */
static void join_copies(const LogEvidence *evidence, int *sets)
{
    g_autoptr(GHashTable) lines = g_hash_table_new(hash_copy, are_copies);
    g_autofree CopyVote *votes = g_new0(CopyVote, evidence->streams->len);
    for (guint i = 0; i < evidence->clues->len; i++) {
        const Clue *clue = evidence_clue(evidence, i);
        CopyVote *vote = &votes[clue->stream];
        if (clue->kind == CLUE_NONE || clue_is_coordinators(clue->kind))
            continue;
        const Clue *first = g_hash_table_lookup(lines, clue);
        vote->has_own_line |= first == NULL;
        if (first == NULL) {
            g_hash_table_add(lines, (void *)clue);
            continue;
        }
        vote->original = vote->lead == 0 ? first->stream : vote->original;
        vote->lead += first->stream == vote->original ? 1 : -1;
    }
    for (int i = 0; i < (int)evidence->streams->len; i++) {
        const LogStream *stream = evidence_stream(evidence, i);
        if (votes[i].lead > 0 && !votes[i].has_own_line && stream->clock != CLOCK_NONE &&
            !(stream->is_pod && evidence_stream(evidence, votes[i].original)->is_pod && !stream->is_piece))
            join_sets(sets, i, votes[i].original);
    }
}

/* A file of one source is named for its pod more often than that source is. */
static void make_pods(LogEvidence *evidence, int *sets)
{
    g_autoptr(GHashTable) sources = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < evidence->clues->len; i++) {
        const Clue *clue = evidence_clue(evidence, i);
        const LogStream *stream = evidence_stream(evidence, clue->stream);
        const char *only = g_hash_table_lookup(sources, stream->file);
        if (clue->kind != CLUE_NONE && !stream->is_piece)
            g_hash_table_insert(sources, (void *)stream->file,
                                only == NULL || only == stream->source ? (void *)stream->source : evidence);
    }
    for (int i = 0; i < (int)evidence->streams->len; i++) {
        LogStream *stream = evidence_stream(evidence, i);
        const bool is_named =
            stream->source[0] != '\0' &&
            (g_hash_table_lookup(sources, stream->file) == evidence || strcmp(stream->file->path, "-") == 0);
        stream->pod =
            set_of(sets, i) == i ? (int)evidence->pods->len : evidence_stream(evidence, set_of(sets, i))->pod;
        if (set_of(sets, i) == i)
            g_array_append_vals(evidence->pods,
                                &(LogPod){is_named ? stream->source : stream->file->pod,
                                          .moments = g_array_new(FALSE, FALSE, sizeof(LogMoment)),
                                          .clues = g_ptr_array_new()},
                                1);
        if (stream->is_pod && (!stream->is_piece || set_of(sets, i) == i))
            evidence_pod(evidence, stream->pod)->name = stream->source;
    }
}

/* Where a pod has a stream with a client's lines, its other streams may be a sidecar's, or have another
 * clock. */
static void take_moments(LogEvidence *evidence)
{
    g_autofree bool *has_client = g_new0(bool, evidence->streams->len);
    g_autofree bool *pod_has_client = g_new0(bool, evidence->pods->len);
    for (guint i = 0; i < evidence->clues->len; i++) {
        const Clue *clue = evidence_clue(evidence, i);
        has_client[clue->stream] |= (clue->family != NULL || clue->is_frameworks) && !clue_is_pods(clue);
        pod_has_client[evidence_pod_of(evidence, clue)] |= has_client[clue->stream];
    }
    for (guint i = 0; i < evidence->clues->len; i++) {
        Clue *clue = evidence_clue(evidence, i);
        const int pod = evidence_pod_of(evidence, clue);
        if ((has_client[clue->stream] || !pod_has_client[pod]) && clue->kind != CLUE_GC_PAUSE)
            g_array_append_vals(evidence_pod(evidence, pod)->moments,
                                &(LogMoment){clue->at, clue->line, clue->stream}, 1);
        if (clue->kind == CLUE_NONE)
            clue->stream = NO_STREAM;
    }
}

/* A line that one pod has twice is kept once, and so is a coordinator's line in any two files. */
static void drop_copies(LogEvidence *evidence)
{
    for (guint i = 0; i < evidence->clues->len; i++) {
        Clue *clue = evidence_clue(evidence, i);
        for (guint j = i; j > 0 && i - j < 1000 && clue->stream != NO_STREAM &&
                          evidence_clue(evidence, j - 1)->at == clue->at;
             j--) {
            const Clue *other = evidence_clue(evidence, j - 1);
            if (other->stream != NO_STREAM && are_copies(clue, other) &&
                (clue->kind != CLUE_CONFIG || clue->client == other->client) &&
                (clue_is_coordinators(clue->kind) ||
                 evidence_pod_of(evidence, clue) == evidence_pod_of(evidence, other)))
                clue->stream = NO_STREAM;
        }
    }
    evidence_drop_clues(evidence);
}

/* A line that only one family has outweighs any number that several have. */
static void describe_pod(const LogEvidence *evidence, LogPod *pod, const GPtrArray *clues)
{
    g_autofree int64_t *votes = g_new0(int64_t, (size_t)family_count());
    bool has_joins = false;
    int64_t most = 0;
    for (guint i = 0; i < clues->len; i++) {
        Clue *clue = clues->pdata[i];
        pod->is_brokers |= clue_is_coordinators(clue->kind);
        has_joins |= clue->kind == CLUE_JOINED;
        if (clue->is_frameworks)
            pod->framework = FRAMEWORK_SPRING;
        if (clue_is_pods(clue)) {
            g_ptr_array_add(pod->clues, clue);
            continue;
        }
        pod->has_only_echoes |= clue->is_frameworks;
        pod->is_untimed |= evidence_stream(evidence, clue->stream)->clock == CLOCK_NONE;
        for (int family = 0; clue->family != NULL && CLIENT_FAMILIES[family] != NULL; family++) {
            votes[family] += CLIENT_FAMILIES[family] != clue->family ? 0
                             : clue->is_family_sure                  ? clues->len
                                                                     : 1;
            pod->family = votes[family] > most ? CLIENT_FAMILIES[family] : pod->family;
            most = MAX(most, votes[family]);
        }
    }
    pod->has_only_echoes &= !has_joins;
    if (pod->framework != FRAMEWORK_NONE)
        pod->family = family_default();
    pod->is_mixed = clues_are_mixed(clues);
}

void pods_identify(LogEvidence *evidence)
{
    g_autofree int *sets = g_new(int, evidence->streams->len);
    join_by_name(evidence, sets);
    join_by_member(evidence, sets);
    join_copies(evidence, sets);
    make_pods(evidence, sets);
    evidence_sort_by_time(evidence);
    take_moments(evidence);
    drop_copies(evidence);
    g_autoptr(GPtrArray) by_pod = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < evidence->pods->len; i++)
        g_ptr_array_add(by_pod, g_ptr_array_new());
    for (guint i = 0; i < evidence->clues->len; i++)
        g_ptr_array_add(by_pod->pdata[evidence_pod_of(evidence, evidence_clue(evidence, i))],
                        evidence_clue(evidence, i));
    for (guint i = 0; i < evidence->pods->len; i++)
        describe_pod(evidence, evidence_pod(evidence, (int)i), by_pod->pdata[i]);
}

guint pod_count_lines_before(const LogPod *pod, Micros time)
{
    return COUNT_BEFORE(pod->moments, LogMoment, time);
}

Micros pod_line_before(const LogPod *pod, Micros time)
{
    const guint place = pod_count_lines_before(pod, time);
    return place > 0 ? g_array_index(pod->moments, LogMoment, place - 1).at : NEVER;
}

Micros pod_line_from(const LogPod *pod, Micros time)
{
    const guint place = pod_count_lines_before(pod, time);
    return place < pod->moments->len ? g_array_index(pod->moments, LogMoment, place).at : NEVER;
}
