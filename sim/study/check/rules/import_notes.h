/* The importer's notes on the user's files, as findings. */
#pragma once

#include "study/check/check.h"

/* Raises findings for the importer's notes. It does nothing if the input was a scenario file. */
void report_import_notes(ServiceCheck *check);
