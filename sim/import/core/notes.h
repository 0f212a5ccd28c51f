/* Tells the user what the files do not do as they seem to, and what the scenario misses. */
#pragma once

#include "import/core/types.h"

/* Past a limit only refusals are kept. The caller answers for it that the text holds nothing from a file but
 * values on the allow-list. */
void note_add(Import *import, ImportNote note, const char *format, ...) G_GNUC_PRINTF(3, 4);

#define REMARK(id_, origin_, setting_) ((ImportNote){(id_), NOTE_REMARK, (origin_), (setting_), NULL, NULL})
#define WARNING(id_, origin_, setting_) ((ImportNote){(id_), NOTE_WARNING, (origin_), (setting_), NULL, NULL})
#define REFUSAL(id_, origin_, setting_) ((ImportNote){(id_), NOTE_REFUSAL, (origin_), (setting_), NULL, NULL})

/* Records why something that looks like a consumer is none. The first such cause is the refusal if no
 * consumer is found; otherwise each becomes a note. `cause` must be safe to show. */
void note_pass_over(Import *import, Origin origin, const char *cause);

/* Puts the notes into the order of the files and their lines. */
void notes_sort(Import *import);
