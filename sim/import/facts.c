/* What the files have said so far, and the notes on them. */
#include "engine/text.h"
#include "import/secrets.h"

#include <string.h>

enum { MOST_NOTES = 200 };

const char *import_keep(Import *import, const char *text)
{
    return text != NULL ? g_string_chunk_insert(import->strings, text) : NULL;
}

const char *import_format(Import *import, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return import_keep(import, text);
}

const char *form_name(Form form)
{
    static const char *const names[] = {[FORM_ASSUMED] = "assumed",
                                        [FORM_JAVA_PROPERTIES] = "java-properties",
                                        [FORM_LIBRDKAFKA_PROPERTIES] = "librdkafka-properties",
                                        [FORM_SPRING_PROPERTIES] = "spring-properties",
                                        [FORM_SPRING_YAML] = "spring-yaml",
                                        [FORM_ENVIRONMENT] = "environment",
                                        [FORM_MANIFEST] = "manifest",
                                        [FORM_MANIFEST_ENVIRONMENT] = "manifest-environment",
                                        [FORM_MANIFEST_CONFIG_MAP] = "manifest-config-map",
                                        [FORM_MANIFEST_ARGUMENT] = "manifest-argument",
                                        [FORM_INLINE_JSON] = "inline-json",
                                        [FORM_CLIENT_LOG] = "client-log",
                                        [FORM_DESCRIBE] = "describe",
                                        [FORM_GC_LOG] = "gc-log"};
    return names[form];
}

char *origin_place(const Origin *origin)
{
    if (origin->file == NULL || origin->line == 0)
        return g_strdup(origin->file != NULL ? origin->file : "assumed");
    return g_strdup_printf("%s:%d", origin->file, origin->line);
}

bool refuse_in(GError **error, const Origin *origin, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *place = origin_place(origin);
    return refuse(error, "%s: %s", place, cause);
}

void note_add(Import *import, ImportNote note, const char *format, ...)
{
    if (import->notes->len > MOST_NOTES && note.level != NOTE_REFUSAL)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    note.text = import_keep(import, text);
    note.value = import_keep(import, note.value);
    if (import->notes->len == MOST_NOTES && note.level != NOTE_REFUSAL) {
        note = WARNING("too-many-notes", ((Origin){note.origin.form, note.origin.file, 0, NULL, NULL}), NULL);
        note.text = import_format(import, "there are more notes than the limit of %d", MOST_NOTES);
    }
    g_array_append_val(import->notes, note);
}

static void note_disagreement(Import *import, const Fact *loser, const Fact *winner)
{
    if (loser->trust < TRUST_SEEN_FROM_OUTSIDE || cJSON_Compare(loser->value, winner->value, true))
        return;
    g_autofree char *place = origin_place(&winner->origin);
    g_autofree char *lost = cJSON_PrintUnformatted(loser->value);
    g_autofree char *won = cJSON_PrintUnformatted(winner->value);
    note_add(import, WARNING("files-disagree", loser->origin, loser->key),
             "%s is %.300s here, but %.300s in %s, which is used", loser->key, lost, won, place);
}

void fact_state(Import *import, const char *key, cJSON *value, Origin origin, Trust trust)
{
    Fact offer = {import_keep(import, key), value, origin, trust};
    Fact *present = g_tree_lookup(import->facts, key);
    if (present == NULL) {
        g_tree_insert(import->facts, (void *)offer.key, g_memdup2(&offer, sizeof offer));
        return;
    }
    /* Where they agree, the file that can be edited is the better origin. */
    const bool confirms = cJSON_Compare(present->value, value, true) &&
                          MIN(present->trust, trust) == TRUST_CONFIGURED && present->trust != trust;
    if (confirms ? trust == TRUST_CONFIGURED : trust >= present->trust) {
        const Fact replaced = *present;
        *present = offer;
        offer = replaced;
    }
    note_disagreement(import, &offer, present);
    present->trust = MAX(present->trust, offer.trust);
    cJSON_Delete(offer.value);
}

void fact_assume(Import *import, const char *key, cJSON *value)
{
    if (fact_find(import, key) == NULL)
        fact_state(import, key, value, (Origin){FORM_ASSUMED}, TRUST_ASSUMED);
    else
        cJSON_Delete(value);
}

const Fact *fact_find(const Import *import, const char *key)
{
    return g_tree_lookup(import->facts, key);
}

double fact_number(const Import *import, const char *key, double fallback)
{
    const Fact *fact = fact_find(import, key);
    return fact != NULL && cJSON_IsNumber(fact->value) ? fact->value->valuedouble : fallback;
}

const char *fact_text(const Import *import, const char *key)
{
    const Fact *fact = fact_find(import, key);
    return fact != NULL ? cJSON_GetStringValue(fact->value) : NULL;
}

const char *import_wanted_group(const Import *import)
{
    return import->options->group != NULL ? import->options->group : fact_text(import, "group.id");
}

const char *import_add_topic(Import *import, const char *written, const Origin *origin, GError **error)
{
    const char *name = g_hash_table_lookup(import->topic_names, written);
    if (name != NULL)
        return name;
    if (import->topics->len == LIMIT_IMPORT_TOPICS) {
        refuse_in(error, origin, "there are more topics than the limit of %d", LIMIT_IMPORT_TOPICS);
        return NULL;
    }
    name = written = import_keep(import, written);
    if (!text_consists_of(written, TEXT_NAME) || !secrets_allow_name(import, written)) {
        name = import_format(import, "topic-%u", import->topics->len + 1);
        note_add(
            import, WARNING("withheld", origin_without_key(origin), NULL),
            "a topic is called %s here: its name has unusual characters, or may hold a password or a host",
            name);
    }
    g_hash_table_insert(import->topic_names, (void *)written, (void *)name);
    g_ptr_array_add(import->topics, (void *)name);
    return name;
}
