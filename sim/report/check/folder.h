/* What `check` found in a folder: one table of its services, their findings, and what became of each file. */
#pragma once

#include "study/check/folder/folder.h"

/* Both return something for the caller to free. */
char *folder_report_text(const FolderCheck *folder);
cJSON *folder_report_json(const FolderCheck *folder);
