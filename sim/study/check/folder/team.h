/* Applies the team's file to the services of a folder, and finds its entries that have no effect. */
#pragma once

#include "study/check/folder/folder.h"

/* Refuses an accepted finding whose id is unknown. */
bool team_check_ids(const TeamFile *team, GError **error);

/* Applies each `set` that is for the service. The current folder must be the root. An error names the team's
 * file and the line. */
bool team_apply_sets(const FileTree *tree, const char *name, Document *document, GError **error);

/* Moves the accepted findings out of the row's check, and places those whose value the team has set. */
void team_judge_row(const FileTree *tree, FolderRow *row);

/* Adds a finding for each entry that matches nothing. It needs all the services, and so does nothing after a
 * check of only some. */
void team_report_stale(FolderCheck *folder);

/* Returns a new finding about a file, with its kind's advice. It takes `evidence` over. */
Finding *finding_about_file(const char *id, Severity severity, const char *file, int line, char *evidence);
