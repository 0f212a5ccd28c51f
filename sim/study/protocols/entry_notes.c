#include "study/protocols/entry_notes.h"

typedef struct EntryNote {
    char *text;
    Override *override; /* NULL for a plain text */
    GPtrArray *entries;
} EntryNote;

static void entry_note_free(void *memory)
{
    EntryNote *note = memory;
    g_free(note->text);
    g_clear_pointer(&note->override, override_unref);
    g_ptr_array_unref(note->entries);
    g_free(note);
}

EntryNotes *entry_notes_new(void)
{
    return g_ptr_array_new_with_free_func(entry_note_free);
}

static EntryNote *find_or_add_note(EntryNotes *notes, const char *text, const Override *override)
{
    for (guint i = 0; i < notes->len; i++)
        if (g_str_equal(((EntryNote *)notes->pdata[i])->text, text))
            return notes->pdata[i];
    EntryNote *note = g_new(EntryNote, 1);
    *note = (EntryNote){g_strdup(text), override != NULL ? override_ref(override) : NULL, g_ptr_array_new()};
    g_ptr_array_add(notes, note);
    return note;
}

void entry_notes_add_text(EntryNotes *notes, const char *entry, const char *text)
{
    g_ptr_array_add(find_or_add_note(notes, text, NULL)->entries, (void *)entry);
}

void entry_notes_add_override(EntryNotes *notes, const char *entry, const char *key, Value value)
{
    g_autoptr(Override) override = override_new(key, value);
    g_ptr_array_add(find_or_add_note(notes, override->text, override)->entries, (void *)entry);
}

void entry_notes_list_texts(const EntryNotes *notes, int entry_count, GPtrArray *texts)
{
    for (guint i = 0; i < notes->len; i++) {
        const EntryNote *note = notes->pdata[i];
        const guint named = note->entries->len == (guint)entry_count ? 0 : note->entries->len;
        GString *text = g_string_new("");
        for (guint n = 0; n < named; n++)
            g_string_append_printf(text, "%s%s%s", n == 0 ? "(" : "", (const char *)note->entries->pdata[n],
                                   n + 1 < named ? ", " : ") ");
        g_ptr_array_add(texts, g_string_free(g_string_append(text, note->text), FALSE));
    }
}

void entry_notes_list_overrides(const EntryNotes *notes, int entry_count, Overrides *overrides)
{
    for (guint i = 0; i < notes->len; i++) {
        const EntryNote *note = notes->pdata[i];
        const bool is_for_all = note->entries->len == (guint)entry_count;
        if (is_for_all)
            overrides_share(overrides, note->override);
        for (guint n = 0; n < note->entries->len && !is_for_all; n++)
            overrides_add(overrides, note->override->value, "consumers/%s/%s",
                          (const char *)note->entries->pdata[n], note->override->key);
    }
}
