#include "study/check/places.h"

#include "study/check/source_line.h"

#include <string.h>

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
    if (document_is_overridden(check->given, finding->place)) {
        finding->file = g_strdup("--set");
    } else if (check->options->import == NULL) {
        finding->file = g_strdup(check->given->origin);
        finding->line = source_line(check->options->text, finding->place, &found);
    } else if (origin != NULL) {
        finding->file = g_strdup(origin->file);
        finding->line = origin->line;
    }
}

/* The names of flags stand where a file's name would. */
static bool is_file_name(const char *name)
{
    return name != NULL && !g_str_has_prefix(name, "--");
}

Origin finding_place_to_change(const ServiceCheck *check, const Finding *finding)
{
    const Import *import = check->options->import;
    const bool has_edit = finding->edits->len > 0 && !finding->is_about_files;
    const char *place = has_edit ? overrides_at(finding->edits, 0)->key : finding->place;
    size_t found = 0;
    if (import == NULL)
        return (Origin){.file = check->given->origin,
                        .line = place != NULL ? source_line(check->options->text, place, &found) : 0};
    if (!has_edit && is_file_name(finding->file))
        return (Origin){.file = finding->file, .line = finding->line};
    g_autofree char *key = place != NULL ? place_import_key(place) : NULL;
    const Origin *stated = key != NULL ? import_origin(import, key) : NULL;
    if (stated != NULL && is_file_name(stated->file) && stated->line > 0)
        return *stated;
    const Origin added = import_place_to_add(import, key);
    return is_file_name(added.file) ? added
                                    : (Origin){.file = is_file_name(finding->file) ? finding->file : NULL};
}
