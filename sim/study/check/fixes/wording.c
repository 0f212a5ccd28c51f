#include "study/check/fixes/wording.h"

#include "scenario/override/value.h"
#include "study/check/json_line.h"
#include "study/check/places.h"

#include <string.h>

static char *fix_scenario(const ServiceCheck *check, const Edit *edit)
{
    size_t found = 0;
    const int line = json_line(check->options->text, edit->place, &found);
    const char *file = check->given->origin;
    const char *key = strrchr(edit->place, '/') + 1;
    const bool is_there = edit->place[found] == '\0';
    if (g_str_has_prefix(edit->place, "events/") && found <= strlen("events"))
        return g_strdup_printf("add `--set %s=%s`", edit->place, edit_value_text(edit));
    if (edit->value == NULL && !edit_needs_null(edit))
        return is_there ? g_strdup_printf("%s:%d: remove `\"%s\"`", file, line, key)
                        : g_strdup_printf("drop the --set of %s", key);
    g_autoptr(cJSON) value = override_parse_value(key, edit_value_text(edit), NULL);
    g_autofree char *printed = cJSON_PrintUnformatted(value);
    /* One line may hold that key for several topics or entries. */
    const bool is_ambiguous = g_str_has_prefix(edit->place, "topics/") ||
                              (g_str_has_prefix(edit->place, "consumers/") &&
                               cJSON_GetArraySize(json_get(check->given->json, "consumers")) > 1);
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

/* The importer words the fixes that a file can hold. Those that change code, pods, topics or brokers are
 * worded here. */
static char *fix_import(const ServiceCheck *check, const Edit *edit)
{
    g_autofree char *key = place_import_key(edit->place);
    const Origin *origin = place_origin(check, edit->place);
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
    return import_fix(check->options->import, key, edit->value);
}

void finding_add_fix(const ServiceCheck *check, Finding *finding, const Edit *edit)
{
    edits_add(finding->edits, edit->place, edit->value);
    g_ptr_array_add(finding->fix,
                    check->options->import != NULL ? fix_import(check, edit) : fix_scenario(check, edit));
}

/* --set takes a null as "remove the key", which in an event's `set` brings the entry's value back. There the
 * whole object is given, with only the settings that are modelled, since the others may be secrets. */
static char *assign_null_in_event(const ServiceCheck *check, const Finding *finding, const Edit *edit)
{
    g_autoptr(Document) document = document_copy(check->given);
    place_edit_all(document, finding->edits);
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

GPtrArray *finding_assignments(const ServiceCheck *check, const Finding *finding)
{
    GPtrArray *assignments = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < finding->edits->len; i++) {
        const Edit *edit = &g_array_index(finding->edits, Edit, i);
        g_ptr_array_add(assignments, edit_needs_null(edit)
                                         ? assign_null_in_event(check, finding, edit)
                                         : g_strdup_printf("%s=%s", edit->place, edit_value_text(edit)));
    }
    return assignments;
}
