/* Finds two members with one static id or one partition, and clients that gave up. */
#include "diagnose/faults/faults.h"
#include "diagnose/history/member_ids.h"

#include <string.h>

/* A fenced process may go on trying, and a crashing one may restart in a loop. */
#define SAME_CLASH MINUTE

/* A member learns that it is fenced from its next heartbeat, which is seldom further off than this. */
#define LONGEST_TURN (15 * SECOND)
#define SHORTEST_ROW (5 * SECOND)

enum { FEWEST_TURNS = 8, UUID_LENGTH = 36 };

static void find_refusals(GroupIncident *incident, int number)
{
    const MemberLife *life = incident_life(incident, number);
    IncidentFault *last = NULL;
    for (guint i = 0; i < life->clues->len; i++) {
        const Clue *clue = life->clues->pdata[i];
        if (clue->kind != CLUE_FENCED && clue->kind != CLUE_MEMBER_FENCED && clue->kind != CLUE_FATAL)
            continue;
        if (last != NULL && clue->at - last->seen < SAME_CLASH) {
            if (last->cited[1] == NULL && last->cited[0]->stream != clue->stream)
                fault_cite(last, clue);
            continue;
        }
        IncidentFault fault = fault_at(clue->kind == CLUE_FATAL ? FAULT_FATAL : FAULT_FENCED, clue);
        fault.error = clue->known->error;
        if (fault.kind == FAULT_FENCED) {
            fault.error = fault.error != ERROR_NONE ? fault.error : ERROR_FENCED_INSTANCE_ID;
            fault.other = member_ids_find_rival(incident, number, clue->at);
        }
        last = incident_fault(incident, g_array_append_val(incident->faults, fault)->len - 1);
    }
}

static bool take_turns(const GroupIncident *incident, int a, int b)
{
    for (guint i = 0; i < incident->faults->len; i++) {
        const IncidentFault *fault = incident_fault(incident, i);
        if (fault->kind == FAULT_TAKING_TURNS && MIN(fault->life, fault->other) == MIN(a, b) &&
            MAX(fault->life, fault->other) == MAX(a, b))
            return true;
    }
    return false;
}

/* A process that takes over a static id is given its predecessor's partitions in the same generation. */
static bool are_rivals(const GroupIncident *incident, const Clue *first, const Clue *second)
{
    const IncidentMember *a = incident_member_of(incident, first->life);
    const IncidentMember *b = incident_member_of(incident, second->life);
    const MemberLife *later = incident_life(incident, second->life);
    return a != b && (a->instance_id == NULL || a->instance_id != b->instance_id) &&
           later->from <= incident_round(incident, second->round)->joined &&
           incident_life(incident, first->life)->until > second->at &&
           !take_turns(incident, first->life, second->life);
}

static void find_doublings(GroupIncident *incident)
{
    g_autoptr(GHashTable) holders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    int round = NOT_LOGGED;
    int told_round = NOT_LOGGED;
    for (guint i = 0; i < incident->clues->len; i++) {
        const Clue *clue = incident->clues->pdata[i];
        if ((clue->kind != CLUE_HOLDS && clue->kind != CLUE_ASSIGNED) || clue->round == NOT_LOGGED ||
            clue->round < round || clue->is_frameworks || incident_round(incident, clue->round)->is_kip848 ||
            evidence_pod(incident->evidence, evidence_pod_of(incident->evidence, clue))->is_untimed)
            continue;
        if (clue->round > round)
            g_hash_table_remove_all(holders);
        round = clue->round;
        for (guint j = 0; j < clue->partition_count && told_round != round; j++) {
            const NamedPartition *partition = clue_partition(incident->evidence, clue, j);
            char *name = g_strdup_printf("%s-%d", partition->topic, partition->number);
            const Clue *first = g_hash_table_lookup(holders, name);
            g_hash_table_insert(holders, name, (void *)clue);
            /* Joins that show no generation may be of two that followed each other closely. */
            if (first == NULL || !are_rivals(incident, first, clue) ||
                (first->known->also == CLUE_HOLDS && first->generation == NOT_LOGGED &&
                 incident_round(incident, round)->is_inferred))
                continue;
            IncidentFault fault = fault_at(FAULT_DOUBLED, clue);
            fault.other = first->life;
            fault.round = told_round = round;
            fault.partition = *partition;
            fault_cite(&fault, first);
            g_array_append_val(incident->faults, fault);
        }
    }
}

/* A row of lines in which one static id changes hands. */
typedef struct Turns {
    const Clue *first;
    const Clue *before_last;
    const Clue *last;
    int count;
    bool is_told;
} Turns;

/* A static member's id is its static id and a UUID. One that takes over from another keeps the generation. */
static bool is_next_turn(const Turns *turns, const Clue *clue)
{
    const Clue *last = turns->last;
    if (last == NULL || clue->at - last->at > LONGEST_TURN || strcmp(clue->member_id, last->member_id) == 0)
        return false;
    return clue->kind == CLUE_MEMBER_REPLACED ||
           (clue->generation == last->generation && clue->stream != last->stream &&
            (turns->count < 2 || clue->stream == turns->before_last->stream));
}

/* Some clients answer being fenced by joining again, which fences the other. Members that merely share a
 * client id join a generation together, and so the row must also last. */
static void find_turns(GroupIncident *incident, ClueKind sign, LoggedFault kind)
{
    g_autoptr(GHashTable) rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < incident->clues->len; i++) {
        const Clue *clue = incident->clues->pdata[i];
        if (clue->kind != sign || clue->life == NOT_LOGGED || clue->member_id == NULL ||
            strlen(clue->member_id) <= UUID_LENGTH || (sign == CLUE_JOINED && clue->generation == NOT_LOGGED))
            continue;
        g_autofree char *id = g_strndup(clue->member_id, strlen(clue->member_id) - UUID_LENGTH);
        Turns *turns = g_hash_table_lookup(rows, id);
        if (turns == NULL)
            g_hash_table_insert(rows, g_steal_pointer(&id), turns = g_new0(Turns, 1));
        if (!is_next_turn(turns, clue))
            *turns = (Turns){.first = clue};
        turns->before_last = turns->last;
        turns->last = clue;
        if (++turns->count < FEWEST_TURNS || clue->at - turns->first->at < SHORTEST_ROW || turns->is_told)
            continue;
        turns->is_told = true;
        IncidentFault fault = fault_at(kind, turns->first);
        if (sign == CLUE_JOINED)
            fault.other = (clue->stream != turns->first->stream ? clue : turns->before_last)->life;
        fault_cite(&fault, turns->before_last);
        fault_cite(&fault, clue);
        g_array_append_val(incident->faults, fault);
    }
}

void faults_find_clashes(GroupIncident *incident)
{
    for (int i = 0; i < (int)incident->lives->len; i++)
        find_refusals(incident, i);
    const guint known = incident->faults->len;
    find_turns(incident, CLUE_JOINED, FAULT_TAKING_TURNS);
    if (incident->faults->len == known)
        find_turns(incident, CLUE_MEMBER_REPLACED, FAULT_CHURN);
    find_doublings(incident);
}
