/* Finds the connectors of Kafka Connect in the files, and keeps their keys apart.
 *
 * A connector is whatever has a `connector.class`: a file of properties, the JSON of the REST interface, or a
 * map in YAML. Its keys are the ones beside that, and they are renamed "connector.NUMBER.KEY", so that
 * neither another connector nor the worker is taken to have them. Their origins keep the user's own spelling.
 */
#pragma once

#include "import/core/files.h"
#include "import/settings/sources.h"

#define CONNECTOR_CLASS "connector.class"

bool connectors_recognise_json(const char *name, const char *text);
bool connectors_load_json(Import *import, const InputFile *file, Sources *sources, GError **error);

/* Renames the keys of the connectors in all files of settings. */
bool connectors_gather(Import *import, Sources *sources, GError **error);
