#include "cli/command.h"

#define ADDRESS_OF(command) &(command),

const Command *const COMMANDS[] = {EACH_COMMAND(ADDRESS_OF) NULL};
