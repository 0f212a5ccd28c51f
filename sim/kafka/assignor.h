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

/* As `client` has it in its settings: librdkafka goes by the names on the wire, such as "range". */
const char *assignor_name(Assignor assignor, Release client);

/* Reads names, separated by commas; Java's may have their package. Refuses a list that `client` would. */
bool assignor_list_parse(const char *text, Release client, AssignorList *list, GError **error);
char *assignor_list_format(const AssignorList *list, Release client);
bool assignor_list_has(const AssignorList *list, Assignor assignor);

/* A client rebalances cooperatively only if every assignor that it lists can; the vote has no say. */
bool assignor_list_is_cooperative(const AssignorList *list);
