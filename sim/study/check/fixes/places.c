/* From a place in the scenario to the user's own file: where a value stands, and how to change it there. */
#include "scenario/override/value.h"
#include "study/check/internal.h"

#include <string.h>

const cJSON *place_value(const cJSON *root, const char *place)
{
    const cJSON *value = json_at(root, place);
    return cJSON_IsNull(value) ? NULL : value;
}

/* An event's `set` is merged over its entry, so only a null there removes a value. */
static bool needs_null(const Edit *edit)
{
    return edit->value == NULL && strstr(edit->place, "/set/") != NULL &&
           g_str_has_prefix(edit->place, "events/");
}

bool place_edit(Document *document, const Edit *edit)
{
    g_autofree char *assignment =
        g_strdup_printf("%s=%s", edit->place, edit->value != NULL ? edit->value : "null");
    if (!document_override(document, assignment, NULL))
        return false;
    g_autofree char *parent = g_path_get_dirname(edit->place);
    if (needs_null(edit))
        json_set((cJSON *)place_value(document->json, parent), strrchr(edit->place, '/') + 1,
                 cJSON_CreateNull());
    return true;
}

bool place_is_overridden(const Audit *audit, const char *place)
{
    const cJSON *now = place_value(audit->given->json, place);
    const cJSON *before = place_value(audit->given->as_loaded, place);
    return audit->given->as_loaded != NULL && now != before && !cJSON_Compare(now, before, true);
}

/* As the importer names it. */
static char *import_key(const char *place)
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

const Origin *place_origin(const Audit *audit, const char *place)
{
    g_autofree char *key = import_key(place);
    return audit->options->import != NULL ? import_origin(audit->options->import, key) : NULL;
}

void finding_locate(const Audit *audit, Finding *finding)
{
    const Origin *origin = place_origin(audit, finding->place);
    size_t found = 0;
    if (place_is_overridden(audit, finding->place)) {
        finding->file = g_strdup("--set");
    } else if (audit->options->import == NULL) {
        finding->file = g_strdup(audit->given->origin);
        finding->line = json_line(audit->options->text, finding->place, &found);
    } else if (origin != NULL) {
        finding->file = g_strdup(origin->file);
        finding->line = origin->line;
    }
}

static char *fix_scenario(const Audit *audit, const Edit *edit)
{
    size_t found = 0;
    const int line = json_line(audit->options->text, edit->place, &found);
    const char *file = audit->given->origin;
    const char *key = strrchr(edit->place, '/') + 1;
    const bool is_there = edit->place[found] == '\0';
    if (g_str_has_prefix(edit->place, "events/") && found <= strlen("events"))
        return g_strdup_printf("add `--set %s=%s`", edit->place, edit->value != NULL ? edit->value : "null");
    if (edit->value == NULL && !needs_null(edit))
        return is_there ? g_strdup_printf("%s:%d: remove `\"%s\"`", file, line, key)
                        : g_strdup_printf("drop the --set of %s", key);
    g_autoptr(cJSON) value = override_parse_value(key, edit->value != NULL ? edit->value : "null", NULL);
    g_autofree char *printed = cJSON_PrintUnformatted(value);
    /* One line may hold that key for several topics or entries. */
    const bool is_ambiguous = g_str_has_prefix(edit->place, "topics/") ||
                              (g_str_has_prefix(edit->place, "consumers/") &&
                               cJSON_GetArraySize(json_get(audit->given->json, "consumers")) > 1);
    if (is_there && is_ambiguous)
        return g_strdup_printf("%s:%d: write `\"%s\": %s` under %.*s", file, line, key, printed,
                               (int)(key - 1 - edit->place), edit->place);
    if (is_there)
        return g_strdup_printf("%s:%d: write `\"%s\": %s`", file, line, key, printed);
    g_auto(GStrv) missing = g_strsplit(edit->place + found + (found > 0), "/", -1);
    g_autofree char *opening = g_strjoinv("\": {\"", missing);
    g_autofree char *closing = g_strnfill(g_strv_length(missing) - 1, '}');
    return g_strdup_printf("%s:%d: add `\"%s\": %s%s` %s%.*s", file, line, opening, printed, closing,
                           found > 0 ? "under " : "at the top level", (int)found, edit->place);
}

/* Some things stand in no file that can be imported. */
static char *fix_import(const Audit *audit, const Edit *edit)
{
    g_autofree char *key = import_key(edit->place);
    const Origin *origin = place_origin(audit, edit->place);
    g_auto(GStrv) steps = g_strsplit(key, "/", -1);
    if (edit->value != NULL && strcmp(key, "client") == 0)
        return g_strdup_printf("use client %s", edit->value);
    if (edit->value != NULL && strcmp(key, "count") == 0 && (origin == NULL || origin->form != FORM_MANIFEST))
        return g_strdup_printf("run %s %s", edit->value,
                               strcmp(edit->value, "1") == 0 ? "process" : "processes");
    if (edit->value != NULL && strcmp(key, "batch") == 0)
        return g_strdup_printf("in your code, take batches of at most %s", edit->value);
    if (edit->value != NULL && strcmp(key, "events/deploy/readiness_probe") == 0)
        return g_strdup("give the container a readinessProbe that passes once its consumers have started");
    if (strcmp(key, "events/deploy/strategy") == 0 && origin != NULL && origin->form == FORM_MANIFEST)
        return g_strdup_printf("%s:%d: remove `type: Recreate`, for a rolling deploy", origin->file,
                               origin->line);
    if (edit->value != NULL && strcmp(key, "workers") == 0)
        return g_strdup("in your code, hand the records to a worker thread");
    if (edit->value != NULL && g_str_has_prefix(key, "on_"))
        return g_strdup_printf("in your code, make the rebalance callback return within %s", edit->value);
    if (g_strcmp0(edit->value, "auto") == 0 && strcmp(key, "commit") == 0)
        return g_strdup("in your code, leave the commits to the client");
    if (edit->value != NULL && strcmp(edit->place, "cluster/version") == 0)
        return g_strdup_printf("upgrade the brokers to %s", edit->value);
    if (edit->value != NULL && strcmp(steps[0], "topics") == 0)
        return g_strdup_printf("run `kafka-topics.sh --alter --topic %s --partitions %s`", steps[1],
                               edit->value);
    if (edit->value != NULL && g_str_has_prefix(edit->place, "cluster/config/"))
        return g_strdup_printf("on the brokers, write `%s=%s`", key, edit->value);
    return import_fix(audit->options->import, key, edit->value);
}

void finding_add_fix(const Audit *audit, Finding *finding, const Edit *edit)
{
    edits_add(finding->edits, edit->place, edit->value);
    g_ptr_array_add(finding->fix,
                    audit->options->import != NULL ? fix_import(audit, edit) : fix_scenario(audit, edit));
}

/* --set takes a null as "remove the key", which in an event's `set` brings the entry's value back. There the
 * whole object is given, with only the settings that are modelled, since the others may be secrets. */
static char *assign_null_in_event(const Audit *audit, const Finding *finding, const Edit *edit)
{
    g_autoptr(Document) document = document_copy(audit->given);
    for (guint i = 0; i < finding->edits->len; i++)
        place_edit(document, &g_array_index(finding->edits, Edit, i));
    g_autofree char *parent = g_path_get_dirname(edit->place);
    cJSON *object = (cJSON *)place_value(document->json, parent);
    cJSON *config = g_str_has_suffix(parent, "/config") ? object : json_get(object, "config");
    for (cJSON *member = config != NULL ? config->child : NULL, *next = NULL; member != NULL; member = next) {
        next = member->next;
        if (setting_find(SIDE_CLIENT, member->string) == NULL &&
            setting_find(SIDE_RDKAFKA, member->string) == NULL)
            cJSON_Delete(cJSON_DetachItemViaPointer(config, member));
    }
    g_autofree char *text = cJSON_PrintUnformatted(object);
    return g_strdup_printf("%s=%s", parent, text != NULL ? text : "null");
}

GPtrArray *audit_fix_assignments(const Audit *audit, const Finding *finding)
{
    GPtrArray *assignments = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < finding->edits->len; i++) {
        const Edit *edit = &g_array_index(finding->edits, Edit, i);
        g_ptr_array_add(assignments, needs_null(edit)
                                         ? assign_null_in_event(audit, finding, edit)
                                         : g_strdup_printf("%s=%s", edit->place,
                                                           edit->value != NULL ? edit->value : "null"));
    }
    return assignments;
}
