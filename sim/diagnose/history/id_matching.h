/* Works out whose each member id is. Every pod has the same client id as a rule, and a member's id changes
 * when it is expelled. A client that logs its id settles the matter. For one that does not, its lines are
 * paired with the coordinator's lines of the same moment. */
#pragma once

#include "diagnose/incident.h"

/* Returns a new table from a member id to its life (table_number). */
GHashTable *member_ids_match(const GroupIncident *incident);

static inline bool clue_is_removal(const Clue *clue)
{
    return clue->kind == CLUE_MEMBER_LEFT || clue->kind == CLUE_MEMBER_EXPIRED ||
           clue->kind == CLUE_MEMBER_LATE;
}
