#include "import/import.h"

#include "engine/failure.h"
#include "engine/text.h"
#include "import/assemble.h"
#include "import/assume.h"
#include "import/configuration.h"
#include "import/containers/field_homes.h"
#include "import/containers/topic_sizes.h"
#include "import/core/facts.h"
#include "import/core/files.h"
#include "import/core/notes.h"
#include "import/core/origin.h"
#include "import/core/pattern.h"
#include "import/core/state.h"
#include "import/file_kinds.h"
#include "import/loop.h"
#include "import/settings/roles.h"
#include "import/spring/listener.h"
#include "scenario/json/json.h"

#include <string.h>

static void free_file(void *file)
{
    g_free(((InputFile *)file)->text);
    g_free(file);
}

static void free_fact(void *fact)
{
    cJSON_Delete(((Fact *)fact)->value);
    g_free(fact);
}

static int compare_keys(const void *a, const void *b, void *context)
{
    (void)context;
    return strcmp(a, b);
}

Import *import_new(const ImportOptions *options)
{
    const Import import = {.options = options,
                           .family = family_default(),
                           .strings = g_string_chunk_new(4096),
                           .files = g_ptr_array_new_with_free_func(free_file),
                           .facts = g_tree_new_full(compare_keys, NULL, NULL, free_fact),
                           .notes = g_array_new(FALSE, FALSE, sizeof(ImportNote)),
                           .consumers = g_array_new(FALSE, FALSE, sizeof(ImportConsumer)),
                           .passed_over = g_array_new(FALSE, FALSE, sizeof(ImportNote)),
                           .homes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                           .written_with_unit = g_hash_table_new(g_str_hash, g_str_equal),
                           .secrets = g_ptr_array_new(),
                           .topics = g_ptr_array_new(),
                           .topic_names = g_hash_table_new(g_str_hash, g_str_equal),
                           .topic_sizes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                           .field_homes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                           .pauses = g_array_new(FALSE, FALSE, sizeof(GcPause))};
    return g_memdup2(&import, sizeof import);
}

void import_free(Import *import)
{
    g_ptr_array_unref(import->files);
    g_tree_unref(import->facts);
    g_array_unref(import->notes);
    g_array_unref(import->consumers);
    g_array_unref(import->passed_over);
    g_hash_table_unref(import->homes);
    g_hash_table_unref(import->written_with_unit);
    g_ptr_array_unref(import->secrets);
    g_ptr_array_unref(import->topics);
    g_hash_table_unref(import->topic_names);
    g_hash_table_unref(import->topic_sizes);
    g_hash_table_unref(import->field_homes);
    g_array_unref(import->pauses);
    cJSON_Delete(import->scenario);
    g_string_chunk_free(import->strings);
    g_free(import);
}

bool import_recognises(const char *name, const char *text)
{
    g_autofree char *clean = text_clean(text, strlen(text));
    return file_kind_recognise(name, clean) != NULL;
}

/* In a log a no-break space comes from pasting. In a file of settings the application reads it too, and not
 * as a space. */
static void report_no_break_space(Import *import, const InputFile *file, const char *bytes)
{
    const char *space = strstr(bytes, TEXT_NO_BREAK_SPACE);
    if (space == NULL || !form_traits(file->form)->holds_settings)
        return;

    note_add(
        import, WARNING("no-break-space", origin_at(file, text_line_at(bytes, space)), NULL),
        "a no-break space is read as a space here, but your application takes it as part of a key or value");
}

bool import_add(Import *import, const char *name, const char *text, size_t length, GError **error)
{
    g_assert(import->scenario == NULL);
    if (length > LIMIT_IMPORT_BYTES)
        return files_count(import, name, FORM_ASSUMED, length, error);
    if (memchr(text, '\0', length) != NULL)
        return refuse(
            error, "%s: it has NUL bytes, as UTF-16 or a compressed file has; save it as UTF-8 text", name);
    g_autofree char *clean = text_clean(text, length);
    const FileKind *kind = file_kind_recognise(name, clean);
    if (kind == NULL)
        return file_kind_refuse(name, clean, error);
    if (!files_count(import, name, kind->form, length, error))
        return false;
    /* Each reader cuts up a copy of its own. */
    for (const FileKind *other = file_kinds(); other->form != FORM_ASSUMED; other++)
        if (other->mixed_into == kind->form && text_matches(other->mixed_sign, clean))
            files_add(import, name, name, g_strdup(clean), other->form);
    report_no_break_space(import, files_add(import, name, name, g_steal_pointer(&clean), kind->form), text);
    return true;
}

/* Whether the files show a consumer: its settings, its log or its group. A workload alone does not. */
static bool import_has_consumer(const Import *import)
{
    return import->has_settings || fact_find(import, "group.id") != NULL ||
           (import->shows_groups && import->found_consumer);
}

/* Where nothing better is known, the first note is added, since it often says what came close to being a
 * setting. */
static bool refuse_no_consumer(const Import *import, GError **error)
{
    const char *first = files_at(import, 0)->name;
    if (import->inactive_consumer.file != NULL)
        return refuse_in_as(error, FAILURE_NO_CONSUMER, &import->inactive_consumer,
                            "only a profile that is not active has a consumer's settings; add --profile %s",
                            import->inactive_profile);
    if (import->key_count + import->yaml_node_count == 0 && import->settings_bytes == import->bytes &&
        import->passed_over->len == 0)
        return refuse_as(error, FAILURE_NO_CONSUMER, "%s: it is empty, or has only comments", first);
    const ImportNote *note = import->notes->len > 0 ? &g_array_index(import->notes, ImportNote, 0) : NULL;
    g_autofree char *place = note != NULL ? origin_place(&note->origin) : NULL;
    const bool is_hint = note != NULL && strcmp(note->id, "ignored-key") == 0;
    g_autofree char *hint = is_hint ? g_strdup_printf(" (%s: %s)", place, note->text) : g_strdup("");
    if (import->passed_over->len > 0) {
        const ImportNote *other = &g_array_index(import->passed_over, ImportNote, 0);
        return refuse_in_as(error, FAILURE_NO_CONSUMER, &other->origin, "%s%s", other->text, hint);
    }
    return refuse_as(
        error, FAILURE_NO_CONSUMER, "%s%s: found no settings of a Kafka consumer%s%s", first,
        import->files->len > 1 ? " and the other files" : "",
        import->has_workload
            ? ", only a workload; give the application's settings too"
            : ": no key of the client or of a framework, and no Deployment, StatefulSet or Rollout",
        hint);
}

bool import_require_consumer(const Import *import, GError **error)
{
    return import_has_consumer(import) || refuse_no_consumer(import, error);
}

static bool read_all_files(Import *import, GError **error)
{
    for (guint i = 0; i < import->files->len; i++)
        import->shows_groups |= file_kind_of_form(files_at(import, i)->form)->shows_groups;
    if (!configuration_read(import, error))
        return false;
    if (import->options->group != NULL && !import->shows_groups && !import->group_flag_is_spent)
        return refuse(error, "--group chooses among the groups of a log or a table, or the consumers of a "
                             "framework; to name one, use --set group.id=NAME");
    for (const FileKind *kind = file_kinds(); kind->form != FORM_ASSUMED; kind++)
        if (kind->read != NULL && !kind->read(import, error))
            return false;
    return true;
}

bool import_survey(const char *name, const char *text, size_t length, ImportSurvey *survey, GError **error)
{
    *survey = (ImportSurvey){.form = FORM_ASSUMED};
    if (!import_recognises(name, text)) {
        survey->cause = g_strdup_printf("%s: this is none of the forms that can be imported", name);
        return true;
    }
    const ImportOptions options = {0};
    g_autoptr(Import) import = import_new(&options);
    if (!import_add(import, name, text, length, error))
        return false;
    const InputFile *file = files_at(import, import->files->len - 1);
    const bool is_read = read_all_files(import, error);
    g_autoptr(GError) absence = NULL;
    *survey = (ImportSurvey){file->form, import_has_consumer(import), .cause = NULL};
    survey->has_inactive_consumer = !survey->has_consumer && import->inactive_consumer.file != NULL;
    if (is_read && !import_require_consumer(import, &absence))
        survey->cause = g_strdup(absence->message);
    return is_read;
}

/* A verdict on defaults alone must not pass for one on the user's settings. A connector has no code that
 * could give its consumer any. */
static void warn_of_defaults(Import *import)
{
    const char *loop = fact_text(import, "framework");
    if (loop != NULL && g_str_has_prefix(loop, framework_facts(FRAMEWORK_CONNECT)->id))
        return;
    for (const Setting *setting = import->family->settings->rows; setting->name != NULL; setting++) {
        const Fact *fact = fact_find(import, setting->name);
        if (fact != NULL && fact->trust != TRUST_IMPLIED && setting_shows_consumer(setting->name))
            return;
    }
    const Fact *commit = fact_find(import, "commit");
    const bool has_ack_mode =
        fact_find(import, LISTENER_ACK_MODE) != NULL || (commit != NULL && commit->trust != TRUST_IMPLIED);
    if (import->has_settings && fact_number(import, "threads", 1) == 1 && !has_ack_mode)
        note_add(import, WARNING("no-settings", import_place_to_add(import, NULL), NULL),
                 "these files state no setting of the consumer that bears on its group, so each has its "
                 "default; if your code sets some, give them with --set");
}

bool import_finish(Import *import, GError **error)
{
    g_assert(import->files->len > 0 && import->scenario == NULL);
    if (!read_all_files(import, error))
        return false;
    notes_sort(import);
    if (!import_has_consumer(import) && !import->found_consumer)
        return refuse_no_consumer(import, error);
    for (guint i = 0; i < import->passed_over->len; i++) {
        const ImportNote *note = &g_array_index(import->passed_over, ImportNote, i);
        note_add(import, *note, "%s", note->text);
    }
    if (!pattern_settle(import, error))
        return false;
    topic_sizes_apply(import);
    import_settle_loop(import);
    warn_of_defaults(import);
    notes_sort(import);
    import_assume(import);
    import_assemble(import);
    return true;
}

Document *import_document(const Import *import)
{
    g_assert(import->scenario != NULL);
    Document *document = g_new0(Document, 1);
    document->origin = g_strdup(files_at(import, 0)->name);
    document->json = cJSON_Duplicate(import->scenario, true);
    return document;
}

const GArray *import_consumers(const Import *import)
{
    return import->consumers;
}

const GArray *import_notes(const Import *import)
{
    return import->notes;
}

const Origin *import_origin(const Import *import, const char *key)
{
    const Fact *fact = fact_find(import, key);
    return fact != NULL ? &fact->origin : NULL;
}

Origin import_place_to_add(const Import *import, const char *key)
{
    const FieldHome *field = key != NULL ? field_home(import, key) : NULL;
    if (field != NULL)
        return origin_without_key(&field->origin);
    const Origin *workload = import->has_workload ? import_origin(import, "count") : NULL;
    const bool is_of_workload = key != NULL && (strcmp(key, "count") == 0 || strchr(key, '/') != NULL);
    if (workload != NULL && (is_of_workload || import->settings_file.file == NULL))
        return origin_without_key(workload);
    return (Origin){import->settings_file.form, import->settings_file.file, .line = import->settings_line};
}

const char *import_form_name(const Import *import, Form form)
{
    if (import->framework != NULL && (form == FORM_SPRING_YAML || form == FORM_SPRING_PROPERTIES))
        return form == FORM_SPRING_YAML ? "yaml" : "properties";
    if (form != FORM_LINE_PROPERTIES)
        return form_traits(form)->name;
    g_autofree char *name = g_strconcat(import->family->id, "-properties", NULL);
    return g_intern_string(name);
}
