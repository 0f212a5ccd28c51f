/* Guesses each thing that a scenario needs and no file says. */
#pragma once

#include "import/core/types.h"

/* Call it after all the files have been read. */
void import_assume(Import *import);
