/* Reads how many containers a Compose service has, and how they are replaced, stopped and restarted. */
#pragma once

#include "import/compose/project.h"

bool service_read_lifecycle(ComposeProject *project, const ComposeService *service);
