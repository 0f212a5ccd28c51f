/* The usual loop: poll, process each record on the polling thread, commit, repeat. A failed commit is counted
 * and the loop goes on. A fatal error ends the process. */
#pragma once

#include "model/app/loop.h"

/* It takes any settings. */
extern const Loop PLAIN_LOOP;
