#include "kafka/assignor.h"

#include "engine/failure.h"

#include <string.h>

#define JAVA_PACKAGE "org.apache.kafka.clients.consumer."

static const struct {
    const char *class_name;
    const char *wire_name;
    Release java_since;
    Release rdkafka_since;
} ASSIGNORS[ASSIGNOR_COUNT] = {
    [ASSIGNOR_RANGE] = {"RangeAssignor", "range", 0, 0},
    [ASSIGNOR_ROUND_ROBIN] = {"RoundRobinAssignor", "roundrobin", 0, 0},
    [ASSIGNOR_STICKY] = {"StickyAssignor", "sticky", RELEASE(0, 11, 0), RELEASE_UNENDING},
    [ASSIGNOR_COOPERATIVE_STICKY] = {"CooperativeStickyAssignor", "cooperative-sticky", RELEASE(2, 4, 0),
                                     RDKAFKA(1, 6, 0)},
};

const char *assignor_class_name(Assignor assignor)
{
    return assignor == ASSIGNOR_UNIFORM ? "UniformAssignor" : ASSIGNORS[assignor].class_name;
}

const char *assignor_name(Assignor assignor, Release client)
{
    return release_is_rdkafka(client) && assignor != ASSIGNOR_UNIFORM ? ASSIGNORS[assignor].wire_name
                                                                      : assignor_class_name(assignor);
}

static bool append(Assignor assignor, const char *typed, Release client, AssignorList *list, GError **error)
{
    const char *name = assignor_name(assignor, client);
    const Release since =
        release_is_rdkafka(client) ? ASSIGNORS[assignor].rdkafka_since : ASSIGNORS[assignor].java_since;
    if (since == RELEASE_UNENDING)
        return refuse(error, "librdkafka has no eager sticky assignor; it has range, roundrobin and "
                             "cooperative-sticky");
    if (client < since)
        return refuse(error, "client %s has no %s; the first release with it is %s",
                      release_name(client).text, name, release_name(since).text);
    if (strcmp(typed, name) != 0)
        return refuse(error, "client %s knows \"%.60s\" as \"%s\"", release_name(client).text, typed, name);
    if (assignor_list_has(list, assignor))
        return release_is_rdkafka(client) || refuse(error, "%s is listed twice", name);
    list->items[list->count++] = assignor;
    return true;
}

static bool append_by_name(const char *name, Release client, AssignorList *list, GError **error)
{
    Nearest nearest = {.typed = g_str_has_prefix(name, JAVA_PACKAGE) ? name + strlen(JAVA_PACKAGE) : name};
    for (Assignor assignor = 0; assignor < ASSIGNOR_COUNT; assignor++) {
        if (!release_is_rdkafka(client) || ASSIGNORS[assignor].rdkafka_since != RELEASE_UNENDING)
            nearest_offer(&nearest, assignor_name(assignor, client));
        if (strcmp(nearest.typed, ASSIGNORS[assignor].class_name) == 0 ||
            strcmp(name, ASSIGNORS[assignor].wire_name) == 0)
            return append(assignor, nearest.typed, client, list, error);
    }
    return refuse_unknown(error, "assignor", &nearest);
}

bool assignor_list_parse(const char *text, Release client, AssignorList *list, GError **error)
{
    g_auto(GStrv) names = g_strsplit(text, ",", -1);
    *list = (AssignorList){0};
    for (char **name = names; *name != NULL; name++)
        if (!append_by_name(g_strstrip(*name), client, list, error))
            return false;
    if (release_is_rdkafka(client) && list->count > 1 && assignor_list_has(list, ASSIGNOR_COOPERATIVE_STICKY))
        return refuse(error,
                      "the client refuses to start: librdkafka cannot list cooperative-sticky beside an "
                      "eager assignor, so a group must stop as a whole to change between them");
    return list->count > 0 || refuse(error, "a consumer that subscribes needs at least one assignor");
}

char *assignor_list_format(const AssignorList *list, Release client)
{
    const char *names[ASSIGNOR_COUNT + 1] = {0};
    for (int i = 0; i < list->count; i++)
        names[i] = assignor_name(list->items[i], client);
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
