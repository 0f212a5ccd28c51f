#include "observe/stretches.h"

enum { MOST_STRETCHES = 1000000, FEWEST_IN_ROW = 8 };

Stretches *stretches_new(int row_count, Micros from, Micros to)
{
    const Stretches stretches = {from, to, row_count,
                                 (guint)MAX(MOST_STRETCHES / MAX(row_count, 1), 2 * FEWEST_IN_ROW),
                                 g_new(StretchRow, (size_t)row_count)};
    for (int i = 0; i < row_count; i++)
        stretches.rows[i] = (StretchRow){g_array_new(FALSE, FALSE, sizeof(RowStretch)), MILLISECOND};
    return g_memdup2(&stretches, sizeof stretches);
}

void stretches_free(Stretches *stretches)
{
    for (int i = 0; i < stretches->row_count; i++)
        g_array_unref(stretches->rows[i].stretches);
    g_free(stretches->rows);
    g_free(stretches);
}

void stretches_narrow(Stretches *stretches, Micros from, Micros to)
{
    stretches->from = from;
    stretches->to = to;
    for (int i = 0; i < stretches->row_count; i++)
        if (stretches->rows[i].stretches->len > 0)
            g_array_index(stretches->rows[i].stretches, RowStretch, 0).from = from;
}

static RowStretch as_merged(RowStretch stretch, Micros end)
{
    return stretch.gravest != NOT_MERGED
               ? stretch
               : (RowStretch){stretch.from, stretch.value, stretch.value, end - stretch.from};
}

/* Time is cut into cells of one grain, and the stretches that lie wholly in one cell become one. */
static void merge_cells(StretchRow *row)
{
    RowStretch *all = &g_array_index(row->stretches, RowStretch, 0);
    const guint count = row->stretches->len;
    guint kept = 1;
    for (guint i = 1; i < count; i++) {
        if (i + 1 == count || all[kept - 1].from / row->grain != all[i + 1].from / row->grain) {
            all[kept++] = all[i];
            continue;
        }
        const RowStretch a = as_merged(all[kept - 1], all[i].from);
        const RowStretch b = as_merged(all[i], all[i + 1].from);
        all[kept - 1] = (RowStretch){a.from, b.longest > a.longest ? b.value : a.value,
                                     MAX(a.gravest, b.gravest), MAX(a.longest, b.longest)};
    }
    g_array_set_size(row->stretches, kept);
}

void stretch_row_thin(StretchRow *row, guint most)
{
    most = MAX(most, FEWEST_IN_ROW);
    while (row->stretches->len > most) {
        merge_cells(row);
        if (row->stretches->len > most)
            row->grain *= 2;
    }
}

static const RowStretch *latest_stretch(const GArray *row)
{
    return row->len > 0 ? &g_array_index(row, RowStretch, row->len - 1) : NULL;
}

void stretches_set(Stretches *stretches, int row, int64_t value, Micros now)
{
    GArray *all = stretches->rows[row].stretches;
    const RowStretch next = {MAX(now, stretches->from), value, NOT_MERGED, 0};
    if (now > stretches->to)
        return;
    if (all->len > 0 && latest_stretch(all)->from == next.from)
        g_array_set_size(all, all->len - 1);
    const RowStretch *latest = latest_stretch(all);
    if (latest != NULL ? latest->value == value && latest->gravest == NOT_MERGED : value == 0)
        return;
    g_array_append_val(all, next);
    if (all->len > stretches->most_in_row)
        stretch_row_thin(&stretches->rows[row], stretches->most_in_row / 4 * 3);
}
