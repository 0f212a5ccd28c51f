/* A sequence diagram in Mermaid's language. */
#include "engine/units.h"
#include "report/sequence/drawing.h"

#include <string.h>

/* Mermaid reads a number between # and ; as a character, so no text of a user's can end a line or be markup.
 */
static void append_mermaid_text(GString *out, const char *text)
{
    for (const char *c = text; *c != '\0'; c++) {
        if (g_ascii_isalnum(*c) || (unsigned char)*c > 127 || strchr(" .,:()_-'", *c) != NULL)
            g_string_append_c(out, *c);
        else
            g_string_append_printf(out, "#%d;", g_ascii_iscntrl(*c) ? ' ' : *c);
    }
    g_string_append_c(out, '\n');
}

char *diagram_mermaid(const Diagram *diagram)
{
    GString *out = g_string_new("sequenceDiagram\n    title ");
    const int last = (int)diagram->lanes->len - 1;
    append_mermaid_text(out, diagram->title);
    for (int lane = 0; lane <= last; lane++) {
        g_string_append_printf(out, "    participant L%d as ", lane);
        append_mermaid_text(out, diagram->lanes->pdata[lane]);
    }
    for (guint i = 0; i < diagram->rows->len; i++) {
        const DiagramRow *row = diagram_row(diagram, i);
        if (row->wait > 0)
            g_string_append_printf(out, "    Note over L0,L%d: %s later\n", last,
                                   units_readable(row->wait).text);
        if (row->kind == STEP_REQUEST)
            g_string_append_printf(out, "    L%d->>L%d: ", row->lane, diagram->coordinator);
        else if (row_is_arrow(row))
            g_string_append_printf(out, "    L%d%sL%d: ", diagram->coordinator,
                                   row->kind == STEP_ERROR ? "--x" : "-->>", row->lane);
        else
            g_string_append_printf(out, "    Note over L%d: %s", row->lane,
                                   row->kind == STEP_TROUBLE ? "⚠ " : "");
        append_mermaid_text(out, row->text);
    }
    g_string_append_printf(out, "    Note over L0,L%d: ", last);
    append_mermaid_text(out, diagram->caption);
    return g_string_free(out, FALSE);
}
