/* Settles the loop that the readers have chosen, once all files are read and the client is known. */
#pragma once

#include "import/core/types.h"

void import_settle_loop(Import *import);
