#include "observe/records/spell_list.h"

enum { MOST_SPELLS = 64 };

SpellList spell_list_new(void)
{
    return (SpellList){g_array_new(FALSE, FALSE, sizeof(Spell)), 0};
}

void spell_join(Spell *spell, const Spell *other)
{
    if (!spell->known ||
        (other->cause.incident.known && (other->from < spell->from || !spell->cause.incident.known)))
        spell->cause = other->cause;
    spell->from = spell->known ? MIN(spell->from, other->from) : other->from;
    spell->until = MAX(spell->until, other->until);
    spell->worst = MAX(spell->worst, other->worst);
    spell->group_partitions += other->group_partitions;
    spell->known = true;
}

void spell_list_absorb_into(SpellList *list, Spell *spell)
{
    for (guint i = list->spells->len; i-- > 0;) {
        const Spell *other = &g_array_index(list->spells, Spell, i);
        if (spells_overlap(spell, other)) {
            spell_join(spell, other);
            g_array_remove_index(list->spells, i);
        }
    }
}

static int compare_worst_first(const void *a, const void *b)
{
    const Spell *left = a;
    const Spell *right = b;
    return (left->worst < right->worst) - (left->worst > right->worst);
}

/* The newest is always kept, as other group partitions may yet join it. */
void spell_list_add(SpellList *list, Spell spell)
{
    spell_list_absorb_into(list, &spell);
    if (list->spells->len == MOST_SPELLS) {
        g_array_sort(list->spells, compare_worst_first);
        g_array_set_size(list->spells, MOST_SPELLS - 1);
        list->dropped++;
    }
    g_array_append_val(list->spells, spell);
}

Spells spell_list_sum_up(SpellList *list)
{
    Spells spells = {.count = (int)list->spells->len + list->dropped};
    g_array_sort(list->spells, compare_worst_first);
    if (list->spells->len > 0)
        spells.worst = g_array_index(list->spells, Spell, 0);
    g_array_unref(list->spells);
    return spells;
}
