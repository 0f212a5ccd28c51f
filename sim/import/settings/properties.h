/* Files of KEY=VALUE: Java's, Spring's, librdkafka's, and a shell's variables. */
#pragma once

#include "import/settings/lookup.h"

/* Settles the file's form, and appends a sheet to `sheets` for each document of it. */
bool properties_read(Import *import, InputFile *file, GPtrArray *sheets, GError **error);
