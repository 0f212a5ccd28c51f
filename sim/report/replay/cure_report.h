/* Tells which changes would have helped against an incident, and what each costs. */
#pragma once

#include "report/page/page.h"
#include "study/replay/cures.h"

/* It adds an object for each cure to `list`, the best first. */
void cures_tell(Page *page, cJSON *list, const IncidentReplay *replay, const CureTrials *trials);
