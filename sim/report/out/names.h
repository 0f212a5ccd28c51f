/* The names of the files that each command may save. They are known before the work starts, so that a folder
 * in which one of them is the user's can be refused at once. */
#pragma once

#include <stdbool.h>

/* A NULL `command` stands for any. */
bool out_name_is_saved_by(const char *command, const char *name);
