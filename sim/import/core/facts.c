#include "import/core/facts.h"

#include "import/core/notes.h"
#include "import/core/state.h"
#include "kafka/spelling.h"

#include <string.h>

enum { ASSUMED_COUNT = 3 };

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
    g_assert(value != NULL && (trust == TRUST_ASSUMED) == (origin.file == NULL));
    key = spelling_kafkas(import->family, key);
    Fact offer = {import_keep(import, key), value, origin, trust};
    Fact *present = g_tree_lookup(import->facts, key);
    if (present == NULL) {
        g_tree_insert(import->facts, (void *)offer.key, g_memdup2(&offer, sizeof offer));
        return;
    }
    /* Where two files agree, the one that can be edited is the better origin, even if it is trusted less. */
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
        fact_state(import, key, value, (Origin){.form = FORM_ASSUMED}, TRUST_ASSUMED);
    else
        cJSON_Delete(value);
}

void fact_drop(Import *import, const char *key)
{
    g_tree_remove(import->facts, spelling_kafkas(import->family, key));
}

const Fact *fact_find(const Import *import, const char *key)
{
    return g_tree_lookup(import->facts, spelling_kafkas(import->family, key));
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
    return import->options->group != NULL && !import->group_flag_is_spent ? import->options->group
                                                                          : fact_text(import, "group.id");
}

void fact_assume_count(Import *import, int wanted)
{
    /* An id without a placeholder is that of one process, which has a file of its own. */
    const char *instance = fact_text(import, "group.instance.id");
    const bool is_alone =
        instance != NULL && strstr(instance, "{pod}") == NULL && strstr(instance, "{name}") == NULL;
    fact_assume(import, "count", cJSON_CreateNumber(is_alone ? 1 : MAX(wanted, ASSUMED_COUNT)));
}
