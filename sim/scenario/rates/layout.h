/* The shape of a CSV of measured traffic: its separator, its header, and what each column is for. */
#pragma once

#include "scenario/rates/cells.h"

/* A place in the file's text. Start with {.rest = text}. */
typedef struct RowCursor {
    const char *rest;
    int line; /* of the last row that was read */
} RowCursor;

/* The cells of the next row that has anything in it, or NULL at the end. A row past the limit of columns is
 * cut off one cell after it. */
GPtrArray *rate_next_row(RowCursor *cursor, char separator);

/* The cell's text, which is empty past the row's end. */
const char *rate_cell(const GPtrArray *row, guint column);

typedef enum ColumnRole {
    COLUMN_IGNORED,
    COLUMN_TIME,
    COLUMN_CLOCK,    /* the time of day, where the column of times has only dates */
    COLUMN_IDENTITY, /* tells the series of a long table apart, as a topic's name does */
    COLUMN_LABEL,    /* also tells series apart, and may say what is measured, as a query does */
    COLUMN_VALUE,
} ColumnRole;

typedef struct RateLayout {
    char separator;
    GPtrArray *titles; /* the rows above the header */
    GPtrArray *names;
    RowCursor body; /* just after the header */
    ColumnRole *roles;
    guint time_column;
    int clock_column; /* -1 without one */
    bool has_labels;  /* the table is a long one, in which a row belongs to one series of several */
} RateLayout;

/* Errors name the line. The layout is to be cleared, also after one. */
bool rate_layout_find(const char *text, const RateCells *cells, RateLayout *layout, GError **error);
void rate_layout_clear(RateLayout *layout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RateLayout, rate_layout_clear)

/* Returns a new text with what the rows above the header say of a column. */
char *rate_layout_title(const RateLayout *layout, guint column);
