#include "engine/text.h"
#include "import/form.h"
#include "import/readers.h"
#include "scenario/scenario_limits.h"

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
                           .strings = g_string_chunk_new(4096),
                           .files = g_ptr_array_new_with_free_func(free_file),
                           .facts = g_tree_new_full(compare_keys, NULL, NULL, free_fact),
                           .notes = g_array_new(FALSE, FALSE, sizeof(ImportNote)),
                           .secrets = g_ptr_array_new(),
                           .topics = g_ptr_array_new(),
                           .topic_names = g_hash_table_new(g_str_hash, g_str_equal),
                           .pauses = g_array_new(FALSE, FALSE, sizeof(Pause))};
    return g_memdup2(&import, sizeof import);
}

void import_free(Import *import)
{
    g_ptr_array_unref(import->files);
    g_tree_unref(import->facts);
    g_array_unref(import->notes);
    g_ptr_array_unref(import->secrets);
    g_ptr_array_unref(import->topics);
    g_hash_table_unref(import->topic_names);
    g_array_unref(import->pauses);
    cJSON_Delete(import->scenario);
    g_string_chunk_free(import->strings);
    g_free(import);
}

bool import_recognises(const char *name, const char *text)
{
    g_autofree char *clean = text_clean(text, strlen(text));
    return form_of_file(name, clean) != FORM_ASSUMED;
}

static bool check_size(Import *import, const char *name, Form form, size_t length, GError **error)
{
    const bool holds_settings = form == FORM_JAVA_PROPERTIES || form == FORM_SPRING_YAML;
    import->bytes += length;
    import->settings_bytes += holds_settings ? length : 0;
    if (import->files->len >= LIMIT_IMPORT_FILES)
        return refuse(error, "%s: there are more files than the limit of %d", name, LIMIT_IMPORT_FILES);
    if (import->settings_bytes > LIMIT_FILE_BYTES)
        return refuse(error, "%s: the settings and manifests are larger than the limit of %d MiB", name,
                      LIMIT_FILE_BYTES >> 20);
    return import->bytes <= LIMIT_IMPORT_BYTES ||
           refuse(error,
                  "%s: the files are larger than the limit of %d MiB; cut a log to the part that matters",
                  name, LIMIT_IMPORT_BYTES >> 20);
}

static void add_file(Import *import, const char *name, const char *own_name, char *text, Form form)
{
    InputFile *file = g_new(InputFile, 1);
    g_autofree char *valid_name = g_utf8_make_valid(name, -1);
    *file = (InputFile){import_keep(import, valid_name), import_keep(import, own_name), NULL, form};
    file->text = text;
    g_ptr_array_add(import->files, file);
}

static bool refuse_form(const char *name, const char *text, GError **error)
{
    if (form_is_scenario(text))
        return refuse(error, "%s: this is a scenario already; give it to run", name);
    if (text[strspn(text, " \t\n")] == '\0')
        return refuse(error, "%s: it is empty", name);
    return refuse(
        error,
        "%s: this is none of the forms that can be imported: properties, Spring Boot YAML, a Kubernetes "
        "manifest, a log with \"ConsumerConfig values:\", the table of kafka-consumer-groups "
        "--describe, or a GC log",
        name);
}

/* In a log it comes from pasting. In settings the application reads it too, and not as a space. */
static void report_no_break_space(Import *import, const InputFile *file, const char *bytes)
{
    const char *space = strstr(bytes, TEXT_NO_BREAK_SPACE);
    if (space == NULL || (file->form != FORM_JAVA_PROPERTIES && file->form != FORM_SPRING_YAML))
        return;
    int line = 1;
    for (; bytes < space; bytes++)
        line += *bytes == '\n';
    note_add(
        import, WARNING("no-break-space", origin_at(file, line), NULL),
        "a no-break space is read as a space here, but your application takes it as part of a key or value");
}

bool import_add(Import *import, const char *name, const char *text, size_t length, GError **error)
{
    if (length > LIMIT_IMPORT_BYTES)
        return check_size(import, name, FORM_ASSUMED, length, error);
    if (memchr(text, '\0', length) != NULL)
        return refuse(
            error, "%s: it has NUL bytes, as UTF-16 or a compressed file has; save it as UTF-8 text", name);
    g_autofree char *clean = text_clean(text, length);
    const Form form = form_of_file(name, clean);
    if (form == FORM_ASSUMED)
        return refuse_form(name, clean, error);
    if (!check_size(import, name, form, length, error))
        return false;
    /* A pod's output holds the JVM's lines among the client's. Each reader cuts up a copy of its own. */
    if (form == FORM_CLIENT_LOG &&
        text_matches(
            "GC\\(\\d+\\)[^\\n]* Pause [^\\n]*\\dms|\\[(Full )?GC \\([^\\n]* secs\\]|Allocation Stall \\(",
            clean))
        add_file(import, name, name, g_strdup(clean), FORM_GC_LOG);
    add_file(import, name, name, g_steal_pointer(&clean), form);
    report_no_break_space(import, import->files->pdata[import->files->len - 1], text);
    return true;
}

bool import_add_inner(Import *import, const char *name, const char *own_name, const char *text,
                      int first_line, GError **error)
{
    const Form form = text_matches("\\.ya?ml$", own_name) ? FORM_SPRING_YAML : FORM_JAVA_PROPERTIES;
    if (!check_size(import, name, form, strlen(text) + (size_t)first_line, error))
        return false;
    g_autofree char *padding = g_strnfill((size_t)first_line - 1, '\n');
    g_autofree char *clean = text_clean(text, strlen(text));
    add_file(import, name, own_name, g_strconcat(padding, clean, NULL), form);
    return true;
}

static guint place_of_file(const Import *import, const char *name)
{
    guint place = 0;
    while (place < import->files->len &&
           g_strcmp0(((const InputFile *)import->files->pdata[place])->name, name) != 0)
        place++;
    return place;
}

static int compare_notes(const void *a, const void *b, void *import)
{
    const Origin *left = &((const ImportNote *)a)->origin;
    const Origin *right = &((const ImportNote *)b)->origin;
    const int files = (int)place_of_file(import, left->file) - (int)place_of_file(import, right->file);
    return files != 0 ? files : left->line - right->line;
}

/* The notes say what was close. */
static bool refuse_no_consumer(const Import *import, GError **error)
{
    if (import->key_count + import->node_count == 0 && import->settings_bytes == import->bytes)
        return refuse(error, "%s: it is empty, or has only comments",
                      ((const InputFile *)import->files->pdata[0])->name);
    const ImportNote *note = import->notes->len > 0 ? &g_array_index(import->notes, ImportNote, 0) : NULL;
    g_autofree char *place = note != NULL ? origin_place(&note->origin) : NULL;
    g_autofree char *hint = note != NULL ? g_strdup_printf(" (%s: %s)", place, note->text) : g_strdup("");
    return refuse(error,
                  "%s%s: found no settings of a Kafka consumer: no key of the client, nothing under "
                  "spring.kafka, and no Deployment, StatefulSet or Rollout%s",
                  ((const InputFile *)import->files->pdata[0])->name,
                  import->files->len > 1 ? " and the other files" : "", hint);
}

static bool check_group_flag(const Import *import, GError **error)
{
    bool has_groups = false;
    for (guint i = 0; i < import->files->len; i++) {
        const Form form = ((const InputFile *)import->files->pdata[i])->form;
        has_groups |= form == FORM_CLIENT_LOG || form == FORM_DESCRIBE;
    }
    return has_groups || import->options->group == NULL ||
           refuse(
               error,
               "--group chooses among the groups of a log or a table; to name one, use --set group.id=NAME");
}

bool import_finish(Import *import, GError **error)
{
    g_assert(import->files->len > 0);
    if (!check_group_flag(import, error) || !sources_read(import, error))
        return false;
    for (guint i = 0; i < import->files->len; i++) {
        const InputFile *file = import->files->pdata[i];
        if (file->form == FORM_CLIENT_LOG && !client_log_read(import, file, error))
            return false;
    }
    if (!describes_read(import, error) || !gc_logs_read(import, error))
        return false;
    g_array_sort_with_data(import->notes, compare_notes, import);
    if (!import->found_consumer)
        return refuse_no_consumer(import, error);
    import_assume(import);
    import_assemble(import);
    return true;
}

Document *import_document(const Import *import)
{
    Document *document = g_new0(Document, 1);
    document->origin = g_strdup(((const InputFile *)import->files->pdata[0])->name);
    document->json = cJSON_Duplicate(import->scenario, true);
    return document;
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
