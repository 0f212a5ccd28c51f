/* An incident's replay and its cures, as text, JSON and files. None of them holds any text of a log's but
 * ids, topics and the names of pods. */
#pragma once

#include "diagnose/diagnose.h"
#include "report/page/page.h"
#include "study/replay/cures.h"

typedef struct ReplayReport {
    const IncidentReplay *replay;
    const CureTrials *trials;
    int number; /* of the group, from 0. The files of the second end in "-2", and so on. */
    Page *page;
    OutDir *out;
} ReplayReport;

/* Returns a page whose HTML opens with the diagnosis, of which `story` is the text. Its own text is empty. */
Page *replay_page_new(const Diagnosis *diagnosis, const char *story);

/* Saves the scenario and the picture, tells the replay on the page, and adds "replay" and "cures" to `group`.
 */
bool replay_report(const ReplayReport *report, cJSON *group, GError **error);
