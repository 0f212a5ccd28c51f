#include "report/story/marks.h"

#include "report/page/prose.h"
#include "report/story/passage.h"

enum { MOST_MARKS_APART = 6 };

static void append_whom(GString *text, const Lineup *lineup, const Mark *mark)
{
    const char *entry = mark->entry != TRACE_NOBODY ? lineup->entries[mark->entry].name : NULL;
    if (mark->consumer != TRACE_NOBODY && mark->count == 1) {
        const LineupConsumer *consumer = &lineup->consumers[mark->consumer];
        g_string_append_printf(text, " %s",
                               mark->kind == MARK_STALL ? consumer->name
                                                        : lineup->processes[consumer->process].name);
    } else if (mark->consumer != TRACE_NOBODY) {
        g_string_append_printf(text, " %s%s%s", prose_count(mark->count, "pod").text,
                               entry != NULL ? " of " : "", entry != NULL ? entry : "");
    } else if (mark->broker != TRACE_NOBODY) {
        g_string_append_printf(text, mark->count == 1 ? " %d" : " of %d brokers",
                               mark->count == 1 ? mark->broker : mark->count);
    } else if (mark->topic != TRACE_NOBODY) {
        g_string_append_printf(text, " %s", lineup->topics[mark->topic].name);
    } else if (mark->dependency != TRACE_NOBODY && mark->dependency < lineup->dependency_count) {
        g_string_append_printf(text, " %s", lineup->dependencies[mark->dependency].name);
    } else if (entry != NULL) {
        g_string_append_printf(text, " %s", entry);
    }
}

char *story_mark(const Lineup *lineup, const Mark *mark)
{
    GString *text = g_string_new(mark_word(mark->kind));
    append_whom(text, lineup, mark);
    if (mark->kind == MARK_SLOW && mark->factor > 0)
        g_string_append_printf(text, " ×%g", mark->factor);
    if (mark->kind == MARK_SCALE || mark->kind == MARK_AUTOSCALE || mark->kind == MARK_ADD_PARTITIONS)
        g_string_append_printf(text, " to %d", mark->size);
    return g_string_free(text, FALSE);
}

static void tell_tally(GString *out, const Lineup *lineup, const MarkTally *tally)
{
    const Mark *first = &tally->first;
    g_autofree char *label = story_mark(lineup, first);
    g_autoptr(GString) text = g_string_new(label);
    if (first->until > first->at && first->until != NEVER && first->kind != MARK_DEPLOY)
        g_string_append_printf(text, " for %s", units_readable(first->until - first->at).text);
    if (tally->count > 1)
        g_string_append_printf(text, ", and %s more", units_count((double)tally->count - 1).text);
    if (tally->count > 1 && tally->longest > 0 && first->kind != MARK_DEPLOY)
        g_string_append_printf(text, ", for up to %s", units_readable(tally->longest).text);
    if (tally->count > 1)
        g_string_append_printf(text, ", the last at %s", prose_time(lineup, tally->last_at).text);
    story_append_timed(out, lineup, first->at, text->str);
}

static int compare_tallies(const void *a, const void *b)
{
    const Micros left = ((const MarkTally *)a)->first.at;
    const Micros right = ((const MarkTally *)b)->first.at;
    return (left > right) - (left < right);
}

/* The most frequent kinds are each told as the first of them, until few enough lines are left. */
static void choose_folds(const RunResult *result, bool *is_folded)
{
    const MarkTally *tallies = result->mark_tallies;
    for (MarkKind kind = 0; kind < MARK_KIND_COUNT; kind++)
        is_folded[kind] = kind == MARK_GC || result->marked_until != NEVER;
    for (int round = 0; round < MARK_KIND_COUNT; round++) {
        int64_t lines = 0;
        int most = -1;
        for (int kind = 0; kind < MARK_KIND_COUNT; kind++) {
            lines += is_folded[kind] ? tallies[kind].count > 0 : tallies[kind].count;
            most = !is_folded[kind] && (most < 0 || tallies[kind].count > tallies[most].count) ? kind : most;
        }
        if (most < 0 || lines <= (result->lineup->is_excerpt ? MOST_TOLD_IN_WINDOW : MOST_MARKS_APART))
            return;
        is_folded[most] = true;
    }
}

void story_append_marks(GString *out, const RunResult *result)
{
    bool is_folded[MARK_KIND_COUNT];
    choose_folds(result, is_folded);
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(MarkTally));
    for (guint i = 0; i < result->marks->len; i++) {
        const Mark *mark = &g_array_index(result->marks, Mark, i);
        if (!is_folded[mark->kind])
            g_array_append_vals(lines, &(MarkTally){.count = 1, .first = *mark}, 1);
    }
    for (MarkKind kind = 0; kind < MARK_KIND_COUNT; kind++)
        if (is_folded[kind] && result->mark_tallies[kind].count > 0)
            g_array_append_val(lines, result->mark_tallies[kind]);
    g_array_sort(lines, compare_tallies);
    if (lines->len > 0)
        g_string_append(out, "\nWhat was played\n");
    for (guint i = 0; i < lines->len; i++)
        tell_tally(out, result->lineup, &g_array_index(lines, MarkTally, i));
}
