#include "study/variant.h"

#include "engine/failure.h"
#include "run/run.h"
#include "study/caveats/missed_faults.h"
#include "study/moved_faults.h"
#include "study/range.h"

#include <string.h>

/* The shards of one sweep may know the file by different names. */
static char *without_origin(const char *message, const char *origin)
{
    if (g_str_has_prefix(message, origin) && strstr(message + strlen(origin), ": ") != NULL)
        message = strstr(message + strlen(origin), ": ") + 2;
    return g_strdelimit(g_utf8_make_valid(message, -1), "\r\n", ' ');
}

/* What changes the entry's size later in the run, as words to follow its name; NULL if nothing does. */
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

static char *describe_overridden_count(const Scenario *scenario, char *const *assignments)
{
    for (; *assignments != NULL; assignments++) {
        for (const EntrySpec *entry = scenario->entries; entry < scenario->entries + scenario->entry_count;
             entry++) {
            if (entry->autoscale == NULL && !entry->has_changing_pods)
                continue;
            g_autofree char *own = g_strdup_printf("consumers/%s/count=", entry->name);
            g_autofree char *resizer =
                g_str_has_prefix(*assignments, "count=") || g_str_has_prefix(*assignments, own)
                    ? describe_resizer(scenario, entry)
                    : NULL;
            if (resizer != NULL)
                return g_strdup_printf("count is only the size at the start, since \"%s\" %s", entry->name,
                                       resizer);
        }
    }
    return NULL;
}

/* By `count` or `threads`, or by a whole entry. */
static bool resizes_group(char *const *assignments)
{
    for (; *assignments != NULL; assignments++) {
        g_autofree char *key = g_strstrip(g_strndup(*assignments, strcspn(*assignments, "=")));
        const bool is_whole_entry =
            g_str_has_prefix(key, "consumers/") && key_field(key) == key + strlen("consumers/");
        if (is_whole_entry ||
            g_strv_contains((const char *const[]){"count", "threads", "consumers", NULL}, key_field(key)))
            return true;
    }
    return false;
}

/* The first reading tells which pods there are. */
static Scenario *read_with_faults_moved(Document *document, char *const *assignments, GPtrArray *caveats,
                                        GError **error)
{
    g_autoptr(Scenario) scenario = scenario_read(document, error);
    if (scenario != NULL && resizes_group(assignments) &&
        move_faults_of_removed_pods(document->json, scenario, caveats))
        return scenario_read(document, error);
    return g_steal_pointer(&scenario);
}

Variant *variant_new(const Document *base, char *const *assignments, bool exact, GError **error)
{
    g_autoptr(Variant) variant = g_rc_box_new0(Variant);
    g_autoptr(GError) problem = NULL;
    variant->document = document_copy(base);
    for (char *const *assignment = assignments; *assignment != NULL; assignment++) {
        if (!document_override(variant->document, *assignment, &problem)) {
            g_autofree char *cause = without_origin(problem->message, base->origin);
            refuse(error, "%s", cause + (g_str_has_prefix(cause, "--set ") ? strlen("--set ") : 0));
            return NULL;
        }
    }
    g_autoptr(GPtrArray) caveats = g_ptr_array_new_with_free_func(g_free);
    variant->scenario = read_with_faults_moved(variant->document, assignments, caveats, &problem);
    if (variant->scenario == NULL) {
        variant->refusal = without_origin(problem->message, base->origin);
    } else if (!run_check_cost(variant->scenario, exact, &problem)) {
        variant->refusal = g_strdup(problem->message);
        g_clear_pointer(&variant->scenario, scenario_free);
    } else {
        variant->overridden_count = describe_overridden_count(variant->scenario, assignments);
        if (variant->overridden_count != NULL)
            g_ptr_array_add(caveats, g_strdup(variant->overridden_count));
        missed_faults_of_scenario(variant->document, variant->scenario, caveats);
        variant->caveats = g_steal_pointer(&caveats);
    }
    return g_steal_pointer(&variant);
}

Variant *variant_new_refused(const char *refusal)
{
    Variant *variant = g_rc_box_new0(Variant);
    variant->refusal = g_strdup(refusal);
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
