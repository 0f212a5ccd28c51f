#include "study/check/places.h"

#include "study/check/json_line.h"

#include <string.h>

const cJSON *place_value(const cJSON *root, const char *place)
{
    const cJSON *value = json_at(root, place);
    return cJSON_IsNull(value) ? NULL : value;
}

bool edit_needs_null(const Edit *edit)
{
    return edit->value == NULL && strstr(edit->place, "/set/") != NULL &&
           g_str_has_prefix(edit->place, "events/");
}

bool place_edit(Document *document, const Edit *edit)
{
    g_autofree char *assignment = g_strdup_printf("%s=%s", edit->place, edit_value_text(edit));
    if (!document_override(document, assignment, NULL))
        return false;
    g_autofree char *parent = g_path_get_dirname(edit->place);
    if (edit_needs_null(edit))
        json_set((cJSON *)place_value(document->json, parent), strrchr(edit->place, '/') + 1,
                 cJSON_CreateNull());
    return true;
}

bool place_edit_all(Document *document, const GArray *edits)
{
    for (guint i = 0; i < edits->len; i++)
        if (!place_edit(document, &g_array_index(edits, Edit, i)))
            return false;
    return true;
}

bool place_is_overridden(const ServiceCheck *check, const char *place)
{
    const cJSON *now = place_value(check->given->json, place);
    const cJSON *before = place_value(check->given->as_loaded, place);
    return check->given->as_loaded != NULL && now != before && !cJSON_Compare(now, before, true);
}

char *place_import_key(const char *place)
{
    static const char *const prefixes[] = {"consumers/" IMPORT_ENTRY "/config/",
                                           "consumers/" IMPORT_ENTRY "/", "cluster/config/"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(place, prefixes[i]))
            return g_strdup(place + strlen(prefixes[i]));
    return g_str_has_prefix(place, "events/0/")
               ? g_strconcat("events/deploy/", place + strlen("events/0/"), NULL)
               : g_strdup(place);
}

const Origin *place_origin(const ServiceCheck *check, const char *place)
{
    g_autofree char *key = place_import_key(place);
    return check->options->import != NULL ? import_origin(check->options->import, key) : NULL;
}

void finding_locate(const ServiceCheck *check, Finding *finding)
{
    const Origin *origin = place_origin(check, finding->place);
    size_t found = 0;
    if (place_is_overridden(check, finding->place)) {
        finding->file = g_strdup("--set");
    } else if (check->options->import == NULL) {
        finding->file = g_strdup(check->given->origin);
        finding->line = json_line(check->options->text, finding->place, &found);
    } else if (origin != NULL) {
        finding->file = g_strdup(origin->file);
        finding->line = origin->line;
    }
}
