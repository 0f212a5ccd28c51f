#include "diagnose/clues/groups.h"

#include "diagnose/clues/pods.h"

#include <string.h>

#define SAME_MOMENT_IN_LOGS (1500 * MILLISECOND)

static bool lacks_group(const Clue *clue)
{
    return clue->group == NULL && !clue_is_pods(clue) && clue->kind != CLUE_CONFIG;
}

static void place_by_member(const LogEvidence *evidence)
{
    g_autoptr(GHashTable) groups = g_hash_table_new(NULL, NULL);
    for (int pass = 0; pass < 2; pass++) {
        for (guint i = 0; i < evidence->clues->len; i++) {
            Clue *clue = evidence_clue(evidence, i);
            if (clue->member_id != NULL && clue->group != NULL)
                g_hash_table_insert(groups, (void *)clue->member_id, (void *)clue->group);
            else if (clue->member_id != NULL)
                clue->group = g_hash_table_lookup(groups, clue->member_id);
        }
    }
}

/* A line takes the group of the last one of its client that has one, or else of the next. */
static void place_by_neighbours(const LogEvidence *evidence, bool minds_client)
{
    const guint count = evidence->clues->len;
    for (int pass = 0; pass < 2; pass++) {
        g_autoptr(GHashTable) groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (guint i = 0; i < count; i++) {
            Clue *clue = evidence_clue(evidence, pass == 0 ? i : count - 1 - i);
            if (clue_is_coordinators(clue->kind) || (clue->client == NULL && minds_client))
                continue;
            g_autofree char *name =
                g_strdup_printf("%d %s", evidence_pod_of(evidence, clue), minds_client ? clue->client : "");
            if (clue->group != NULL)
                g_hash_table_insert(groups, g_steal_pointer(&name), (void *)clue->group);
            else if (lacks_group(clue) && (minds_client || clue->kind != CLUE_CLOSED))
                clue->group = g_hash_table_lookup(groups, name);
        }
    }
}

/* Whether a coordinator logs `told` at the moment at which a client logs `own`. */
static bool goes_with(const Clue *own, const Clue *told)
{
    if (own->kind == CLUE_POLL_TIMEOUT || own->kind == CLUE_LEAVING)
        return told->kind == CLUE_MEMBER_LEFT;
    if (own->kind == CLUE_FENCED)
        return told->kind == CLUE_MEMBER_FENCED;
    return own->kind == CLUE_EXPELLED && (told->kind == CLUE_MEMBER_EXPIRED || told->kind == CLUE_MEMBER_NEW);
}

static void place_by_moment(const LogEvidence *evidence)
{
    g_autoptr(GPtrArray) told = g_ptr_array_new();
    for (guint i = 0; i < evidence->clues->len; i++)
        if (clue_is_coordinators(evidence_clue(evidence, i)->kind))
            g_ptr_array_add(told, evidence_clue(evidence, i));
    for (guint i = 0; i < evidence->clues->len; i++) {
        Clue *clue = evidence_clue(evidence, i);
        Micros nearest = SAME_MOMENT_IN_LOGS;
        if (!lacks_group(clue))
            continue;
        for (guint j = clues_find_time(told, clue->at - nearest); j < told->len; j++) {
            const Clue *other = told->pdata[j];
            if (other->at > clue->at + nearest)
                break;
            if (goes_with(clue, other) && other->group != NULL) {
                clue->group = other->group;
                nearest = ABS(other->at - clue->at);
            }
        }
    }
}

/* The only group in the logs, or else the only one whose member ids look like the family's; or NULL. */
static const char *only_group(const LogEvidence *evidence, const ClientFamily *family)
{
    const char *only[2] = {NULL, NULL};
    bool are_several[2] = {false, false};
    for (guint i = 0; i < evidence->clues->len; i++) {
        const Clue *clue = evidence_clue(evidence, i);
        const bool is_familys =
            clue->member_id != NULL && strstr(clue->member_id, family->log->lines->default_client_id) != NULL;
        for (int j = 0; j <= is_familys && clue->group != NULL; j++) {
            are_several[j] |= only[j] != NULL && only[j] != clue->group;
            only[j] = clue->group;
        }
    }
    return !are_several[0] ? only[0] : !are_several[1] ? only[1] : NULL;
}

/* Whether only a member of a group logs such a line, so that it is worth telling even without its group. */
static bool needs_group(const Clue *clue)
{
    return clue->kind == CLUE_POLL_TIMEOUT || clue->kind == CLUE_SESSION_LAPSED ||
           clue->kind == CLUE_EXPELLED || clue->kind == CLUE_FENCED || clue->kind == CLUE_FATAL ||
           clue->kind == CLUE_COMMIT_FAILED || clue->kind == CLUE_JOINED ||
           clue->kind == CLUE_COORDINATOR_REFUSES;
}

static void clear_group_clues(void *group)
{
    g_ptr_array_unref(((GroupClues *)group)->clues);
}

/* Lines that name no group are of the one that the user names, unless the logs point to another beside it. */
static const char *guess_group(const LogEvidence *evidence, const ClientFamily *family, const char *wanted)
{
    const char *only = only_group(evidence, family);
    bool is_logged = wanted == NULL;
    for (guint i = 0; i < evidence->clues->len && !is_logged; i++)
        is_logged = evidence_clue(evidence, i)->group == wanted;
    return is_logged && only != NULL ? only : wanted;
}

static void place_the_rest(const LogEvidence *evidence, const char *wanted)
{
    g_autoptr(GHashTable) guesses = g_hash_table_new(NULL, NULL);
    for (const ClientFamily *const *family = CLIENT_FAMILIES; *family != NULL; family++)
        if ((*family)->log->lines != NULL)
            g_hash_table_insert(guesses, (void *)*family, (void *)guess_group(evidence, *family, wanted));
    for (guint i = 0; i < evidence->clues->len; i++) {
        Clue *clue = evidence_clue(evidence, i);
        if (!lacks_group(clue) || clue->family == NULL || clue->kind == CLUE_CLOSED)
            continue;

        if (needs_group(clue) || clue->kind == CLUE_COORDINATOR_DOWN || clue->kind == CLUE_COORDINATOR_LOST)
            clue->group = g_hash_table_lookup(guesses, clue->family);
        evidence_pod(evidence, evidence_pod_of(evidence, clue))->is_group_guessed |= clue->group != NULL;
    }
}

GArray *groups_sort_out(LogEvidence *evidence, const char *wanted)
{
    wanted = wanted != NULL ? g_string_chunk_insert_const(evidence->texts, wanted) : NULL;
    place_by_member(evidence);
    place_by_neighbours(evidence, true);
    place_by_neighbours(evidence, false);
    place_by_moment(evidence);
    place_by_neighbours(evidence, false);
    place_the_rest(evidence, wanted);
    GArray *groups = g_array_new(FALSE, FALSE, sizeof(GroupClues));
    g_array_set_clear_func(groups, clear_group_clues);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < evidence->clues->len; i++) {
        Clue *clue = evidence_clue(evidence, i);
        const bool is_nameless =
            needs_group(clue) || (clue->kind == CLUE_COORDINATOR_DOWN && clue->client != NULL);
        if (clue_is_pods(clue) || (wanted != NULL && clue->group != wanted) ||
            (clue->group == NULL && !is_nameless))
            continue;
        if (table_number(numbers, clue->group) < 0) {
            table_set_number(numbers, clue->group, (int)groups->len);
            g_array_append_vals(groups, &(GroupClues){clue->group, g_ptr_array_new()}, 1);
        }
        g_ptr_array_add(g_array_index(groups, GroupClues, table_number(numbers, clue->group)).clues, clue);
    }
    return groups;
}
