#include "diagnose/history/id_matching.h"

/* A client's line and the coordinator's for the same request are no further apart than this. */
#define PAIRED_WITHIN (1500 * MILLISECOND)

/* A member that hears of its expulsion later than this is not paired with it. */
#define LONGEST_ABSENCE (30 * MINUTE)

typedef struct IdMatching {
    const GroupIncident *incident;
    GHashTable *owners;
    GHashTable *paired;  /* the clients' lines that have been used */
    Micros *first_named; /* by life: when it first logged an id of its own, or NEVER */
} IdMatching;

static int owner_of(const IdMatching *matching, const Clue *clue)
{
    return clue->member_id != NULL ? table_number(matching->owners, clue->member_id) : NOT_LOGGED;
}

static bool is_own_line(const Clue *clue)
{
    return clue->life != NOT_LOGGED;
}

/* A client that logs no joins may still log that it has found its coordinator, just before its first. */
static bool answers(const Clue *told, const Clue *own)
{
    if (told->kind == CLUE_MEMBER_NEW)
        return (own->kind == CLUE_JOINING ||
                (own->kind == CLUE_COORDINATOR_FOUND && !own->family->log->lines->logs_joins)) &&
               own->at < told->at + PAIRED_WITHIN / 3;
    if (told->kind == CLUE_MEMBER_FENCED)
        return own->kind == CLUE_FENCED;
    return own->kind == CLUE_POLL_TIMEOUT ||
           (own->kind == CLUE_LEAVING && own->motive != MOTIVE_POLL_TIMEOUT);
}

/* The nearest unused line that may be the client's side of `told`. `has_id` is by life, and may be NULL. */
static const Clue *find_partner(const IdMatching *matching, const Clue *told, const bool *has_id)
{
    const GPtrArray *clues = matching->incident->clues;
    const Clue *best = NULL;
    for (guint i = clues_find_time(clues, told->at - PAIRED_WITHIN); i < clues->len; i++) {
        const Clue *own = clues->pdata[i];
        if (own->at > told->at + PAIRED_WITHIN)
            break;
        if (!is_own_line(own) || !answers(told, own) || g_hash_table_contains(matching->paired, own) ||
            (has_id != NULL ? has_id[own->life] ||
                                  (matching->first_named[own->life] != NEVER && own->kind == CLUE_JOINING)
                            : matching->first_named[own->life] <= own->at))
            continue;
        if (best == NULL || ABS(own->at - told->at) < ABS(best->at - told->at))
            best = own;
    }
    return best;
}

/* A new id goes to a member that asks to join, and has none. */
static void match_joins(IdMatching *matching)
{
    const GPtrArray *clues = matching->incident->clues;
    g_autofree bool *has_id = g_new0(bool, matching->incident->lives->len + 1);
    for (guint i = 0; i < clues->len; i++) {
        const Clue *clue = clues->pdata[i];
        const int owner = owner_of(matching, clue);
        const Clue *own = clue->kind == CLUE_MEMBER_NEW && owner == NOT_LOGGED
                              ? find_partner(matching, clue, has_id)
                              : NULL;
        if (own != NULL) {
            table_set_number(matching->owners, clue->member_id, own->life);
            has_id[own->life] = true;
        } else if ((clue_is_removal(clue) || clue->kind == CLUE_MEMBER_NEW) && owner != NOT_LOGGED) {
            has_id[owner] = clue->kind == CLUE_MEMBER_NEW;
        } else if (is_own_line(clue) && (clue->kind == CLUE_JOINED || clue->kind == CLUE_EXPELLED ||
                                         clue->kind == CLUE_LEAVING || clue->kind == CLUE_COMMIT_FAILED)) {
            has_id[clue->life] = clue->kind == CLUE_JOINED;
        }
    }
}

static void match_leaves(IdMatching *matching)
{
    const GPtrArray *clues = matching->incident->clues;
    for (guint i = 0; i < clues->len; i++) {
        const Clue *clue = clues->pdata[i];
        if ((clue->kind != CLUE_MEMBER_LEFT && clue->kind != CLUE_MEMBER_FENCED) ||
            owner_of(matching, clue) != NOT_LOGGED)
            continue;
        const Clue *own = find_partner(matching, clue, NULL);
        if (own != NULL) {
            table_set_number(matching->owners, clue->member_id, own->life);
            g_hash_table_add(matching->paired, (void *)own);
        }
    }
}

/* A member that finds itself expelled had the last id to be removed that is nobody else's. It may notice by
 * its own clock a moment before the coordinator does. */
static void match_expulsions(IdMatching *matching)
{
    const GPtrArray *clues = matching->incident->clues;
    g_autoptr(GPtrArray) unclaimed = g_ptr_array_new();
    g_autofree bool *is_out = g_new0(bool, matching->incident->lives->len + 1);
    guint ahead = 0;
    for (guint i = 0; i < clues->len; i++) {
        const Clue *own = clues->pdata[i];
        for (; ahead < clues->len && ((const Clue *)clues->pdata[ahead])->at <= own->at + 2 * PAIRED_WITHIN;
             ahead++) {
            const Clue *told = clues->pdata[ahead];
            if (clue_is_removal(told) && owner_of(matching, told) != NOT_LOGGED)
                is_out[owner_of(matching, told)] = true;
            else if (clue_is_removal(told) && told->kind != CLUE_MEMBER_LEFT)
                g_ptr_array_add(unclaimed, (void *)told);
        }
        if (!is_own_line(own))
            continue;
        if (own->kind == CLUE_JOINED ||
            (own->kind == CLUE_SESSION_LAPSED && own->known->also == CLUE_EXPELLED &&
             !incident_life(matching->incident, own->life)->logs_joins))
            is_out[own->life] = false;
        const bool notices = own->kind == CLUE_EXPELLED || own->kind == CLUE_POLL_TIMEOUT;
        while (notices && !is_out[own->life] && matching->first_named[own->life] > own->at &&
               unclaimed->len > 0) {
            const Clue *told = unclaimed->pdata[unclaimed->len - 1];
            if (own->kind == CLUE_POLL_TIMEOUT && told->kind != CLUE_MEMBER_LATE)
                break;
            g_ptr_array_set_size(unclaimed, (int)unclaimed->len - 1);
            is_out[own->life] =
                owner_of(matching, told) == NOT_LOGGED && own->at - told->at < LONGEST_ABSENCE;
            if (is_out[own->life])
                table_set_number(matching->owners, told->member_id, own->life);
        }
    }
}

/* A client that logs no joins is taken to come back as the next new member that is nobody else. */
static void match_returns(IdMatching *matching)
{
    const GroupIncident *incident = matching->incident;
    GQueue away = G_QUEUE_INIT;
    for (guint i = 0; i < incident->clues->len; i++) {
        const Clue *clue = incident->clues->pdata[i];
        const int owner = owner_of(matching, clue);
        if (is_own_line(clue) && (clue->kind == CLUE_POLL_TIMEOUT || clue->kind == CLUE_EXPELLED) &&
            !incident_life(incident, clue->life)->logs_joins && matching->first_named[clue->life] == NEVER) {
            g_queue_remove(&away, GINT_TO_POINTER(clue->life));
            /* One that knows that it is out joins at once, and one that is at work only when that is done. */
            g_queue_push_nth(&away, GINT_TO_POINTER(clue->life), clue->kind == CLUE_EXPELLED ? 0 : -1);
        } else if (clue->kind == CLUE_MEMBER_NEW && owner != NOT_LOGGED) {
            g_queue_remove(&away, GINT_TO_POINTER(owner));
        } else if (clue->kind == CLUE_MEMBER_NEW && !g_queue_is_empty(&away)) {
            table_set_number(matching->owners, clue->member_id, GPOINTER_TO_INT(g_queue_pop_head(&away)));
        }
    }
    g_queue_clear(&away);
}

GHashTable *member_ids_match(const GroupIncident *incident)
{
    g_autoptr(GHashTable) paired = g_hash_table_new(NULL, NULL);
    g_autofree Micros *first_named = g_new(Micros, incident->lives->len + 1);
    IdMatching matching = {incident, g_hash_table_new(NULL, NULL), paired, first_named};
    for (guint i = 0; i <= incident->lives->len; i++)
        first_named[i] = NEVER;
    for (guint i = 0; i < incident->clues->len; i++) {
        const Clue *clue = incident->clues->pdata[i];
        if (is_own_line(clue) && clue->member_id != NULL) {
            table_set_number(matching.owners, clue->member_id, clue->life);
            first_named[clue->life] = MIN(first_named[clue->life], clue->at);
        }
    }
    match_joins(&matching);
    match_leaves(&matching);
    match_expulsions(&matching);
    match_returns(&matching);
    return matching.owners;
}
