#include "study/variant.h"

#include "engine/failure.h"
#include "run/run.h"

#include <string.h>

/* The shards of one sweep may know the file by different names. */
static char *without_origin(const char *message, const char *origin)
{
    if (g_str_has_prefix(message, origin) && strstr(message + strlen(origin), ": ") != NULL)
        message = strstr(message + strlen(origin), ": ") + 2;
    return g_strdelimit(g_utf8_make_valid(message, -1), "\r\n", ' ');
}

Variant *variant_new(const Document *base, char *const *assignments, bool exact, GError **error)
{
    g_autoptr(Variant) variant = g_rc_box_new0(Variant);
    g_autoptr(GError) problem = NULL;
    variant->document = document_copy(base);
    for (; *assignments != NULL; assignments++) {
        if (!document_override(variant->document, *assignments, &problem)) {
            g_autofree char *cause = without_origin(problem->message, base->origin);
            refuse(error, "%s", cause + (g_str_has_prefix(cause, "--set ") ? strlen("--set ") : 0));
            return NULL;
        }
    }
    variant->scenario = scenario_read(variant->document, &problem);
    if (variant->scenario == NULL) {
        variant->refusal = without_origin(problem->message, base->origin);
    } else if (!run_check_cost(variant->scenario, exact, &problem)) {
        variant->refusal = g_strdup(problem->message);
        g_clear_pointer(&variant->scenario, scenario_free);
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
}

void variant_unref(Variant *variant)
{
    g_rc_box_release_full(variant, clear_variant);
}
