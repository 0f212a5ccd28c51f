/* Logstash's pipelines, in which each kafka input is a consumer. */
#pragma once

#include "import/core/types.h"
#include "import/settings/sources.h"

bool logstash_recognise(const char *name, const char *text);

/* Loads all the pipelines' files, so that their inputs are numbered through. */
bool logstash_gather(Import *import, Sources *sources, GError **error);
