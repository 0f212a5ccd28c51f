#include "kafka/assignor.h"

#include "engine/failure.h"

#include <string.h>

#define JAVA_PACKAGE "org.apache.kafka.clients.consumer."

static const struct {
    const char *class_name;
    Release since;
} ASSIGNORS[ASSIGNOR_COUNT] = {
    [ASSIGNOR_RANGE] = {"RangeAssignor", 0},
    [ASSIGNOR_ROUND_ROBIN] = {"RoundRobinAssignor", 0},
    [ASSIGNOR_STICKY] = {"StickyAssignor", RELEASE(0, 11, 0)},
    [ASSIGNOR_COOPERATIVE_STICKY] = {"CooperativeStickyAssignor", RELEASE(2, 4, 0)},
};

const char *assignor_class_name(Assignor assignor)
{
    return assignor == ASSIGNOR_UNIFORM ? "UniformAssignor" : ASSIGNORS[assignor].class_name;
}

static bool append_by_name(const char *name, Release client, AssignorList *list, GError **error)
{
    Nearest nearest = {.typed = g_str_has_prefix(name, JAVA_PACKAGE) ? name + strlen(JAVA_PACKAGE) : name};
    for (Assignor assignor = 0; assignor < ASSIGNOR_COUNT; assignor++) {
        const char *class_name = ASSIGNORS[assignor].class_name;
        nearest_offer(&nearest, class_name);
        if (strcmp(nearest.typed, class_name) != 0)
            continue;
        if (client < ASSIGNORS[assignor].since)
            return refuse(error, "client %s has no %s; the first release with it is %s",
                          release_name(client).text, class_name,
                          release_name(ASSIGNORS[assignor].since).text);
        if (assignor_list_has(list, assignor))
            return refuse(error, "%s is listed twice", class_name);
        list->items[list->count++] = assignor;
        return true;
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
    return list->count > 0 || refuse(error, "a consumer that subscribes needs at least one assignor");
}

char *assignor_list_format(const AssignorList *list)
{
    const char *names[ASSIGNOR_COUNT + 1] = {0};
    for (int i = 0; i < list->count; i++)
        names[i] = assignor_class_name(list->items[i]);
    return g_strjoin(",", names[0], names[1], names[2], names[3], NULL);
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
