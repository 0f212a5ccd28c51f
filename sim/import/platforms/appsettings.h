/* .NET's appsettings.json, with the appsettings.ENVIRONMENT.json of the application's environment over it. */
#pragma once

#include "import/core/types.h"
#include "import/settings/sources.h"

bool appsettings_recognise(const char *name, const char *text);
bool appsettings_gather(Import *import, Sources *sources, GError **error);
