/* The findings of `check` as SARIF 2.1.0, which code hosts show beside the lines that they are about. A
 * finding's id is its rule, and its severity is its level. Paths lead from the root of the repository. */
#pragma once

#include "study/check/folder/folder.h"

/* Both return a new document. */
cJSON *check_report_sarif(const ServiceCheck *check);
cJSON *folder_report_sarif(const FolderCheck *folder);
