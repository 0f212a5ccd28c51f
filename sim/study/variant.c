#include "study/variant.h"

#include "engine/failure.h"
#include "run/run.h"
#include "study/caveats/missed_faults.h"
#include "study/moved_faults.h"
#include "study/range.h"

#include <string.h>

/* A refusal is saved in one cell of a table. */
static char *as_one_line(const char *text)
{
    return g_strdelimit(g_utf8_make_valid(text, -1), "\r\n", ' ');
}

/* Says what changes the entry's size later in the run, in words to follow its name. It returns NULL if
 * nothing does. */
static char *describe_resizer(const Scenario *scenario, const EntrySpec *entry)
{
    if (entry->autoscale != NULL)
        return g_strdup("has an autoscaler; add --set autoscale=null for a fixed size, or try autoscale/min "
                        "or autoscale/max");
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count; event++)
        if (event->kind == EVENT_SCALE && event->first_consumer == entry->first_consumer &&
            event->at < scenario->duration)
            return g_strdup_printf(
                "is scaled at %s; remove that event for a fixed size, or try events/%d/count",
                units_readable(event->at).text, event->number);
    return NULL;
}

static char *describe_overridden_count(const Scenario *scenario, const Overrides *overrides)
{
    for (guint i = 0; i < overrides->len; i++) {
        const char *key = overrides_at(overrides, i)->key;
        for (const EntrySpec *entry = scenario->entries; entry < scenario->entries + scenario->entry_count;
             entry++) {
            if (entry->autoscale == NULL && !entry->has_changing_pods)
                continue;
            g_autofree char *own = g_strdup_printf("consumers/%s/count", entry->name);
            g_autofree char *resizer =
                g_str_equal(key, "count") || g_str_equal(key, own) ? describe_resizer(scenario, entry) : NULL;
            if (resizer != NULL)
                return g_strdup_printf("count is only the size at the start, since \"%s\" %s", entry->name,
                                       resizer);
        }
    }
    return NULL;
}

/* Whether an override sets `count` or `threads`, or a whole entry. */
static bool resizes_group(const Overrides *overrides)
{
    for (guint i = 0; i < overrides->len; i++) {
        const char *key = overrides_at(overrides, i)->key;
        const bool is_whole_entry =
            g_str_has_prefix(key, "consumers/") && key_field(key) == key + strlen("consumers/");
        if (is_whole_entry ||
            g_strv_contains((const char *const[]){"count", "threads", "consumers", NULL}, key_field(key)))
            return true;
    }
    return false;
}

/* The first reading tells which pods there are. */
static Scenario *read_with_faults_moved(Document *document, const Overrides *overrides, GPtrArray *caveats,
                                        GError **error)
{
    g_autoptr(Scenario) scenario = scenario_read(document, error);
    if (scenario != NULL && resizes_group(overrides) &&
        move_faults_of_removed_pods(document, scenario, caveats))
        return scenario_read(document, error);
    return g_steal_pointer(&scenario);
}

/* Takes over a document to which the overrides have been applied. */
static Variant *read_variant(Document *document, const Overrides *overrides, bool exact)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(GPtrArray) caveats = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Scenario) scenario = read_with_faults_moved(document, overrides, caveats, &problem);
    Variant *variant = g_rc_box_new0(Variant);
    variant->document = document;
    if (scenario == NULL || !run_check_cost(scenario, exact, &problem)) {
        /* The file's name is left out, as the shards of one sweep may know it by different ones. */
        g_autofree char *refusal = failure_describe(failure_of(problem));
        variant->refusal = as_one_line(refusal);
        return variant;
    }
    variant->overridden_count = describe_overridden_count(scenario, overrides);
    if (variant->overridden_count != NULL)
        g_ptr_array_add(caveats, g_strdup(variant->overridden_count));
    missed_faults_of_scenario(document, scenario, caveats);
    variant->scenario = g_steal_pointer(&scenario);
    variant->caveats = g_steal_pointer(&caveats);
    return variant;
}

Variant *variant_new(const Document *base, const Overrides *overrides, bool exact, GError **error)
{
    g_autoptr(Document) document = document_copy(base);
    for (guint i = 0; i < overrides->len; i++)
        if (!override_apply(overrides_at(overrides, i), document, error))
            return NULL;
    return read_variant(g_steal_pointer(&document), overrides, exact);
}

Variant *variant_of_document(Document *document, bool exact)
{
    g_autoptr(Overrides) none = overrides_new();
    return read_variant(document, none, exact);
}

Variant *variant_new_refused(const char *refusal)
{
    Variant *variant = g_rc_box_new0(Variant);
    variant->refusal = as_one_line(refusal);
    return variant;
}

Variant *variant_ref(Variant *variant)
{
    return g_rc_box_acquire(variant);
}

static void clear_variant(void *memory)
{
    Variant *variant = memory;
    g_clear_pointer(&variant->scenario, scenario_free);
    g_clear_pointer(&variant->document, document_free);
    g_free(variant->refusal);
    g_free(variant->overridden_count);
    g_clear_pointer(&variant->caveats, g_ptr_array_unref);
}

void variant_unref(Variant *variant)
{
    g_rc_box_release_full(variant, clear_variant);
}
