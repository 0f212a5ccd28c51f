#include "cli/command.h"

#define ADDRESS_OF(command) &(command),

const Command *const COMMANDS[] = {EACH_COMMAND(NO_HEADING, ADDRESS_OF) NULL};

#define APPEND_HEADING(heading) g_string_append_printf(usage, "\n%s:\n", heading);
#define APPEND_ROW(command) append_row(usage, &(command));

static void append_row(GString *usage, const Command *command)
{
    g_string_append_printf(usage, "  rebalsim %-9s %-11s %s\n", command->name, command->arguments,
                           command->summary);
}

void command_append_list(GString *usage)
{
    EACH_COMMAND(APPEND_HEADING, APPEND_ROW)
}
