#include "report/out/checksums.h"

#include "engine/failure.h"
#include "engine/text_file.h"

#include <glib/gstdio.h>
#include <string.h>

#define HEADING "# rebalsim wrote these files, and replaces or removes only those that are unchanged."

enum { CHECKSUM_LENGTH = 64, LIMIT_CHECKSUMS_BYTES = 1 << 20 };

GHashTable *checksums_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

GHashTable *checksums_read(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, CHECKSUMS_FILE, NULL);
    g_autofree char *text = text_read_own_file(path, LIMIT_CHECKSUMS_BYTES, NULL);
    if (text == NULL || !g_str_has_prefix(text, HEADING)) {
        refuse(error, "%s: it is not rebalsim's record of its files; move it away, or choose another --out",
               path);
        return NULL;
    }
    GHashTable *checksums = checksums_new();
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
    for (char **line = lines; *line != NULL; line++)
        if (strspn(*line, G_CSET_DIGITS "abcdef") == CHECKSUM_LENGTH &&
            g_str_has_prefix(*line + CHECKSUM_LENGTH, "  "))
            g_hash_table_insert(checksums, g_strdup(*line + CHECKSUM_LENGTH + 2),
                                g_strndup(*line, CHECKSUM_LENGTH));
    return checksums;
}

char *checksums_text(GHashTable *checksums)
{
    GString *text = g_string_new(HEADING "\n");
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(checksums), (GCompareFunc)strcmp);
    for (const GList *name = names; name != NULL; name = name->next)
        g_string_append_printf(text, "%s  %s\n", (const char *)g_hash_table_lookup(checksums, name->data),
                               (const char *)name->data);
    return g_string_free(text, FALSE);
}

/* A link has no checksum: rebalsim makes none, so it is the user's wherever it points. */
static char *checksum_of(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    GStatBuf status;
    FILE *file = g_lstat(path, &status) == 0 && S_ISREG(status.st_mode) ? g_fopen(path, "rb") : NULL;
    if (file == NULL)
        return NULL;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guchar chunk[BUFSIZ];
    while (!feof(file) && !ferror(file))
        g_checksum_update(checksum, chunk, (gssize)fread(chunk, 1, sizeof chunk, file));
    const bool failed = ferror(file) != 0;
    fclose(file);
    return failed ? NULL : g_strdup(g_checksum_get_string(checksum));
}

void checksums_add(GHashTable *checksums, const char *folder, const char *name)
{
    char *checksum = checksum_of(folder, name);
    if (checksum != NULL)
        g_hash_table_insert(checksums, g_strdup(name), checksum);
}

bool checksums_match(GHashTable *checksums, const char *folder, const char *name)
{
    const char *recorded = g_hash_table_lookup(checksums, name);
    g_autofree char *checksum = recorded != NULL ? checksum_of(folder, name) : NULL;
    return checksum != NULL && strcmp(checksum, recorded) == 0;
}
