#include "report/sequence/report.h"

#include "report/sequence/drawing.h"

enum { SHORT_DIAGRAM_ROWS = 150 };

bool sequence_report(Page *page, OutDir *out, const Sequence *sequence, bool is_narrowed, GError **error)
{
    g_auto(Diagram) diagram = diagram_of(sequence);
    page_heading(page, "Messages");
    if (!is_narrowed && (!diagram.is_whole || diagram.rows->len > SHORT_DIAGRAM_ROWS)) {
        page_say(page, "The run has too many for one diagram. Choose a part with --rebalance N, or with "
                       "--from and --to.");
        return true;
    }
    g_autofree char *svg = diagram_svg(&diagram);
    g_autofree char *mermaid = diagram_mermaid(&diagram);
    if (!out_dir_write(out, "sequence.svg", svg, error) ||
        !out_dir_write(out, "sequence.mmd", mermaid, error))
        return false;
    page_picture(page, out, "sequence",
                 "The members and their coordinator (sequence.svg, and sequence.mmd for Mermaid)");
    return true;
}
