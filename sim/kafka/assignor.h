/* The names of Kafka's built-in assignors. */
#pragma once

#include "kafka/release.h"

typedef enum Assignor {
    ASSIGNOR_RANGE,
    ASSIGNOR_ROUND_ROBIN,
    ASSIGNOR_STICKY,
    ASSIGNOR_COOPERATIVE_STICKY,
    ASSIGNOR_COUNT,                    /* of those that a client may list */
    ASSIGNOR_UNIFORM = ASSIGNOR_COUNT, /* the coordinator's own */
} Assignor;

/* In order of preference, without repeats. */
typedef struct AssignorList {
    int count;
    Assignor items[ASSIGNOR_COUNT];
} AssignorList;

const char *assignor_class_name(Assignor assignor);

/* Reads short or full class names, separated by commas. Refuses one that `client` does not have. */
bool assignor_list_parse(const char *text, Release client, AssignorList *list, GError **error);
char *assignor_list_format(const AssignorList *list);
bool assignor_list_has(const AssignorList *list, Assignor assignor);

/* A client rebalances cooperatively only if every assignor that it lists can; the vote has no say. */
bool assignor_list_is_cooperative(const AssignorList *list);
