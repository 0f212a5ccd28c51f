#include "cli/print.h"

#include "engine/visible.h"

#include <glib.h>

void cli_print_to(FILE *stream, const char *text)
{
    g_autofree char *shown = visible_text(text);
    fputs(shown, stream);
}

/* GLib's own handler would recode for a locale that is never set. */
static void print_out(const char *text)
{
    cli_print_to(stdout, text);
}

/* A message is one line, or goes on in lines that are indented or begin with the program's name. Any other
 * line break has come in with a name or a value. */
static void print_error(const char *text)
{
    g_autoptr(GString) message = g_string_new("");
    for (const char *c = text; *c != '\0'; c++) {
        if (*c == '\n' && c[1] != '\0' && !g_str_has_prefix(c, "\n  ") &&
            !g_str_has_prefix(c, "\nrebalsim: "))
            g_string_append(message, "\\u000a");
        else
            g_string_append_c(message, *c);
    }
    cli_print_to(stderr, message->str);
}

void cli_install_print_handlers(void)
{
    g_set_print_handler(print_out);
    g_set_printerr_handler(print_error);
}
