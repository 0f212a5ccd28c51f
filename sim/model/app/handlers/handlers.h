/* The loop of a library that calls several handlers at once, each with the records of one partition. */
#pragma once

#include "model/app/loop.h"

extern const Loop HANDLERS_LOOP;
