/* The spells of one kind in a run, in bounded memory. Spells that overlap in time become one, whichever group
 * partitions they are of. */
#pragma once

#include "observe/accounts.h"

typedef struct SpellList {
    GArray *spells; /* no two overlap */
    int dropped;    /* the mildest, when there were too many to keep */
} SpellList;

SpellList spell_list_new(void);
void spell_list_add(SpellList *list, Spell spell);

/* Takes the spells that overlap this one out of the list, and into it. */
void spell_list_absorb_into(SpellList *list, Spell *spell);

/* Returns how many spells there were and the worst of them, and frees the list. */
Spells spell_list_sum_up(SpellList *list);

/* Widens `spell`, which may be one that is not yet known, to cover `other`. The one that began first gives
 * the cause. */
void spell_join(Spell *spell, const Spell *other);
