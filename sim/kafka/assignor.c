#include "kafka/assignor.h"

#include "engine/failure.h"
#include "kafka/family.h"

#include <string.h>

static const struct {
    const char *class_name;
    const char *wire_name;
    const char *in_words;
} ASSIGNORS[ASSIGNOR_COUNT] = {
    [ASSIGNOR_RANGE] = {"RangeAssignor", "range", "range"},
    [ASSIGNOR_ROUND_ROBIN] = {"RoundRobinAssignor", "roundrobin", "round-robin"},
    [ASSIGNOR_STICKY] = {"StickyAssignor", "sticky", "eager sticky"},
    [ASSIGNOR_COOPERATIVE_STICKY] = {"CooperativeStickyAssignor", "cooperative-sticky", "cooperative"},
    [ASSIGNOR_OVER_LEADERS_TOPICS] = {"RoundRobinAssigner", "RoundRobinAssigner", "RoundRobinAssigner"},
};

const char *assignor_class_name(Assignor assignor)
{
    return assignor == ASSIGNOR_UNIFORM ? "UniformAssignor" : ASSIGNORS[assignor].class_name;
}

const char *assignor_wire_name(Assignor assignor)
{
    return assignor == ASSIGNOR_UNIFORM ? "uniform" : ASSIGNORS[assignor].wire_name;
}

const char *assignor_name(Assignor assignor, Release client)
{
    if (assignor == ASSIGNOR_UNIFORM)
        return assignor_class_name(assignor);
    const char *own = client.family->assignors->rows[assignor].name;
    return own != NULL ? own : ASSIGNORS[assignor].wire_name;
}

static bool refuse_lacking(Assignor lacking, const ClientFamily *family, GError **error)
{
    const char *own_round_robin = family->assignors->rows[ASSIGNOR_OVER_LEADERS_TOPICS].name;
    if (lacking == ASSIGNOR_ROUND_ROBIN && own_round_robin != NULL)
        return refuse(error, "write \"%s\": %s has a round-robin of its own, which no other library shares",
                      own_round_robin, family->name);
    g_autoptr(GString) names = g_string_new("");
    const char *last = NULL;
    for (Assignor assignor = 0; assignor < ASSIGNOR_COUNT; assignor++) {
        if (family->assignors->rows[assignor].name == NULL)
            continue;
        if (last != NULL)
            g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", last);
        last = family->assignors->rows[assignor].name;
    }
    return refuse(error, "%s has no %s assignor; it has %s%s%s", family->name, ASSIGNORS[lacking].in_words,
                  names->str, names->len > 0 ? " and " : "", last);
}

static bool append_assignor(Assignor assignor, const char *typed, Release client, AssignorList *list,
                            GError **error)
{
    const AssignorTable *table = client.family->assignors;
    const char *name = table->rows[assignor].name;
    if (name == NULL)
        return refuse_lacking(assignor, client.family, error);
    if (client.version < table->rows[assignor].since)
        return refuse(error, "client %s has no %s; the first release with it is %s",
                      release_name(client).text, name,
                      release_name((Release){client.family, table->rows[assignor].since, 0}).text);
    if (strcmp(typed, name) != 0 && !table->takes_wire_names)
        return refuse(error, "client %s knows \"%.60s\" as \"%s\"", release_name(client).text, typed, name);
    if (assignor_list_has(list, assignor))
        return table->takes_repeats || refuse(error, "%s is listed twice", name);
    list->items[list->count++] = assignor;
    return true;
}

/* Kafka's names for an assignor are recognised in every family, so that the refusal can give the right one.
 */
static bool append_by_name(const char *name, Release client, AssignorList *list, GError **error)
{
    const char *const *by_rack = client.family->assignors->by_rack;
    if (by_rack != NULL && g_strv_contains(by_rack, name))
        return refuse(error, "%s assigns by the racks of members and brokers, which are not modelled", name);
    Nearest nearest = {.typed =
                           g_str_has_prefix(name, ASSIGNOR_PACKAGE) ? name + strlen(ASSIGNOR_PACKAGE) : name};
    for (Assignor assignor = 0; assignor < ASSIGNOR_COUNT; assignor++) {
        const char *own = client.family->assignors->rows[assignor].name;
        if (own != NULL)
            nearest_offer(&nearest, own);
        if (g_strcmp0(name, own) == 0 || strcmp(nearest.typed, ASSIGNORS[assignor].class_name) == 0 ||
            strcmp(name, ASSIGNORS[assignor].wire_name) == 0)
            return append_assignor(assignor, nearest.typed, client, list, error);
    }
    return refuse_unknown(error, "assignor", &nearest);
}

bool assignor_list_parse(const char *text, Release client, AssignorList *list, GError **error)
{
    const ClientFamily *family = client.family;
    g_auto(GStrv) names = g_strsplit(text, ",", -1);
    *list = (AssignorList){0};
    for (char **name = names; *name != NULL; name++)
        if (!append_by_name(g_strstrip(*name), client, list, error))
            return false;
    if (family->assignors->refuses_mixed_list && list->count > 1 &&
        assignor_list_has(list, ASSIGNOR_COOPERATIVE_STICKY))
        return refuse(
            error,
            "the client refuses to start: %s cannot list %s beside an eager assignor, so a group must "
            "stop as a whole to change between them",
            family->name, assignor_name(ASSIGNOR_COOPERATIVE_STICKY, client));
    return list->count > 0 || refuse(error, "a consumer that subscribes needs at least one assignor");
}

char *assignor_list_format(const AssignorList *list, Release client)
{
    return assignor_table_format(client.family->assignors, list);
}

char *assignor_table_format(const AssignorTable *table, const AssignorList *list)
{
    const char *names[ASSIGNOR_COUNT + 1] = {0};
    for (int i = 0; i < list->count; i++)
        names[i] = table->rows[list->items[i]].name;
    return g_strjoinv(",", (char **)names);
}

bool assignor_list_has(const AssignorList *list, Assignor assignor)
{
    for (int i = 0; i < list->count; i++)
        if (list->items[i] == assignor)
            return true;
    return false;
}

bool assignor_list_is_cooperative(const AssignorList *list)
{
    return list->count == 1 && list->items[0] == ASSIGNOR_COOPERATIVE_STICKY;
}
