#include "study/moved_faults.h"

#include "scenario/override/derive.h"

#include <string.h>

/* What an event's `who` names. */
typedef struct Address {
    const EntrySpec *entry;
    int pod;    /* -1 for the whole entry */
    int thread; /* -1 for the whole pod */
} Address;

/* Steps over the prefix and the number that follows it, and returns the number, or -1 if the text does not go
 * on like that. */
static int read_number(const char **text, const char *prefix)
{
    if (!g_str_has_prefix(*text, prefix) || !g_ascii_isdigit((*text)[strlen(prefix)]))
        return -1;
    char *end = NULL;
    const guint64 number = g_ascii_strtoull(*text + strlen(prefix), &end, 10);
    *text = end;
    return (int)MIN(number, G_MAXINT);
}

/* Entries are sorted by name, so from the end "app-1" is found before pod 1 of "app". */
static Address address_of(const Scenario *scenario, const char *who)
{
    for (int i = scenario->entry_count - 1; i >= 0 && who != NULL; i--) {
        Address address = {.entry = &scenario->entries[i]};
        if (!g_str_has_prefix(who, address.entry->name))
            continue;
        const char *rest = who + strlen(address.entry->name);
        address.pod = read_number(&rest, "-");
        address.thread = read_number(&rest, "-t");
        if (*rest == '\0')
            return address;
    }
    return (Address){NULL, -1, -1};
}

static bool is_in_group(const Scenario *scenario, const EntrySpec *entry, const char *name)
{
    for (int i = entry->first_consumer; i < entry->first_consumer + entry->consumer_count; i++)
        if (g_str_equal(scenario->consumers[i].name, name) ||
            g_str_equal(scenario_process_of(scenario, i)->name, name))
            return true;
    return g_str_equal(entry->name, name);
}

/* The pods of one entry that events name. */
typedef struct StandIns {
    bool *is_taken;       /* by pod */
    GHashTable *stand_in; /* a removed pod's number, to that of the pod in its place */
} StandIns;

static int stand_in_for(StandIns *seating, const EntrySpec *entry, int pod)
{
    void *known = NULL;
    if (pod < entry->replicas)
        return MAX(pod, 0);
    if (g_hash_table_lookup_extended(seating->stand_in, GINT_TO_POINTER(pod), NULL, &known))
        return GPOINTER_TO_INT(known);
    int chosen = entry->count - 1;
    while (chosen >= 0 && seating->is_taken[chosen])
        chosen--;
    chosen = chosen >= 0 ? chosen : entry->count - 1;
    seating->is_taken[chosen] = true;
    g_hash_table_insert(seating->stand_in, GINT_TO_POINTER(pod), GINT_TO_POINTER(chosen));
    return chosen;
}

static const char *name_in_group(const Scenario *scenario, Address address, int pod)
{
    const ProcessSpec *process = scenario_replica(scenario, address.entry, pod);
    const int thread = MIN(address.thread, address.entry->threads - 1);
    return address.thread < 0 ? process->name : scenario->consumers[process->first_consumer + thread].name;
}

static const char *describe_stand_in(Address address, int pod)
{
    if (address.pod < address.entry->replicas && address.thread >= 0)
        return "thread that is left";
    return pod == address.entry->count - 1 ? "pod that is left"
                                           : "pod that is left and that no other event names";
}

static void move_within(Document *document, const Scenario *scenario, const EntrySpec *entry,
                        GPtrArray *notes)
{
    g_autofree bool *is_taken = g_new0(bool, (size_t)entry->replicas);
    g_autoptr(GHashTable) stand_in = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) targets = document_event_targets(document);
    StandIns seating = {is_taken, stand_in};
    for (guint i = 0; i < targets->len; i++) {
        const Address address = address_of(scenario, g_array_index(targets, EventTarget, i).name);
        if (address.entry == entry && address.pod >= 0 && address.pod < entry->replicas)
            is_taken[address.pod] = true;
    }
    for (guint i = 0; i < targets->len; i++) {
        const EventTarget target = g_array_index(targets, EventTarget, i);
        const char *who = target.name;
        const Address address = address_of(scenario, who);
        if (address.entry != entry || is_in_group(scenario, entry, who))
            continue;
        const int pod = stand_in_for(&seating, entry, address.pod);
        g_ptr_array_add(notes, g_strdup_printf("events/%d: this size has no %s, so the %s hits the last %s",
                                               target.number, who,
                                               document_value(document, in_event(target.number), "do").text,
                                               describe_stand_in(address, pod)));
        derive_retarget(document, target, name_in_group(scenario, address, pod));
    }
}

bool move_faults_of_removed_pods(Document *document, const Scenario *scenario, GPtrArray *notes)
{
    const guint notes_before = notes->len;
    for (int i = 0; i < scenario->entry_count; i++)
        move_within(document, scenario, &scenario->entries[i], notes);
    return notes->len > notes_before;
}
