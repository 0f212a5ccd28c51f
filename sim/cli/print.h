/* Everything that the program prints passes here, so that no character of a user's is obeyed by the
 * terminal. */
#pragma once

#include <stdio.h>

/* Makes g_print and g_printerr show control characters, and keeps them from recoding for a locale. */
void cli_install_print_handlers(void);

/* Prints the text with its control characters shown. */
void cli_print_to(FILE *stream, const char *text);
