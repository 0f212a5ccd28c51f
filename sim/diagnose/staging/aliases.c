#include "diagnose/staging/aliases.h"

#include "diagnose/staging/cast.h"

/* A client asks to join within this of its first line, or of its waking. */
#define JOIN_REACH (3 * SECOND)

/* A moment at which a pod's consumer must have got a new id. */
typedef struct IdlessJoin {
    int life;
    Micros at;
} IdlessJoin;

static void add_if_idless(GArray *joins, const GroupIncident *incident, int number, Micros at)
{
    const Clue *own = life_find_clue(incident_life(incident, number), CLUE_MEMBER_NEW, at - JOIN_REACH);
    if (incident_member_of(incident, number)->pod != NOT_LOGGED && (own == NULL || own->at > at + JOIN_REACH))
        g_array_append_vals(joins, &(IdlessJoin){number, at}, 1);
}

static int nearest_join(const GArray *joins, const GroupIncident *incident, const MemberLife *life)
{
    const ClientFamily *family = incident_member(incident, life->member)->client.family;
    int nearest = NOT_LOGGED;
    Micros least = JOIN_REACH;
    for (int i = 0; i < (int)joins->len; i++) {
        const IdlessJoin *join = &g_array_index(joins, IdlessJoin, i);
        if (ABS(join->at - life->from) < least &&
            (family == NULL || family == incident_member_of(incident, join->life)->client.family)) {
            least = ABS(join->at - life->from);
            nearest = i;
        }
    }
    return nearest;
}

int *aliases_find(const GroupIncident *incident)
{
    int *owners = g_new0(int, incident->lives->len + 1);
    g_autoptr(GArray) joins = g_array_new(FALSE, FALSE, sizeof(IdlessJoin));
    for (int i = 0; i < (int)incident->lives->len; i++)
        add_if_idless(joins, incident, i, incident_life(incident, i)->from);
    for (guint i = 0; i < incident->faults->len; i++) {
        const IncidentFault *fault = incident_fault(incident, i);
        if (fault->life != NOT_LOGGED && fault->until < incident_life(incident, fault->life)->until)
            add_if_idless(joins, incident, fault->life, fault->until);
    }
    for (int i = 0; i < (int)incident->lives->len; i++) {
        const MemberLife *life = incident_life(incident, i);
        const int join = incident_member(incident, life->member)->pod == NOT_LOGGED && !life->was_running
                             ? nearest_join(joins, incident, life)
                             : NOT_LOGGED;
        owners[i] = join != NOT_LOGGED ? g_array_index(joins, IdlessJoin, join).life : NOT_LOGGED;
        if (join != NOT_LOGGED)
            g_array_remove_index(joins, (guint)join);
    }
    return owners;
}
