#include "study/check/fixes/try_fixes.h"

#include "engine/text_list.h"
#include "study/check/fixes/fix_test.h"
#include "study/check/fixes/masked.h"
#include "study/check/fixes/side_effects.h"
#include "study/check/fixes/wording.h"
#include "study/check/load.h"
#include "study/check/proposals.h"
#include "study/check/seeds.h"

#include <string.h>

enum { MOST_JOINED_FIXES = 3 };

static void add_lines(GPtrArray *lines, const GPtrArray *more)
{
    for (guint i = 0; i < more->len; i++)
        g_ptr_array_add(lines, g_strdup(more->pdata[i]));
}

static void tried_fix_add(TriedFix *tried, const Overrides *edits, const char *remark)
{
    edits_put_all(tried->edits, edits);
    if (remark != NULL)
        g_ptr_array_add(tried->remarks, g_strdup(remark));
}

static void open_check_with_fix(const ServiceCheck *check, Proposals *fixes, TriedFix *tried)
{
    const int shortfalls = check->budget->shortfalls;
    tried->after = check_with_edits(check, tried->edits);
    fixes->is_untried |= check->budget->shortfalls > shortfalls;
}

/* Whether the fix passes its finding's own test, which is made only once. `tried` may be NULL. */
static bool helps(const ServiceCheck *check, Proposals *fixes, TriedFix *tried)
{
    if (tried == NULL || tried->after == NULL)
        return false;
    const int shortfalls = check->budget->shortfalls;
    if (!tried->is_measured) {
        tried->value = fix_test_measure(&fixes->test, check, tried->after);
        tried->helps =
            fixes->trial != NULL || (fix_test_passes(&fixes->test, check, tried->value) &&
                                     (!fixes->test.needs_other_seeds ||
                                      fix_test_is_beyond_chance(&fixes->test, check, tried->after)));
    }
    tried->is_measured = true;
    fixes->is_untried |= !tried->helps && check->budget->shortfalls > shortfalls;
    return tried->helps;
}

/* NULL if nothing was proposed at that rank, or the same as at an earlier one. */
static TriedFix *tried_fix_at(const ServiceCheck *check, Proposals *fixes, int rank)
{
    if (fixes->edits_by_rank[rank] == NULL)
        return NULL;
    for (int earlier = 0; earlier < rank; earlier++)
        if (fixes->edits_by_rank[earlier] != NULL &&
            edits_equal(fixes->edits_by_rank[earlier], fixes->edits_by_rank[rank]))
            return NULL;
    if (fixes->tried_by_rank[rank] == NULL) {
        fixes->tried_by_rank[rank] = tried_fix_new();
        tried_fix_add(fixes->tried_by_rank[rank], fixes->edits_by_rank[rank], fixes->remarks[rank]);
        open_check_with_fix(check, fixes, fixes->tried_by_rank[rank]);
    }
    return fixes->tried_by_rank[rank];
}

static TriedFix *first_helpful_fix(const ServiceCheck *check, Proposals *fixes)
{
    for (int rank = 0; rank < MOST_RANKS; rank++)
        if (helps(check, fixes, tried_fix_at(check, fixes, rank)))
            return fixes->tried_by_rank[rank];
    return NULL;
}

/* NULL for a finding that has no fixes to try. */
static Proposals *proposals_of(const ServiceCheck *check, const Finding *finding)
{
    for (guint i = 0; i < check->proposals->len; i++)
        if (((Proposals *)check->proposals->pdata[i])->finding == finding)
            return check->proposals->pdata[i];
    return NULL;
}

bool finding_stands(const ServiceCheck *check, const Finding *finding)
{
    Proposals *fixes = proposals_of(check, finding);
    return fixes == NULL || !fixes->test.confirms_finding || first_helpful_fix(check, fixes) != NULL;
}

void adopt_fix(ServiceCheck *check, Finding *finding, const ServiceCheck *after, const Finding *twin)
{
    Proposals *shown = proposals_of(after, twin);
    const TriedFix *helpful = shown != NULL ? first_helpful_fix(after, shown) : NULL;
    if (helpful == NULL)
        return;
    Proposals *fixes = proposals_new(check, finding, shown->test);
    g_autofree char *trial = fix_test_describe(&shown->test, after, helpful->after, helpful->value);
    fixes->trial = g_strconcat("with that mended, ", trial, NULL);
    fixes->test.confirms_finding = false;
    for (guint i = 0; i < helpful->edits->len; i++)
        propose_edit(fixes, 0, overrides_at(helpful->edits, i));
    if (helpful->remarks->len > 0)
        propose_remark(fixes, 0, helpful->remarks->pdata[0]);
}

/* A service can have several refusals, notes on its files and missed targets, each about its own setting. */
static bool is_same_trouble(const Finding *one, const Finding *other)
{
    return strcmp(one->id, other->id) == 0 &&
           (!one->is_one_of_many || strcmp(one->setting, other->setting) == 0);
}

/* The gravest finding that the service has only with the fix, or that the fix makes graver. */
static const Finding *find_raised(const ServiceCheck *check, const TriedFix *tried)
{
    const ServiceCheck *after = tried->after;
    const Finding *raised = NULL;
    for (guint i = 0; i < after->findings->len; i++) {
        const Finding *finding = after->findings->pdata[i];
        bool is_new = raised == NULL || finding->severity > raised->severity;
        for (guint j = 0; j < check->findings->len && is_new; j++) {
            const Finding *known = check->findings->pdata[j];
            is_new = !is_same_trouble(known, finding) || known->severity < finding->severity;
        }
        if (is_new && !finding_was_masked(check, finding, tried->edits) && finding_stands(after, finding))
            raised = finding;
    }
    return raised;
}

static int count_like(const ServiceCheck *check, const Finding *finding)
{
    int count = 0;
    for (guint i = 0; i < check->findings->len; i++)
        count += is_same_trouble(check->findings->pdata[i], finding) &&
                 finding_stands(check, check->findings->pdata[i]);
    return count;
}

static bool share_a_place(const Overrides *one, const Overrides *other)
{
    for (guint i = 0; i < one->len; i++)
        if (edits_change(other, overrides_at(one, i)->key))
            return true;
    return false;
}

/* The fix together with the fix of the finding that it raises; NULL if there is no such fix. */
static TriedFix *join_fixes(const TriedFix *tried, const Finding *raised)
{
    Proposals *fixes = proposals_of(tried->after, raised);
    const TriedFix *second = fixes != NULL ? first_helpful_fix(tried->after, fixes) : NULL;
    const Overrides *edits = second != NULL ? second->edits : raised->edits;
    if (edits->len == 0 || share_a_place(tried->edits, edits))
        return NULL;
    TriedFix *joined = tried_fix_new();
    g_autofree char *keys = edits_describe(edits);
    g_autofree char *reason = g_strdup_printf("Without %s, the rest would raise %s.", keys, raised->id);
    tried_fix_add(joined, tried->edits, NULL);
    add_lines(joined->remarks, tried->remarks);
    tried_fix_add(joined, edits, reason);
    if (second != NULL)
        add_lines(joined->remarks, second->remarks);
    return joined;
}

static void offer(ServiceCheck *check, const Proposals *fixes, const TriedFix *tried, bool is_checked_in_full)
{
    Finding *finding = fixes->finding;
    for (guint i = 0; i < tried->edits->len; i++)
        finding_add_fix(check, finding, overrides_at(tried->edits, i));
    add_lines(finding->fix, tried->remarks);
    g_autofree char *result = fixes->trial != NULL
                                  ? g_strdup(fixes->trial)
                                  : fix_test_describe(&fixes->test, check, tried->after, tried->value);
    finding->trial = g_strconcat(
        result, is_checked_in_full ? "" : " Not every drill was played with it; --effort allows more.", NULL);
    g_ptr_array_set_size(finding->rejected, 0);
    report_masked_by_fix(check, tried->after, tried->edits, finding);
    check_other_seeds_of_fix(check, tried->after, finding);
}

/* Offers the fix if it is sound. If it raises a finding that has a fix, the two are added to `joined`.
 */
static bool offer_if_sound(ServiceCheck *check, const Proposals *fixes, const TriedFix *tried,
                           GPtrArray *joined)
{
    const Finding *finding = fixes->finding;
    check_diagnose(tried->after);
    const int shortfalls = check->budget->shortfalls;
    /* A note on the user's files stays until they are edited, which no --set stands for. */
    const bool is_cured =
        finding->is_about_files || count_like(tried->after, finding) < count_like(check, finding);
    const Finding *raised = is_cured ? find_raised(check, tried) : NULL;
    g_autofree char *side_effect = is_cured ? fix_side_effect(&fixes->test, check, tried->after) : NULL;
    if (is_cured && raised == NULL && side_effect == NULL) {
        offer(check, fixes, tried,
              check_is_complete(tried->after) && check->budget->shortfalls == shortfalls);
        return true;
    }
    g_autofree char *keys = edits_describe(tried->edits);
    g_ptr_array_add(finding->rejected, side_effect != NULL ? g_strdup_printf("%s %s.", keys, side_effect)
                                       : is_cured ? g_strdup_printf("%s raises %s.", keys, raised->id)
                                                  : g_strdup_printf("%s helps, but does not end it.", keys));
    TriedFix *both = raised != NULL && joined->len < MOST_JOINED_FIXES ? join_fixes(tried, raised) : NULL;
    if (both != NULL)
        g_ptr_array_add(joined, both);
    return false;
}

/* A fix that uses up the headroom is unlikely to be sound by itself, and that is cheap to find out. */
static bool costs_headroom(const ServiceCheck *check, const TriedFix *tried)
{
    return tried != NULL && tried->after != NULL && service_capacity(check->service).load <= TIGHT_LOAD &&
           service_capacity(tried->after->service).load > TIGHT_LOAD;
}

/* The ranks are gone through twice: first for the fixes that keep the headroom, and then for those that do
 * not. Fixes that were joined with another come last. */
static void choose_fix(ServiceCheck *check, Proposals *fixes)
{
    g_autoptr(GPtrArray) joined = g_ptr_array_new_with_free_func((GDestroyNotify)tried_fix_free);
    for (int turn = 0; turn < 2 * MOST_RANKS; turn++) {
        TriedFix *tried = tried_fix_at(check, fixes, turn % MOST_RANKS);
        if (costs_headroom(check, tried) == (turn >= MOST_RANKS) && helps(check, fixes, tried) &&
            offer_if_sound(check, fixes, tried, joined))
            return;
    }
    for (guint i = 0; i < joined->len; i++) {
        TriedFix *tried = joined->pdata[i];
        open_check_with_fix(check, fixes, tried);
        if (helps(check, fixes, tried) && offer_if_sound(check, fixes, tried, joined))
            return;
    }
}

static int gravest_first(const void *a, const void *b)
{
    return (int)(*(Proposals *const *)b)->finding->severity -
           (int)(*(Proposals *const *)a)->finding->severity;
}

void check_try_fixes(ServiceCheck *check)
{
    g_ptr_array_sort(check->proposals, gravest_first);
    /* A fix is judged against the findings that stand, so those are settled first. */
    for (guint i = 0; i < check->proposals->len;) {
        Proposals *fixes = check->proposals->pdata[i];
        const bool is_dropped = !finding_stands(check, fixes->finding);
        if (is_dropped && fixes->is_untried)
            text_list_add_once(check->left_out, "a possible finding whose fix was to confirm it");
        if (is_dropped) {
            g_ptr_array_remove(check->findings, fixes->finding);
            g_ptr_array_remove_index(check->proposals, i);
        } else {
            i++;
        }
    }
    for (guint i = 0; i < check->proposals->len; i++) {
        Proposals *fixes = check->proposals->pdata[i];
        if (!check_ignores(check, fixes->finding))
            choose_fix(check, fixes);
        /* A line that does nothing can always be removed, even where what it meant would do harm. */
        if (fixes->finding->is_about_files && fixes->finding->fix->len == 0 && fixes->remarks[0] != NULL)
            g_ptr_array_add(fixes->finding->fix, g_strdup(fixes->remarks[0]));
        if (fixes->is_untried && fixes->finding->trial == NULL) {
            g_autofree char *phrase = g_strdup_printf("fixes for %s", fixes->finding->id);
            text_list_add_once(check->left_out, phrase);
        }
        /* What this reveals is added to the proposals, and has its turn too. */
        if (i == check->proposals->len - 1)
            report_masked_by_all_fixes(check);
    }
}
