/* Finds the rebalances that came of changed topics, and those that nothing in the logs accounts for. */
#include "diagnose/faults/faults.h"

/* Each member finds new partitions at its own refresh of metadata, which is five minutes apart by default. */
#define SAME_CHANGE (5 * MINUTE)

/* Notes for each round a line that assigns a partition beyond all that its topic was known to have. */
static void find_growth(const GroupIncident *incident, const Clue **grown)
{
    g_autoptr(GHashTable) sizes = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < incident->clues->len; i++) {
        const Clue *clue = incident->clues->pdata[i];
        for (guint j = 0; j < clue->partition_count; j++) {
            const NamedPartition *partition = clue_partition(incident->evidence, clue, j);
            if (partition->number <= table_number(sizes, partition->topic))
                continue;
            table_set_number(sizes, partition->topic, partition->number);
            if (clue->round != NOT_LOGGED)
                grown[clue->round] = clue;
        }
    }
}

/* A member that leaves also brings the others partitions that they never had, so the group must have kept its
 * size. */
static bool shows_growth(const GroupIncident *incident, int number, const Clue *grown)
{
    const IncidentRound *round = incident_round(incident, number);
    return number > 0 && grown != NULL && round->cause == CAUSE_REJOINED && round->motive == MOTIVE_NONE &&
           !round->is_explained && round->members == incident_round(incident, number - 1)->members;
}

void faults_find_changes(GroupIncident *incident)
{
    g_autofree const Clue **grown = g_new0(const Clue *, incident->rounds->len + 1);
    find_growth(incident, grown);
    Micros last_change = NEVER;
    for (int i = 0; i < (int)incident->rounds->len; i++) {
        const IncidentRound *round = incident_round(incident, i);
        const bool is_said = round->motive == MOTIVE_TOPICS_CHANGED;
        const bool is_change = is_said || shows_growth(incident, i, grown[i]);
        const bool follows_change = last_change != NEVER && round->began - last_change < SAME_CHANGE &&
                                    (is_change || round->cause == CAUSE_REJOINED);
        if (follows_change || (round->is_explained && !is_change))
            continue;
        IncidentFault fault = fault_at(is_said     ? FAULT_TOPICS_CHANGED
                                       : is_change ? FAULT_TOPICS_GREW
                                                   : FAULT_UNEXPLAINED,
                                       round->opening);
        fault.life = NOT_LOGGED;
        fault.round = i;
        fault_cite(&fault, round->stimulus);
        fault_cite(&fault, is_change ? grown[i] : NULL);
        g_array_append_val(incident->faults, fault);
        last_change = is_change ? round->began : last_change;
    }
}
