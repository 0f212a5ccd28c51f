#include "study/check/fixes/wording.h"

#include "engine/text.h"
#include "import/containers/field_homes.h"
#include "kafka/spelling.h"
#include "scenario/override/value.h"
#include "scenario/override/written.h"
#include "study/check/places.h"
#include "study/check/source_line.h"

#include <string.h>

static char *fix_scenario(const ServiceCheck *check, const Override *edit)
{
    const char *place = edit->key;
    size_t found = 0;
    const int line = source_line(check->options->text, place, &found);
    const char *file = check->given->origin;
    const char *key = strrchr(place, '/') + 1;
    const bool is_there = place[found] == '\0';
    /* The file has no such event, so --set made it. */
    if (g_str_has_prefix(place, "events/") && found <= strlen("events"))
        return g_strdup_printf("add `--set %s`", edit->text);
    if (edit->value.kind == VALUE_UNSET)
        return is_there ? g_strdup_printf("%s:%d: remove `\"%s\"`", file, line, key)
                        : g_strdup_printf("drop the --set of %s", key);
    g_autofree char *printed = value_format_as_json(edit->value);
    /* One line may hold that key for several topics or entries. */
    g_auto(GStrv) entries = document_names(check->given, SCOPE_ENTRY);
    const bool is_ambiguous = g_str_has_prefix(place, "topics/") ||
                              (g_str_has_prefix(place, "consumers/") && g_strv_length(entries) > 1);
    if (is_there && is_ambiguous)
        return g_strdup_printf("%s:%d: write `\"%s\": %s` under %.*s", file, line, key, printed,
                               (int)(key - 1 - place), place);
    if (is_there)
        return g_strdup_printf("%s:%d: write `\"%s\": %s`", file, line, key, printed);
    g_auto(GStrv) missing = g_strsplit(place + found + (found > 0), "/", -1);
    g_autofree char *opening = g_strjoinv("\": {\"", missing);
    g_autofree char *closing = g_strnfill(g_strv_length(missing) - 1, '}');
    return g_strdup_printf("%s:%d: add `\"%s\": %s%s` %s%.*s", file, line, opening, printed, closing,
                           found > 0 ? "under " : "at the top level", (int)found, place);
}

char *fix_outside_files(const char *place, const char *key, const char *value)
{
    if (strcmp(key, "client") == 0)
        return g_strdup_printf("use client %s", value);
    if (strcmp(key, "framework") == 0)
        return g_strdup_printf("upgrade the framework to %s", value);
    if (strcmp(key, "on_commit") == 0)
        return g_strdup_printf("in the connector, make the flush return within %s", value);
    if (g_str_has_prefix(key, "dependencies/"))
        return g_strdup_printf("let the dependency serve %s calls at once", value);
    if (strcmp(key, "count") == 0)
        return g_strdup_printf("run %s %s", value, strcmp(value, "1") == 0 ? "process" : "processes");
    if (strcmp(key, "batch") == 0)
        return g_strdup_printf("in your code, take batches of at most %s", value);
    if (strcmp(key, "handler") == 0)
        return g_strdup("in your code, keep the work from blocking the event loop");
    if (strcmp(key, "workers") == 0)
        return g_strdup("in your code, hand the records to a worker thread");
    if (g_str_has_prefix(key, "on_"))
        return g_strdup_printf("in your code, make the rebalance callback return within %s", value);
    if (strcmp(key, "commit") == 0 && strcmp(value, "auto") == 0)
        return g_strdup("in your code, leave the commits to the client");
    if (strcmp(place, "cluster/version") == 0)
        return g_strdup_printf("upgrade the brokers to %s", value);
    if (g_str_has_prefix(place, "cluster/config/"))
        return g_strdup_printf("on the brokers, write `%s=%s`", key, value);
    g_auto(GStrv) steps = g_strsplit(key, "/", -1);
    if (strcmp(steps[0], "topics") == 0)
        return g_strdup_printf("run `kafka-topics.sh --alter --topic %s --partitions %s`", steps[1], value);
    return NULL;
}

/* A connector's file cannot hold these, and the worker's may not be among the files. */
static char *fix_in_worker(const char *key, Value value)
{
    if (strcmp(key, "shutdown_timeout") == 0)
        return g_strdup_printf(
            "in the worker's settings, write `task.shutdown.graceful.timeout.ms=%" G_GINT64_FORMAT "`",
            value.length / MILLISECOND);
    if (strcmp(key, "offset.flush.interval.ms") == 0)
        return g_strdup_printf("in the worker's settings, write `%s=%.0f`", key, value.number);
    return NULL;
}

static char *fix_retry_in_code(const char *key, const char *value)
{
    if (strcmp(key, "retry/attempts") == 0)
        return g_strdup_printf("in your code, give a record %s attempts, the first included", value);
    if (strcmp(key, "retry/backoff") == 0)
        return g_strdup_printf("in your code, wait %s after the first failure", value);
    if (strcmp(key, "retry/max_backoff") == 0)
        return g_strdup_printf("in your code, wait at most %s between two attempts", value);
    if (strcmp(key, "retry/wait") == 0)
        return g_strdup("in your code, wait between attempts with the partitions paused");
    return NULL;
}

/* Words a value that a framework's loop, or the user's own, has from no file. NULL for any other. */
static char *fix_in_loop(const ServiceCheck *check, const char *key, const Override *edit, const char *value)
{
    if (strcmp(key, "retry/exhausted") == 0)
        return g_strdup("have the error handler skip a record after its last attempt");
    const Origin *origin = import_origin(check->options->import, key);
    if (check->service == NULL || (origin != NULL && form_traits(origin->form)->holds_settings))
        return NULL;
    const FrameworkKind kind = check->service->scenario->entries[0].spec->framework.kind;
    char *line = kind == FRAMEWORK_CONNECT ? fix_in_worker(key, edit->value) : NULL;
    return line != NULL || kind == FRAMEWORK_SPRING ? line : fix_retry_in_code(key, value);
}

/* Words how the application's own loop commits. NULL where a framework does that. */
static char *fix_commit_in_code(const ServiceCheck *check, const char *value)
{
    if (check->service == NULL ||
        check->service->scenario->entries[0].spec->framework.kind != FRAMEWORK_NONE ||
        import_is_fixed_by_framework(check->options->import, "commit"))
        return NULL;
    return strcmp(value, "async") == 0
               ? g_strdup("in your code, commit after each batch without waiting for the answer")
           : strcmp(value, "sync") == 0
               ? g_strdup("in your code, commit after each batch and wait for the answer")
               : NULL;
}

static char *fix_import(const ServiceCheck *check, const Override *edit)
{
    g_autofree char *key = place_import_key(edit->key);
    const Import *import = check->options->import;
    g_autofree char *value = value_is_absent(edit->value) ? NULL : value_format(edit->value);
    if (strcmp(key, "events/deploy/strategy") == 0 && g_strcmp0(value, "statefulset") == 0)
        return g_strdup(
            "in the manifest, write `kind: StatefulSet` with a serviceName, and remove spec.strategy");
    const Origin *origin = import_origin(import, key);
    const bool is_in_file = field_home(import, key) != NULL || (strcmp(key, "count") == 0 && origin != NULL &&
                                                                form_traits(origin->form)->holds_settings);
    char *line = value != NULL && !is_in_file ? fix_outside_files(edit->key, key, value) : NULL;
    if (line == NULL && value != NULL && strcmp(key, "commit") == 0)
        line = fix_commit_in_code(check, value);
    if (line == NULL && value != NULL)
        line = fix_in_loop(check, key, edit, value);
    return line != NULL ? line : import_fix(import, key, value);
}

/* The family of the consumers whose settings hold that place; NULL if they name no client beside them. */
static const ClientFamily *family_at(const ServiceCheck *check, const char *place)
{
    const char *config = g_strrstr(place, "/config/");
    g_autofree char *client =
        config != NULL ? g_strdup_printf("%.*s/client", (int)(config - place), place) : NULL;
    const char *name = client != NULL ? document_value_at(check->given, client).text : NULL;
    Release release = {0};
    return name != NULL && release_parse(name, &release, NULL) ? release.family : NULL;
}

/* Where the user's file has another name for the setting, the line also says what the library calls it. */
static char *with_own_name(const ServiceCheck *check, const Override *edit, const char *line)
{
    const ClientFamily *family = family_at(check, edit->key);
    const Setting *setting =
        family != NULL ? settings_find(family->settings, strrchr(edit->key, '/') + 1) : NULL;
    if (setting == NULL || strstr(line, setting->name) != NULL || value_is_absent(edit->value) ||
        (!spelling_is_own(setting) && !text_matches("[A-Z]", setting->name)))
        return g_strdup(line);
    g_autofree char *value = value_format(edit->value);
    return g_strdup_printf("%s (%s=%s)", line, setting->name,
                           spelling_own_value(family, setting->name, value));
}

void finding_add_fix(const ServiceCheck *check, Finding *finding, const Override *edit)
{
    edits_put(finding->edits, edit);
    g_autofree char *in_file =
        check->options->import != NULL ? fix_import(check, edit) : fix_scenario(check, edit);
    char *line = with_own_name(check, edit, in_file);
    /* A deploy and an autoscaler have keys of their own for what is one field of a manifest. */
    if (g_ptr_array_find_with_equal_func(finding->fix, line, g_str_equal, NULL))
        g_free(line);
    else
        g_ptr_array_add(finding->fix, line);
}

/* --set takes a null as "remove the key", which in an event's `set` brings the entry's value back. So a
 * written null is given as the whole object that holds it. */
static char *assign_whole_object(const ServiceCheck *check, const Finding *finding, const Override *edit)
{
    g_autoptr(Document) document = document_copy(check->given);
    edits_apply(finding->edits, document);
    g_autofree char *parent = g_path_get_dirname(edit->key);
    g_autofree char *object = written_without_secrets(document, parent);
    return g_strconcat(parent, "=", object, NULL);
}

GPtrArray *finding_assignments(const ServiceCheck *check, const Finding *finding)
{
    GPtrArray *assignments = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < finding->edits->len; i++) {
        const Override *edit = overrides_at(finding->edits, i);
        g_ptr_array_add(assignments, edit->value.kind == VALUE_NULL
                                         ? assign_whole_object(check, finding, edit)
                                         : g_strdup(edit->text));
    }
    return assignments;
}
