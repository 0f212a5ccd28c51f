/* The importer's notes on the user's files, as findings. */
#pragma once

#include "study/check/check.h"

/* It does nothing for a scenario. */
void report_import_notes(ServiceCheck *check);
