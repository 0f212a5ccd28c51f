/* Chooses the application among all that the files run. */
#pragma once

#include "import/containers/signs.h"
#include "import/settings/sources.h"

typedef enum CandidateKind {
    CANDIDATE_WORKLOAD,  /* of Kubernetes */
    CANDIDATE_SERVICE,   /* of Compose */
    CANDIDATE_CONNECTOR, /* a sink among Strimzi's KafkaConnectors */
} CandidateKind;

typedef struct Candidate {
    CandidateKind kind;
    const char *name;                     /* it may be NULL, and is not safe to show */
    const struct Yaml *node;              /* NULL for a service */
    const struct ComposeService *service; /* NULL for the other kinds */
    Origin origin;
    const Tool *tool; /* NULL if it may be an application */
    unsigned signs;   /* the bits of signs.h; the greatest sum wins */
    bool is_built;    /* its image is built from the team's own code, which decides between equals */
    bool is_dormant;  /* none of its Compose profiles is active, so it loses to an equal that is started */
    Origin group_setting; /* of a broker's variable for the group coordinator; its `file` may be NULL */
} Candidate;

/* Whether a broker's variable of that name is a setting of the group coordinator. `name` may be NULL. */
bool is_coordinator_variable(const char *name);

/* The brokers that run beside an application are seldom those of production, so only a note tells of their
 * settings. */
void note_unread_broker(Import *import, Origin origin);

/* Sets `chosen` to the Candidate that --workload names, or else to the first of those that look most like a
 * consumer. It is NULL if there is nothing but tools. */
bool candidates_choose(Import *import, const Sources *sources, GArray *candidates, const Candidate **chosen,
                       GError **error);
