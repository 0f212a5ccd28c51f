/* The assignors by name, and the lists of them that clients take. assign/ has their algorithms. */
#pragma once

#include "kafka/release.h"

/* There is one for each name on the wire, since that is all that the members of a group agree on. What a
 * library makes of the name is in its AssignorBehaviour. */
typedef enum Assignor {
    ASSIGNOR_RANGE,
    ASSIGNOR_ROUND_ROBIN,
    ASSIGNOR_STICKY,
    ASSIGNOR_COOPERATIVE_STICKY,
    ASSIGNOR_OVER_LEADERS_TOPICS,      /* "RoundRobinAssigner", which ignores what the others subscribe to */
    ASSIGNOR_COUNT,                    /* a client may list those above */
    ASSIGNOR_UNIFORM = ASSIGNOR_COUNT, /* the coordinator's own */
} Assignor;

/* The assignors of a client, in order of preference and without repeats. */
typedef struct AssignorList {
    int count;
    Assignor items[ASSIGNOR_COUNT];
} AssignorList;

/* Kafka's own assignors are classes of this package. */
#define ASSIGNOR_PACKAGE "org.apache.kafka.clients.consumer."

/* The assignors of one client family. */
typedef struct AssignorTable {
    struct {
        const char *name; /* as its settings spell it; NULL if the family lacks this assignor */
        Version since;
    } rows[ASSIGNOR_COUNT];
    const char *package; /* a file of properties has this before each name; it may be NULL */
    const char *const
        *by_rack;            /* the names of those that go by racks, which are refused; it ends with NULL */
    bool takes_wire_names;   /* a name on the wire, or of Kafka's class, will do for its own spelling */
    bool takes_repeats;      /* a name may be listed twice */
    bool refuses_mixed_list; /* it cannot list a cooperative assignor beside an eager one */
} AssignorTable;

/* The name of Kafka's class, such as "RangeAssignor", by which results name an assignor. */
const char *assignor_class_name(Assignor assignor);

/* The name by which a JoinGroup request lists it, such as "range". */
const char *assignor_wire_name(Assignor assignor);

/* As the settings of `client` spell it. One that the client lacks goes by its name on the wire. */
const char *assignor_name(Assignor assignor, Release client);

/* Reads names that are separated by commas. It refuses a list that `client` would refuse. */
bool assignor_list_parse(const char *text, Release client, AssignorList *list, GError **error);

/* These two write the list as assignor_list_parse reads it. The caller frees the text. */
char *assignor_list_format(const AssignorList *list, Release client);
char *assignor_table_format(const AssignorTable *table, const AssignorList *list);

bool assignor_list_has(const AssignorList *list, Assignor assignor);

/* A client rebalances cooperatively only if every assignor that it lists can; the vote has no say. */
bool assignor_list_is_cooperative(const AssignorList *list);
