#include "diagnose/clues/streams.h"

#include "diagnose/log_limits.h"

#include <string.h>

/* The threads of one process may write their lines this far out of order. */
#define THREADS_DISORDER (200 * MILLISECOND)

static void find_directions(LogEvidence *evidence)
{
    const guint count = evidence->streams->len;
    g_autofree const Clue **last = g_new0(const Clue *, count);
    g_autofree int64_t *rises = g_new0(int64_t, count);
    for (guint i = 0; i < evidence->clues->len; i++) {
        const Clue *clue = evidence_clue(evidence, i);
        const Clue *before = last[clue->stream];
        if (before != NULL)
            rises[clue->stream] += (clue->at > before->at) - (clue->at < before->at);
        last[clue->stream] = clue;
    }
    for (guint i = 0; i < count; i++)
        evidence_stream(evidence, (int)i)->is_newest_first = rises[i] < 0;
}

static void add_to_block(LogEvidence *evidence, Clue *block, const Clue *setting)
{
    const char *value = g_strcmp0(setting->word, "null") != 0 ? setting->word : NULL;
    const SettingTable *table = setting->family != NULL ? setting->family->settings : &BROKER_SETTINGS;
    const size_t field = setting->family != NULL ? settings_find(table, setting->protocol)->field : G_MAXSIZE;
    if (field == CLIENT_FIELD(group_id))
        block->group = value;
    else if (field == CLIENT_FIELD(client_id))
        block->client = value;
    else if (field == CLIENT_FIELD(instance_id))
        block->instance = value;
    else if (value != NULL)
        g_array_append_vals(evidence->settings, &(LoggedSetting){setting->protocol, value, setting->line}, 1);
    block->count = (int)(evidence->settings->len - block->first_item);
}

static void join_settings(LogEvidence *evidence)
{
    Clue *block = NULL;
    for (guint i = 0; i < evidence->clues->len; i++) {
        Clue *clue = evidence_clue(evidence, i);
        if (clue->kind == CLUE_OTHER_CONFIG || (block != NULL && block->stream != clue->stream))
            block = NULL;
        if (clue->kind == CLUE_CONFIG) {
            block = clue;
            block->first_item = evidence->settings->len;
            block->count = 0;
        }
        if (clue->kind == CLUE_SETTING && block != NULL && ABS(clue->at - block->at) < 10 * SECOND)
            add_to_block(evidence, block, clue);
        if (clue->kind == CLUE_SETTING || clue->kind == CLUE_OTHER_CONFIG)
            clue->stream = NO_STREAM;
    }
    evidence_drop_clues(evidence);
}

/* One consumer joins a generation once for each time that it asks to, and never goes back to a member id that
 * it has given up. */
bool clues_are_mixed(const GPtrArray *clues)
{
    g_autoptr(GHashTable) latest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) given_up = g_hash_table_new(NULL, NULL);
    const Clue *asked = NULL;
    for (guint i = 0; i < clues->len; i++) {
        const Clue *clue = clues->pdata[i];
        asked = clue->kind == CLUE_JOINING ? clue : asked;
        if (clue->kind != CLUE_JOINED && clue->kind != CLUE_EPOCH)
            continue;
        char *name = g_strdup_printf("%s\n%s", clue->group != NULL ? clue->group : "",
                                     clue->client != NULL ? clue->client : "");
        const Clue *before = g_hash_table_lookup(latest, name);
        g_hash_table_insert(latest, name, (void *)clue);
        if (before == NULL || (before->digest == clue->digest && before->at == clue->at))
            continue;
        const bool is_same_id = clue->member_id != NULL && clue->member_id == before->member_id;
        const bool asked_again = asked != NULL && asked->at > before->at;
        if (!is_same_id && !asked_again && clue->generation == before->generation &&
            clue->at - before->at < SECOND / 2 && (clue->at != before->at || clue->member_id != NULL))
            return true;
        if (!is_same_id && before->member_id != NULL)
            g_hash_table_add(given_up, (void *)before->member_id);
        if (g_hash_table_contains(given_up, clue->member_id))
            return true;
    }
    return false;
}

static int compare_pointed_times(const void *a, const void *b)
{
    const Clue *left = *(const Clue *const *)a;
    const Clue *right = *(const Clue *const *)b;
    return (left->at > right->at) - (left->at < right->at);
}

static bool begins_process(const LogEvidence *evidence, guint from, guint end)
{
    while (from + 1 < end && evidence_clue(evidence, from)->kind == CLUE_NONE)
        from++;
    const ClueKind kind = evidence_clue(evidence, from)->kind;
    return kind == CLUE_CONFIG || kind == CLUE_VERSION || kind == CLUE_STARTED;
}

/* A local clock that is set back for the winter puts two hours on top of each other. */
static void warn_of_set_back(LogEvidence *evidence, guint first, guint end)
{
    for (guint i = first + 1; i < end; i++) {
        const Clue *clue = evidence_clue(evidence, i);
        const LogStream *stream = evidence_stream(evidence, clue->stream);
        if (clue->stream == clue[-1].stream && stream->clock != CLOCK_ZONED &&
            clue[-1].at - clue->at > 30 * MINUTE) {
            g_ptr_array_add(evidence->warnings,
                            g_strdup_printf("time goes back at %s:%" G_GINT64_FORMAT
                                            "; if its clock was changed there, the order of events is wrong, "
                                            "so cut the file at that line",
                                            stream->file->name, clue->line));
            return;
        }
    }
}

/* Time goes back where the next file begins. Lines that are merely shuffled go back far more often. */
static void cut_stream(LogEvidence *evidence, guint first, guint end)
{
    LogStream stream = *evidence_stream(evidence, evidence_clue(evidence, first)->stream);
    g_autoptr(GPtrArray) clues = g_ptr_array_new();
    guint falls = 0;
    for (guint i = first; i < end; i++) {
        g_ptr_array_add(clues, evidence_clue(evidence, i));
        falls += i > first &&
                 evidence_clue(evidence, i)->at < evidence_clue(evidence, i - 1)->at - THREADS_DISORDER;
    }
    if (falls == 0 || 4 * falls > clues->len || stream.is_pod || stream.is_brokers)
        return;
    g_ptr_array_sort(clues, compare_pointed_times);
    const bool is_mixed = clues_are_mixed(clues);
    for (guint i = first + 1; i < end; i++) {
        Clue *clue = evidence_clue(evidence, i);
        clue->stream = clue[-1].stream;
        if (clue->at >= clue[-1].at - THREADS_DISORDER || !(is_mixed || begins_process(evidence, i, end)) ||
            evidence->streams->len >= LIMIT_LOG_STREAMS)
            continue;
        g_autofree char *name =
            g_strdup_printf("%s from line %" G_GINT64_FORMAT, stream.file->pod, clue->line);
        stream.source = g_string_chunk_insert_const(evidence->texts, name);
        stream.is_pod = stream.is_piece = true;
        clue->stream = (int)evidence->streams->len;
        g_array_append_val(evidence->streams, stream);
    }
}

void streams_tidy(LogEvidence *evidence)
{
    find_directions(evidence);
    evidence_sort_by_stream(evidence);
    join_settings(evidence);
    for (guint first = 0, end = 0; first < evidence->clues->len; first = end) {
        while (end < evidence->clues->len &&
               evidence_clue(evidence, end)->stream == evidence_clue(evidence, first)->stream)
            end++;
        cut_stream(evidence, first, end);
        warn_of_set_back(evidence, first, end);
    }
    evidence_sort_by_stream(evidence);
}
