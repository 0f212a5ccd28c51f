/* No fix is offered before it has been played. A fix must first help by its finding's own measure. Then the
 * whole check is made again with it, as the user would with --set, and must show that finding gone, no new
 * one, and no run that is worse. Where every fix that helps brings a new finding, it is tried together with
 * that finding's fix. */
#include "engine/text_list.h"
#include "study/check/internal.h"

#include <string.h>

enum { MOST_JOINED_FIXES = 3 };

/* Some edits, and the service with them. */
typedef struct Candidate {
    GArray *edits;
    GPtrArray *remarks;
    Audit *after; /* NULL if the edits do not apply, or there was no allowance for them */
    double value; /* of the case's measure */
    bool is_measured;
    bool helps;
} Candidate;

void candidate_free(Candidate *candidate)
{
    if (candidate == NULL)
        return;
    g_array_unref(candidate->edits);
    g_ptr_array_unref(candidate->remarks);
    g_clear_pointer(&candidate->after, audit_free);
    g_free(candidate);
}

static Candidate *candidate_new(void)
{
    Candidate *candidate = g_new(Candidate, 1);
    *candidate = (Candidate){.edits = edits_new(), .remarks = g_ptr_array_new_with_free_func(g_free)};
    return candidate;
}

static void add_lines(GPtrArray *lines, const GPtrArray *more)
{
    for (guint i = 0; i < more->len; i++)
        g_ptr_array_add(lines, g_strdup(more->pdata[i]));
}

static void candidate_add(Candidate *candidate, const GArray *edits, const char *remark)
{
    for (guint i = 0; i < edits->len; i++)
        edits_add(candidate->edits, g_array_index(edits, Edit, i).place, g_array_index(edits, Edit, i).value);
    if (remark != NULL)
        g_ptr_array_add(candidate->remarks, g_strdup(remark));
}

static void open_candidate(const Audit *audit, Case *item, Candidate *candidate)
{
    const int refusals = audit->allowance->refusals;
    candidate->after = audit_with(audit, candidate->edits);
    item->is_untried |= audit->allowance->refusals > refusals;
}

/* Whether it helps by the case's own measure, which is played only once. */
static bool helps(const Audit *audit, Case *item, Candidate *candidate)
{
    if (candidate == NULL || candidate->after == NULL)
        return false;
    const int refusals = audit->allowance->refusals;
    if (!candidate->is_measured) {
        candidate->value = proof_measure(&item->proof, audit, candidate->after);
        candidate->helps =
            item->trial != NULL ||
            (proof_holds(&item->proof, audit, candidate->value) &&
             (!item->proof.may_be_luck || proof_is_beyond_chance(&item->proof, audit, candidate->after)));
    }
    candidate->is_measured = true;
    item->is_untried |= !candidate->helps && audit->allowance->refusals > refusals;
    return candidate->helps;
}

/* NULL if the case has no such remedy, or it repeats an earlier one. */
static Candidate *candidate_of(const Audit *audit, Case *item, int remedy)
{
    if (item->remedies[remedy] == NULL)
        return NULL;
    for (int earlier = 0; earlier < remedy; earlier++)
        if (item->remedies[earlier] != NULL && edits_equal(item->remedies[earlier], item->remedies[remedy]))
            return NULL;
    if (item->candidates[remedy] == NULL) {
        item->candidates[remedy] = candidate_new();
        candidate_add(item->candidates[remedy], item->remedies[remedy], item->remarks[remedy]);
        open_candidate(audit, item, item->candidates[remedy]);
    }
    return item->candidates[remedy];
}

static Candidate *first_helpful_remedy(const Audit *audit, Case *item)
{
    for (int remedy = 0; remedy < MOST_REMEDIES; remedy++)
        if (helps(audit, item, candidate_of(audit, item, remedy)))
            return item->candidates[remedy];
    return NULL;
}

/* NULL for a finding that has no fixes to try. */
static Case *case_of(const Audit *audit, const Finding *finding)
{
    for (guint i = 0; i < audit->cases->len; i++)
        if (((Case *)audit->cases->pdata[i])->finding == finding)
            return audit->cases->pdata[i];
    return NULL;
}

bool finding_stands(const Audit *audit, const Finding *finding)
{
    Case *item = case_of(audit, finding);
    return item == NULL || !item->proof.or_drop || first_helpful_remedy(audit, item) != NULL;
}

void case_adopt(Audit *audit, Finding *finding, const Audit *after, const Finding *twin)
{
    Case *shown = case_of(after, twin);
    const Candidate *helpful = shown != NULL ? first_helpful_remedy(after, shown) : NULL;
    if (helpful == NULL)
        return;
    Case *item = case_new(audit, finding, shown->proof);
    g_autofree char *trial = proof_tell(&shown->proof, after, helpful->after, helpful->value);
    item->trial = g_strconcat("with that mended, ", trial, NULL);
    item->proof.or_drop = false;
    for (guint i = 0; i < helpful->edits->len; i++)
        case_edit_place(item, 0, g_array_index(helpful->edits, Edit, i).place,
                        g_array_index(helpful->edits, Edit, i).value);
    if (helpful->remarks->len > 0)
        case_remark(item, 0, helpful->remarks->pdata[0]);
}

/* A service can have several refusals, notes on its files and missed targets, each about its own setting. */
static bool is_same_trouble(const Finding *one, const Finding *other)
{
    return strcmp(one->id, other->id) == 0 &&
           (!one->is_one_of_many || strcmp(one->setting, other->setting) == 0);
}

/* The gravest finding that the service has only with the fix, or that the fix makes graver. */
static const Finding *find_raised(const Audit *audit, const Candidate *candidate)
{
    const Audit *after = candidate->after;
    const Finding *raised = NULL;
    for (guint i = 0; i < after->findings->len; i++) {
        const Finding *finding = after->findings->pdata[i];
        bool is_new = raised == NULL || finding->severity > raised->severity;
        for (guint j = 0; j < audit->findings->len && is_new; j++) {
            const Finding *known = audit->findings->pdata[j];
            is_new = !is_same_trouble(known, finding) || known->severity < finding->severity;
        }
        if (is_new && !finding_was_hidden(audit, finding, candidate->edits) && finding_stands(after, finding))
            raised = finding;
    }
    return raised;
}

static int count_like(const Audit *audit, const Finding *finding)
{
    int count = 0;
    for (guint i = 0; i < audit->findings->len; i++)
        count += is_same_trouble(audit->findings->pdata[i], finding) &&
                 finding_stands(audit, audit->findings->pdata[i]);
    return count;
}

static bool share_a_place(const GArray *one, const GArray *other)
{
    for (guint i = 0; i < one->len; i++)
        for (guint j = 0; j < other->len; j++)
            if (strcmp(g_array_index(one, Edit, i).place, g_array_index(other, Edit, j).place) == 0)
                return true;
    return false;
}

/* The candidate together with the fix of the finding that it raises; NULL if there is no such fix. */
static Candidate *join_fixes(const Candidate *candidate, const Finding *raised)
{
    Case *item = case_of(candidate->after, raised);
    const Candidate *second = item != NULL ? first_helpful_remedy(candidate->after, item) : NULL;
    const GArray *edits = second != NULL ? second->edits : raised->edits;
    if (edits->len == 0 || share_a_place(candidate->edits, edits))
        return NULL;
    Candidate *joined = candidate_new();
    g_autofree char *keys = edits_describe(edits);
    g_autofree char *reason = g_strdup_printf("Without %s, the rest would raise %s.", keys, raised->id);
    candidate_add(joined, candidate->edits, NULL);
    add_lines(joined->remarks, candidate->remarks);
    candidate_add(joined, edits, reason);
    if (second != NULL)
        add_lines(joined->remarks, second->remarks);
    return joined;
}

static void offer(Audit *audit, const Case *item, const Candidate *candidate, bool is_checked_in_full)
{
    Finding *finding = item->finding;
    for (guint i = 0; i < candidate->edits->len; i++)
        finding_add_fix(audit, finding, &g_array_index(candidate->edits, Edit, i));
    add_lines(finding->fix, candidate->remarks);
    g_autofree char *result = item->trial != NULL
                                  ? g_strdup(item->trial)
                                  : proof_tell(&item->proof, audit, candidate->after, candidate->value);
    finding->trial = g_strconcat(
        result, is_checked_in_full ? "" : " Not every drill was played with it; --effort allows more.", NULL);
    g_ptr_array_set_size(finding->rejected, 0);
    hidden_reveal(audit, candidate->after, candidate->edits, finding);
}

/* Offers the candidate if it is sound. If it raises a finding that has a fix, the two are added to `joined`.
 */
static bool vet(Audit *audit, const Case *item, const Candidate *candidate, GPtrArray *joined)
{
    const Finding *finding = item->finding;
    audit_diagnose(candidate->after);
    const int refusals = audit->allowance->refusals;
    /* A note on the user's files stays until they are edited, which no --set stands for. */
    const bool is_cured =
        finding->is_about_files || count_like(candidate->after, finding) < count_like(audit, finding);
    const Finding *raised = is_cured ? find_raised(audit, candidate) : NULL;
    g_autofree char *harm = is_cured ? proof_find_harm(&item->proof, audit, candidate->after) : NULL;
    if (is_cured && raised == NULL && harm == NULL) {
        offer(audit, item, candidate,
              audit_is_whole(candidate->after) && audit->allowance->refusals == refusals);
        return true;
    }
    g_autofree char *keys = edits_describe(candidate->edits);
    g_ptr_array_add(finding->rejected, harm != NULL ? g_strdup_printf("%s %s.", keys, harm)
                                       : is_cured   ? g_strdup_printf("%s raises %s.", keys, raised->id)
                                                  : g_strdup_printf("%s helps, but does not end it.", keys));
    Candidate *both =
        raised != NULL && joined->len < MOST_JOINED_FIXES ? join_fixes(candidate, raised) : NULL;
    if (both != NULL)
        g_ptr_array_add(joined, both);
    return false;
}

/* It is quickly seen that a fix uses up the headroom, and such a fix is unlikely to stand by itself. */
static bool costs_headroom(const Audit *audit, const Candidate *candidate)
{
    return candidate != NULL && candidate->after != NULL && margin_of_rate(audit->bench).load <= TIGHT_LOAD &&
           margin_of_rate(candidate->after->bench).load > TIGHT_LOAD;
}

static void choose_fix(Audit *audit, Case *item)
{
    g_autoptr(GPtrArray) joined = g_ptr_array_new_with_free_func((GDestroyNotify)candidate_free);
    for (int turn = 0; turn < 2 * MOST_REMEDIES; turn++) {
        Candidate *candidate = candidate_of(audit, item, turn % MOST_REMEDIES);
        if (costs_headroom(audit, candidate) == (turn >= MOST_REMEDIES) && helps(audit, item, candidate) &&
            vet(audit, item, candidate, joined))
            return;
    }
    for (guint i = 0; i < joined->len; i++) {
        Candidate *candidate = joined->pdata[i];
        open_candidate(audit, item, candidate);
        if (helps(audit, item, candidate) && vet(audit, item, candidate, joined))
            return;
    }
}

static int gravest_first(const void *a, const void *b)
{
    return (int)(*(Case *const *)b)->finding->severity - (int)(*(Case *const *)a)->finding->severity;
}

void cases_prove(Audit *audit)
{
    g_ptr_array_sort(audit->cases, gravest_first);
    /* A fix is judged against the findings that stand, so those are settled first. */
    for (guint i = 0; i < audit->cases->len;) {
        Case *item = audit->cases->pdata[i];
        const bool is_dropped = !finding_stands(audit, item->finding);
        if (is_dropped && item->is_untried)
            text_list_add_once(audit->left_out, "a possible finding whose fix was to confirm it");
        if (is_dropped) {
            g_ptr_array_remove(audit->findings, item->finding);
            g_ptr_array_remove_index(audit->cases, i);
        } else {
            i++;
        }
    }
    for (guint i = 0; i < audit->cases->len; i++) {
        Case *item = audit->cases->pdata[i];
        if (!audit_ignores(audit, item->finding))
            choose_fix(audit, item);
        /* A line that does nothing can always be removed, even where what it meant would do harm. */
        if (item->finding->is_about_files && item->finding->fix->len == 0 && item->remarks[0] != NULL)
            g_ptr_array_add(item->finding->fix, g_strdup(item->remarks[0]));
        if (item->is_untried && item->finding->trial == NULL) {
            g_autofree char *fixes = g_strdup_printf("fixes for %s", item->finding->id);
            text_list_add_once(audit->left_out, fixes);
        }
        /* What this reveals is added to the cases, and has its turn too. */
        if (i == audit->cases->len - 1)
            hidden_reveal_behind_all(audit);
    }
}
