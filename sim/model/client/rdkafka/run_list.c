/* A packed run is two bytes: a slot, which remembers an earlier run of its partition in that page, and how
 * much further it ends. Where that will not do, the second byte is 0 and the whole run follows. */
#include "model/client/rdkafka/run_list.h"

#include <string.h>

G_STATIC_ASSERT(RUNS_IN_PAGE <= UINT8_MAX + 1);

static void add_to_page(RunPage *page, QueuedRun run)
{
    if (page->count == page->capacity) {
        page->capacity = MAX(2 * page->capacity, 8);
        page->runs = g_renew(QueuedRun, page->runs, (size_t)page->capacity);
    }
    page->runs[page->count++] = run;
}

static GBytes *pack(const RunPage *page)
{
    QueuedRun slots[RUNS_IN_PAGE];
    uint8_t bytes[RUNS_IN_PAGE * (2 + sizeof(QueuedRun))];
    int used = 0;
    size_t size = 0;
    for (const QueuedRun *run = page->runs; run < page->runs + page->count; run++) {
        int slot = 0;
        while (slot < used && slots[slot].holding != run->holding)
            slot++;
        const int64_t further = slot < used ? run->end - slots[slot].end : 0;
        const bool is_short = further > 0 && further <= UINT8_MAX;
        bytes[size++] = (uint8_t)slot;
        bytes[size++] = is_short ? (uint8_t)further : 0;
        if (!is_short) {
            memcpy(&bytes[size], run, sizeof *run);
            size += sizeof *run;
        }
        slots[slot] = *run;
        used += slot == used;
    }
    return g_bytes_new(bytes, size);
}

static void unpack(GBytes *packed, RunPage *page)
{
    QueuedRun slots[RUNS_IN_PAGE] = {0};
    size_t size;
    const uint8_t *bytes = g_bytes_get_data(packed, &size);
    for (size_t read = 0; read < size;) {
        QueuedRun *run = &slots[bytes[read++]];
        const uint8_t further = bytes[read++];
        run->end += further;
        if (further == 0) {
            memcpy(run, &bytes[read], sizeof *run);
            read += sizeof *run;
        }
        add_to_page(page, *run);
    }
}

void run_list_clear(RunList *list)
{
    g_free(list->front.runs);
    g_free(list->back.runs);
    g_queue_clear_full(&list->packed, (GDestroyNotify)g_bytes_unref);
    *list = (RunList){0};
}

void run_list_drop_first(RunList *list)
{
    if (++list->taken < list->front.count)
        return;
    list->taken = list->front.count = 0;
    if (list->packed.length > 0) {
        g_autoptr(GBytes) packed = g_queue_pop_head(&list->packed);
        unpack(packed, &list->front);
    } else if (list->back.count > 0) {
        const RunPage empty = list->front;
        list->front = list->back;
        list->back = empty;
    }
}

void run_list_append(RunList *list, QueuedRun run)
{
    if (list->back.count == RUNS_IN_PAGE) {
        g_queue_push_tail(&list->packed, pack(&list->back));
        list->back.count = 0;
    }
    const bool goes_behind =
        list->front.count == RUNS_IN_PAGE || list->back.count > 0 || list->packed.length > 0;
    add_to_page(goes_behind ? &list->back : &list->front, run);
}
