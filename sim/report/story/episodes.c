/* The episodes in order. When there are many, those of one kind are folded into the first of them. */
#include "report/page/prose.h"
#include "report/story/causes.h"
#include "report/story/disruptions.h"
#include "report/story/failures.h"
#include "report/story/habits.h"
#include "report/story/incidents.h"
#include "report/story/operations.h"
#include "report/story/passage.h"
#include "report/story/sections.h"
#include "report/story/story.h"

#include <math.h>

enum { MOST_UNFOLDED = 7, MOST_PASSAGES = 8, LEAD_WIDTH = 10 };

/* Episodes of one kind, which are told as the first of them. */
typedef struct Fold {
    const Episode *first;
    PassageCost cost;
    int count;
    Micros last_began;
    Micros longest;
} Fold;

static bool is_restart(const Episode *episode)
{
    return episode->restarted && episode->cause == CAUSE_JOINED && episode->reason == JOIN_SUBSCRIBED;
}

static bool are_alike(const Episode *a, const Episode *b)
{
    return a->kind == b->kind && a->cause == b->cause && a->reason == b->reason && a->error == b->error &&
           is_restart(a) == is_restart(b) && a->departure.poll_timeout == b->departure.poll_timeout &&
           a->departure.root.kind == b->departure.root.kind &&
           (a->departure.root.backoffs > 0) == (b->departure.root.backoffs > 0) &&
           (a->doubled > 0) == (b->doubled > 0) && (a->joined_at == NEVER) == (b->joined_at == NEVER) &&
           (a->generation == 1) == (b->generation == 1);
}

/* An episode that a deploy or a change of size set off is told with that, unless it doubled a partition. */
static bool is_told(const Episode *episode)
{
    return episode->operation == NO_OPERATION || episode->doubled > 0;
}

static GArray *fold_episodes(const GArray *episodes, bool is_apart)
{
    GArray *folds = g_array_new(FALSE, FALSE, sizeof(Fold));
    guint told = 0;
    for (guint i = 0; i < episodes->len; i++)
        told += is_told(&g_array_index(episodes, Episode, i));
    for (guint i = 0; i < episodes->len; i++) {
        const Episode *episode = &g_array_index(episodes, Episode, i);
        if (!is_told(episode) && !is_apart)
            continue;
        guint place = told > MOST_UNFOLDED && !is_apart ? 0 : folds->len;
        while (place < folds->len && !are_alike(g_array_index(folds, Fold, place).first, episode))
            place++;
        if (place == folds->len)
            g_array_append_vals(folds, &(Fold){.first = episode}, 1);
        Fold *fold = &g_array_index(folds, Fold, place);
        fold->count++;
        fold->last_began = episode->began;
        fold->longest = MAX(fold->longest, episode->rebalancing);
        if (episode->operation != NO_OPERATION && !is_apart)
            continue; /* its cost is told with its operation */
        fold->cost.idle_s += episode->idle_s;
        fold->cost.repeats += episode->repeats;
        fold->cost.moved += episode->moved;
    }
    return folds;
}

static void append_rebalance(GString *text, const Lineup *lineup, const Episode *episode)
{
    const Text length = units_readable(episode->rebalancing);
    const char *interruption =
        episode->began + episode->rebalancing < lineup->duration ? "was cut short" : "was still going on";
    if (episode->joined_at == NEVER) {
        g_string_append_printf(text, " That join phase %s after %s.", interruption, length.text);
        return;
    }
    g_autofree char *wait = story_wait(lineup, episode);
    g_string_append_printf(text, " %s %d (%s) ", episode->leader != TRACE_NOBODY ? "Generation" : "Epoch",
                           episode->generation, prose_count(episode->members, "member").text);
    g_string_append_printf(text, "%s %s", episode->ended != NEVER ? "took" : "was not yet stable after",
                           length.text);
    g_string_append_printf(text, "%s%s.", wait != NULL ? ", waiting for " : "", wait != NULL ? wait : "");
}

static void append_outcome(GString *text, const Lineup *lineup, const Episode *episode)
{
    if (episode->kind == EPISODE_STATIC_RETURN)
        g_string_append(text, " That needs no rebalance.");
    else if (episode->kind == EPISODE_FAILOVER && episode->ended != NEVER)
        g_string_append(text, " A failover alone needs no rebalance.");
    else if (episode->kind == EPISODE_EMPTIED)
        g_string_append(text, " The group was left empty.");
    else if (episode->kind == EPISODE_REBALANCE)
        append_rebalance(text, lineup, episode);
    story_append_habits(text, lineup, episode);
    if (episode->doubled > 0) {
        g_autofree char *partition = lineup_partition_name(lineup, episode->doubling.partition);
        g_string_append_printf(text, " The leader, %s, gave %s to BOTH %s and %s",
                               story_name(lineup, episode->leader), partition,
                               lineup->consumers[episode->doubling.owners[0]].name,
                               lineup->consumers[episode->doubling.owners[1]].name);
        if (episode->doubled > 1)
            g_string_append_printf(text, ", and doubled %d more", episode->doubled - 1);
        g_string_append_c(text, '.');
    }
}

static GString *tell_fold(const Lineup *lineup, const Fold *fold)
{
    g_autofree char *cause = story_cause(lineup, fold->first);
    GString *text = g_string_new("");
    if (lineup->group_count > 1)
        g_string_printf(text, "[%s] ", lineup->groups[fold->first->group].name);
    g_string_append_printf(text, "%s.", cause);
    append_outcome(text, lineup, fold->first);
    if (fold->count > 1) {
        g_string_append_printf(text, " In all, %s like this, the last at %s", units_count(fold->count).text,
                               prose_time(lineup, fold->last_began).text);
        if (episode_is_rebalance(fold->first))
            g_string_append_printf(text, ", took up to %s each", units_readable(fold->longest).text);
        g_string_append_c(text, '.');
    }
    story_append_cost(text, fold->cost, fold->count);
    return text;
}

char *story_episode(const Lineup *lineup, const Episode *episode)
{
    const Fold fold = {
        .first = episode,
        .cost = {.idle_s = episode->idle_s, .repeats = episode->repeats, .moved = episode->moved},
        .count = 1};
    return g_string_free(tell_fold(lineup, &fold), FALSE);
}

/* A double assignment is always told. Of the other episodes, those that cost most are. */
static void add_episodes(GArray *passages, const RunResult *result)
{
    const Lineup *lineup = result->lineup;
    g_autoptr(GArray) folds = fold_episodes(result->episodes, story_tells_episodes_apart(result));
    for (guint i = 0; i < folds->len; i++) {
        const Fold *fold = &g_array_index(folds, Fold, i);
        const Passage passage = {fold->first->began,
                                 passages->len,
                                 fold->count,
                                 fold->first->doubled > 0 ? HUGE_VAL : fold->cost.idle_s,
                                 tell_fold(lineup, fold),
                                 fold->cost.idle_s};
        g_array_append_val(passages, passage);
    }
}

static int compare_weights(const void *a, const void *b)
{
    const Passage *left = a;
    const Passage *right = b;
    return (left->weight < right->weight) - (left->weight > right->weight);
}

static int compare_starts(const void *a, const void *b)
{
    const Passage *left = a;
    const Passage *right = b;
    return left->at != right->at ? (left->at > right->at) - (left->at < right->at)
                                 : (int)left->order - (int)right->order;
}

static void clear_passage(void *passage)
{
    g_string_free(((Passage *)passage)->text, TRUE);
}

EpisodesIdle story_append_episodes(GString *out, const RunResult *result)
{
    const Lineup *lineup = result->lineup;
    g_autoptr(GArray) passages = g_array_new(FALSE, FALSE, sizeof(Passage));
    g_array_set_clear_func(passages, clear_passage);
    story_add_failures(passages, result);
    story_add_operations(passages, result);
    story_add_disruptions(passages, result);
    add_episodes(passages, result);
    double untold = (double)result->episodes_omitted;
    g_array_sort(passages, compare_weights);
    const guint most = lineup->is_excerpt ? 2 * MOST_TOLD_IN_WINDOW : MOST_PASSAGES;
    EpisodesIdle idle = {0};
    for (guint i = 0; i < passages->len; i++) {
        const Passage *passage = &g_array_index(passages, Passage, i);
        untold += i < most ? 0 : passage->count;
        *(i < most ? &idle.told_s : &idle.untold_s) += passage->idle_s;
    }
    g_array_set_size(passages, MIN(passages->len, most));
    g_array_sort(passages, compare_starts);
    if (passages->len > 0)
        g_string_append(out, "\nWhat happened\n");
    for (guint i = 0; i < passages->len; i++) {
        const Passage *passage = &g_array_index(passages, Passage, i);
        story_append_timed(out, lineup, passage->at, passage->text->str);
    }
    g_autofree char *cut_short = g_strdup_printf(
        "So much happened that the counts above stop at %s. The verdict and the totals are of the whole run.",
        prose_time(lineup, MIN(result->told_until, lineup->duration)).text);
    if (result->told_until != NEVER)
        prose_wrap(out, "          ", cut_short);
    if (untold > 0)
        g_string_append_printf(out, "%*s%s more not told here; the trace of --out has them all.\n",
                               LEAD_WIDTH, "", units_count(untold).text);
    return idle;
}
