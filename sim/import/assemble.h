/* Turns the facts into a scenario. */
#pragma once

#include "import/core/types.h"

/* Sets the import's `scenario`. Call it after import_assume. */
void import_assemble(Import *import);
