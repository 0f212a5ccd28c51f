#include "import/core/notes.h"

#include "import/core/files.h"
#include "import/core/origin.h"
#include "import/core/state.h"

enum { MOST_NOTES = 200 };

void note_add(Import *import, ImportNote note, const char *format, ...)
{
    /* A --set of its setting is the way past a refusal. */
    g_assert(note.level != NOTE_REFUSAL || note.setting != NULL);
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

void note_pass_over(Import *import, Origin origin, const char *cause)
{
    const ImportNote note = {"passed-over", NOTE_REMARK, origin_without_key(&origin),
                             .text = import_keep(import, cause)};
    g_array_append_val(import->passed_over, note);
}

static guint place_of_file(const Import *import, const char *name)
{
    guint place = 0;
    while (place < import->files->len && g_strcmp0(files_at(import, place)->name, name) != 0)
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

void notes_sort(Import *import)
{
    g_array_sort_with_data(import->notes, compare_notes, import);
}
