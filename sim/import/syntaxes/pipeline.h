/* The language of Logstash's pipelines. Only the inputs are read; filters and outputs are passed over. */
#pragma once

#include "import/core/files.h"
#include "import/core/types.h"

/* For each input of that plugin, counts it in `number` and appends a property "PLUGIN-NUMBER" with the line
 * of its block, and one "PLUGIN-NUMBER.OPTION" for each option, as nested.h describes them. */
bool pipeline_read_inputs(Import *import, const InputFile *file, const char *plugin, guint *number,
                          GPtrArray *properties, GError **error);
