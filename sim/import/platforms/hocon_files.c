#include "import/platforms/hocon_files.h"

#include "engine/text.h"
#include "import/containers/named_files.h"
#include "import/core/notes.h"
#include "import/platforms/common.h"
#include "import/syntaxes/hocon_values.h"

#include <string.h>

typedef struct HoconFiles {
    Import *import;
    GHashTable *included; /* of InputFile */
} HoconFiles;

/* Many programs call their files .conf. */
bool hocon_files_recognise(const char *name, const char *text)
{
    if (text_matches("(^|/)(application|reference)[^/]*\\.conf$|\\.hocon$", name))
        return true;
    return platform_name_allows(name, "conf") &&
           text_matches("(?m)^[ \t]*+((akka|pekko|kafka)[\\w.-]*+[ "
                        "\t]*+[=:]?\\s*+\\{|(akka|pekko)\\.[\\w.\"-]++[ \t]*+[=:]|"
                        "[\\w.-]*?kafka-clients[ \t]*+[.{=:]|include[ "
                        "\t]++(required\\(|classpath\\(|file\\(|\"[^\"]++\"[ \t]*+$))",
                        text);
}

static bool is_called(const InputFile *file, const char *name)
{
    return strcmp(text_last_part(file->own_name, '/'), name) == 0;
}

/* Adds the file at `name` beside `from`, if there is one that may be read. */
static bool open_beside(Import *import, const InputFile *from, const char *name, const InputFile **found,
                        GError **error)
{
    const char *path = named_file_path(import, named_file_folder(import, from), name + (name[0] == '/'));
    g_autofree char *text = NULL;
    if (!named_file_read(import, path, &text, error) ||
        (text != NULL && !files_count(import, path, FORM_HOCON, strlen(text), error)))
        return false;
    *found = text != NULL ? files_add(import, path, path, g_steal_pointer(&text), FORM_HOCON) : NULL;
    return true;
}

/* An include may leave the extension out. One of properties, or of a URL, is not followed. */
static bool find_included(void *context, const InputFile *from, const char *name, const InputFile **found,
                          GError **error)
{
    const HoconFiles *files = context;
    g_autofree char *whole =
        g_strconcat(name, text_matches("\\.(conf|hocon|json)$", name) ? "" : ".conf", NULL);
    if (!text_consists_of(name, TEXT_NAME "/"))
        return true;
    for (guint i = 0; i < files->import->files->len; i++) {
        const InputFile *file = files_at(files->import, i);
        if (file != from && file->form == FORM_HOCON && is_called(file, text_last_part(whole, '/')))
            *found = file;
    }
    if (*found == NULL && !open_beside(files->import, from, whole, found, error))
        return false;
    if (*found != NULL)
        g_hash_table_add(files->included, (void *)*found);
    return true;
}

/* Of the files that a search has found, an application loads only its application.conf by itself. The others
 * are for other environments. */
static bool has_main_file(const Import *import)
{
    for (guint i = 0; import->options->has_all_profiles && i < import->files->len; i++)
        if (files_at(import, i)->form == FORM_HOCON && is_called(files_at(import, i), "application.conf"))
            return true;
    return false;
}

static bool parse_files(HoconDocument *document, const HoconFiles *files, GError **error)
{
    Import *import = files->import;
    const bool has_main = has_main_file(import);
    const guint count = import->files->len;
    for (int pass = 0; pass < 3; pass++) {
        for (guint i = 0; i < count; i++) {
            const InputFile *file = files_at(import, i);
            const int place = is_called(file, "reference.conf")                  ? 0
                              : has_main && !is_called(file, "application.conf") ? 2
                                                                                 : 1;
            if (file->form != FORM_HOCON || place != pass || g_hash_table_contains(files->included, file))
                continue;
            if (place < 2 && !hocon_parse(document, file, error))
                return false;
            if (place == 2 && strstr(file->text, "kafka") != NULL)
                note_add(import, REMARK("inactive-profile", origin_at(file, 0), NULL),
                         "application.conf does not include this file, so it is left out");
        }
    }
    return true;
}

bool hocon_files_gather(Import *import, Sources *sources, GError **error)
{
    g_autoptr(GHashTable) included = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) assignments = hocon_assignments_new();
    g_autoptr(GPtrArray) properties = properties_new();
    HoconFiles files = {import, included};
    HoconDocument document = {import, assignments, .find_include = find_included, .context = &files};
    if (!parse_files(&document, &files, error) || !hocon_settle(&document, sources, properties, error))
        return false;
    sources_add_document(sources->plain, properties);
    return true;
}
