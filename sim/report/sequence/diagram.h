/* Sorts the steps of a sequence into the lanes and rows of one group's diagram. */
#pragma once

#include "report/sequence/sequence.h"

enum { MOST_MEMBER_LANES = 5, MOST_DIAGRAM_ROWS = 400 };

typedef struct DiagramRow {
    Micros at;
    Micros wait; /* since the row before, if that is long enough to be marked; otherwise 0 */
    StepKind kind;
    int lane; /* for an arrow, the member's */
    char *text;
} DiagramRow;

typedef struct Diagram {
    const Lineup *lineup;
    GPtrArray *lanes; /* their names */
    int coordinator;  /* its lane, which lies among the members' */
    GArray *rows;     /* of DiagramRow */
    char *title;
    char *caption; /* what is shown, and what is left out */
    bool is_whole;
} Diagram;

/* It shows the group with the most steps. If that has too many members, those with the least trouble share a
 * lane. */
Diagram diagram_of(const Sequence *sequence);
void diagram_clear(Diagram *diagram);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Diagram, diagram_clear)

static inline const DiagramRow *diagram_row(const Diagram *diagram, guint index)
{
    return &g_array_index(diagram->rows, DiagramRow, index);
}

static inline bool row_is_arrow(const DiagramRow *row)
{
    return row->kind < STEP_NOTE;
}
