#include "diagnose/staging/seats.h"

#include "diagnose/staging/logged_settings.h"
#include "kafka/family.h"

/* Pods that start within this of the first are the group as it was deployed. */
#define FIRST_WAVE (10 * SECOND)

static int pod_of_process(const CastProcess *process)
{
    return process->member != NULL ? process->member->pod : NOT_LOGGED;
}

/* Until the seats are dealt out, a seat's `entry` is its place among these kinds. */
static int find_kind(GPtrArray *kinds, const ReplayCast *cast, const CastProcess *process)
{
    g_autoptr(cJSON) entry = logged_entry(cast, process);
    for (guint i = 0; i < kinds->len; i++)
        if (cJSON_Compare(kinds->pdata[i], entry, true))
            return (int)i;
    g_ptr_array_add(kinds, g_steal_pointer(&entry));
    return (int)kinds->len - 1;
}

/* A pod that restarts keeps its seat, and a static id is never moved to another. */
static void seat_process(Seating *seating, ReplayCast *cast, int number, int kind)
{
    CastProcess *process = cast_process(cast, number);
    PodSeat fresh = {NULL, kind, number, number, NOT_LOGGED};
    process->seat = NOT_LOGGED;
    for (int i = 0; i < (int)seating->seats->len; i++) {
        const CastProcess *holder = cast_process(cast, seating_seat(seating, i)->last);
        if (holder->instance != process->instance)
            continue;
        if (process->instance != NULL && process->member != NULL && fresh.rival == NOT_LOGGED)
            fresh.rival = i;
        if (seating_seat(seating, i)->entry == kind && holder->over <= process->from &&
            !process->was_running &&
            (process->seat == NOT_LOGGED ||
             (pod_of_process(process) != NOT_LOGGED && pod_of_process(holder) == pod_of_process(process))))
            process->seat = i;
    }
    if (process->seat == NOT_LOGGED) {
        process->seat = (int)g_array_append_val(seating->seats, fresh)->len - 1;
        return;
    }
    PodSeat *seat = seating_seat(seating, process->seat);
    cast_process(cast, seat->last)->next = process->from;
    seat->last = number;
}

typedef struct KindSize {
    int at_first;
    int at_last; /* a pod that died still counts, since it was meant to run */
} KindSize;

static KindSize size_of_kind(const Seating *seating, const ReplayCast *cast, int kind)
{
    KindSize size = {0};
    Micros began = NEVER;
    for (int i = 0; i < (int)seating->seats->len; i++) {
        const PodSeat *seat = seating_seat(seating, i);
        const CastProcess *first = cast_process(cast, seat->first);
        if (seat->entry != kind || seat->rival != NOT_LOGGED)
            continue;
        began = MIN(began, first->was_running ? -NEVER : first->from);
        size.at_first += first->was_running || first->from - began < FIRST_WAVE;
        size.at_last += cast_process(cast, seat->last)->stopped > cast->incident->end;
    }
    return size;
}

static int add_seated_entry(Seating *seating, const char *stem, const cJSON *kind, bool is_dormant)
{
    int alike = 0;
    for (int i = 0; i < (int)seating->entries->len; i++)
        alike += g_str_has_prefix(seating_entry(seating, i)->name, stem);
    const SeatedEntry entry = {alike > 0 ? g_strdup_printf("%s%d", stem, alike + 1) : g_strdup(stem),
                               cJSON_Duplicate(kind, true), .is_dormant = is_dormant};
    return (int)g_array_append_val(seating->entries, entry)->len - 1;
}

static int add_twin(Seating *seating, const cJSON *kind)
{
    const int number = add_seated_entry(seating, "twin", kind, true);
    seating_entry(seating, number)->is_twin = true;
    return number;
}

static void deal_kind(Seating *seating, const ReplayCast *cast, const GPtrArray *kinds, int kind, int size)
{
    int usual = NOT_LOGGED;
    int extra = NOT_LOGGED;
    for (int i = 0; i < (int)seating->seats->len; i++) {
        PodSeat *seat = seating_seat(seating, i);
        if (seat->name != NULL || seat->entry != kind)
            continue;
        if (seat->rival != NOT_LOGGED) {
            seat->entry = add_twin(seating, kinds->pdata[kind]);
        } else if (size-- > 0) {
            usual = usual != NOT_LOGGED ? usual : add_seated_entry(seating, "app", kinds->pdata[kind], false);
            seat->entry = usual;
            seating->consumers += cast_process(cast, seat->first)->threads;
        } else {
            extra =
                extra != NOT_LOGGED ? extra : add_seated_entry(seating, "extra", kinds->pdata[kind], true);
            seat->entry = extra;
        }
        SeatedEntry *entry = seating_entry(seating, seat->entry);
        seat->name = g_strdup_printf("%s-%d", entry->name, entry->count++);
    }
}

static void share_static_ids(const Seating *seating, const ReplayCast *cast)
{
    for (int i = 0; i < (int)seating->seats->len; i++) {
        const PodSeat *seat = seating_seat(seating, i);
        if (seat->rival == NOT_LOGGED)
            continue;
        const PodSeat *rival = seating_seat(seating, seat->rival);
        g_autofree char *id =
            g_strconcat(rival->name, cast_process(cast, rival->first)->threads > 1 ? "-t{thread}" : "", NULL);
        const cJSON *config = json_get(seating_entry(seating, seat->entry)->json, "config");
        for (cJSON *setting = config->child; setting != NULL; setting = setting->next)
            if (g_strcmp0(cJSON_GetStringValue(setting), "{name}") == 0)
                cJSON_SetValuestring(setting, id);
    }
}

Seating *seating_new(ReplayCast *cast)
{
    Seating *seating = g_new(Seating, 1);
    *seating = (Seating){g_array_new(FALSE, FALSE, sizeof(SeatedEntry)),
                         .seats = g_array_new(FALSE, FALSE, sizeof(PodSeat))};
    g_autoptr(GPtrArray) kinds = g_ptr_array_new_with_free_func((GDestroyNotify)cJSON_Delete);
    for (int i = 0; i < (int)cast->processes->len; i++)
        seat_process(seating, cast, i, find_kind(kinds, cast, cast_process(cast, i)));
    g_autofree KindSize *sizes = g_new0(KindSize, kinds->len + 1);
    int survivors = 0;
    for (int kind = 0; kind < (int)kinds->len; kind++) {
        sizes[kind] = size_of_kind(seating, cast, kind);
        survivors += sizes[kind].at_last;
    }
    /* Settings that a deploy has done away with are not the service's any more. */
    for (int kind = 0; kind < (int)kinds->len; kind++)
        deal_kind(seating, cast, kinds, kind,
                  survivors > 0 && sizes[kind].at_last == 0 ? 0
                                                            : MAX(sizes[kind].at_first, sizes[kind].at_last));
    share_static_ids(seating, cast);
    return seating;
}

void seating_free(Seating *seating)
{
    for (int i = 0; i < (int)seating->entries->len; i++) {
        g_free(seating_entry(seating, i)->name);
        cJSON_Delete(seating_entry(seating, i)->json);
    }
    for (int i = 0; i < (int)seating->seats->len; i++)
        g_free(seating_seat(seating, i)->name);
    g_array_unref(seating->entries);
    g_array_unref(seating->seats);
    g_free(seating);
}
