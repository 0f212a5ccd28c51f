/* What a move asks of each consumer entry, gathered so that what several entries share is said once. */
#pragma once

#include "scenario/override/override.h"

/* Notes in the order of their first mention, each with the entries that it is for. */
typedef GPtrArray EntryNotes;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EntryNotes, g_ptr_array_unref)

EntryNotes *entry_notes_new(void);

/* One list holds either texts or overrides. It borrows the entry's name. */
void entry_notes_add_text(EntryNotes *notes, const char *entry, const char *text);
void entry_notes_add_override(EntryNotes *notes, const char *entry, const char *key, Value value);

/* Appends the texts. One that is not for all of the `entry_count` entries begins with the names of its own.
 */
void entry_notes_list_texts(const EntryNotes *notes, int entry_count, GPtrArray *texts);

/* Appends the overrides. One that is for all of the `entry_count` entries comes once, with a bare key. */
void entry_notes_list_overrides(const EntryNotes *notes, int entry_count, Overrides *overrides);
