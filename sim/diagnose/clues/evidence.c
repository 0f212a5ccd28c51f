#include "diagnose/clues/evidence.h"

static void clear_pod(void *data)
{
    LogPod *pod = data;
    g_array_unref(pod->moments);
    g_ptr_array_unref(pod->clues);
}

LogEvidence *log_evidence_new(GPtrArray *files)
{
    const LogEvidence evidence = {files,
                                  g_string_chunk_new(1 << 16),
                                  g_array_new(FALSE, FALSE, sizeof(Clue)),
                                  g_array_new(FALSE, FALSE, sizeof(NamedPartition)),
                                  g_array_new(FALSE, FALSE, sizeof(LoggedSetting)),
                                  g_array_new(FALSE, FALSE, sizeof(LogStream)),
                                  g_array_new(FALSE, FALSE, sizeof(LogPod)),
                                  .warnings = g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(evidence.pods, clear_pod);
    return g_memdup2(&evidence, sizeof evidence);
}

void log_evidence_free(LogEvidence *evidence)
{
    g_ptr_array_unref(evidence->files);
    g_string_chunk_free(evidence->texts);
    g_array_unref(evidence->clues);
    g_array_unref(evidence->partitions);
    g_array_unref(evidence->settings);
    g_array_unref(evidence->streams);
    g_array_unref(evidence->pods);
    g_ptr_array_unref(evidence->warnings);
    g_free(evidence);
}

void evidence_drop_clues(LogEvidence *evidence)
{
    guint kept = 0;
    for (guint i = 0; i < evidence->clues->len; i++)
        if (evidence_clue(evidence, i)->stream != NO_STREAM)
            *evidence_clue(evidence, kept++) = *evidence_clue(evidence, i);
    g_array_set_size(evidence->clues, kept);
}

/* The clues of one record keep their order even where the records come newest first. */
static int compare_writing(const void *a, const void *b, void *evidence)
{
    const Clue *left = a;
    const Clue *right = b;
    if (left->stream != right->stream)
        return left->stream - right->stream;
    if (left->line != right->line && evidence_stream(evidence, left->stream)->is_newest_first)
        return left->line < right->line ? 1 : -1;
    return (left->order > right->order) - (left->order < right->order);
}

static int compare_clue_times(const void *a, const void *b, void *evidence)
{
    const Clue *left = a;
    const Clue *right = b;
    if (left->at != right->at)
        return left->at > right->at ? 1 : -1;
    return compare_writing(a, b, evidence);
}

void evidence_sort_by_stream(LogEvidence *evidence)
{
    g_array_sort_with_data(evidence->clues, compare_writing, evidence);
}

void evidence_sort_by_time(LogEvidence *evidence)
{
    g_array_sort_with_data(evidence->clues, compare_clue_times, evidence);
}

guint clues_find_time(const GPtrArray *clues, Micros time)
{
    guint low = 0;
    for (guint high = clues->len; low < high;) {
        const guint middle = low + (high - low) / 2;
        if (((const Clue *)clues->pdata[middle])->at < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
