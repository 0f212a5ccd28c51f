/* Harm that passes, and what still waits when the run ends. In an outage, records wait in a partition that
 * nobody reads. In a delay, they take long to be processed. Each group partition is watched alone, and its
 * trouble becomes a spell when it has lasted LONG_SPELL.
 *
 * A warm-up hides only the group's formation. That is no outage, since a group partition is watched from its
 * first holder on, and a delay in the warm-up counts if a fault brought it about. */
#pragma once

#include "observe/records/books.h"
#include "observe/records/usual_wait.h"

typedef struct SpellWatch SpellWatch;

/* Takes over `usual`, which has a wait for each group partition. */
SpellWatch *spells_new(const Books *books, UsualWait *usual);
void spells_event(SpellWatch *watch, const TraceEvent *event);

/* A record of the group partition with that number was first finished at `end`. */
void spells_note_record(SpellWatch *watch, int number, Micros arrival, Micros end);

/* The run has ended with `count` records waiting in that group partition. `oldest` is the arrival of the
 * oldest, or NEVER. */
void spells_close_group_partition(SpellWatch *watch, int number, Micros oldest, int64_t count);

/* Enters the spells into the accounts, once every group partition is closed, and frees the watch. */
void spells_finish(SpellWatch *watch);

/* Whether no partition is in a run of late records. It counts the spells that have ended. */
bool spells_are_over(const SpellWatch *watch, int *outages, int *delays);
