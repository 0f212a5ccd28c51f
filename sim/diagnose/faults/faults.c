#include "diagnose/faults/faults.h"

IncidentFault fault_at(LoggedFault kind, const Clue *seen)
{
    return (IncidentFault){kind,  seen->life, NOT_LOGGED,          seen->at,       seen->at, NEVER,
                           NEVER, NEVER,      .round = NOT_LOGGED, .cited = {seen}};
}

void fault_cite(IncidentFault *fault, const Clue *clue)
{
    int count = 0;
    for (; clue != NULL && count < MOST_CITED && fault->cited[count] != NULL; count++)
        if (fault->cited[count]->stream == clue->stream && fault->cited[count]->line == clue->line)
            return;
    if (clue == NULL || count == MOST_CITED)
        return;
    for (; count > 0 && fault->cited[count - 1]->at > clue->at; count--)
        fault->cited[count] = fault->cited[count - 1];
    fault->cited[count] = clue;
}
