/* Typed reading of JSON, for the scenario reader. The first error sticks, with its place, and from then on
 * every read gives its fallback. */
#pragma once

#include "engine/failure.h"
#include "scenario/document.h"
#include "scenario/fields/fields.h"

typedef struct Reader {
    const Document *document;
    Scenario *scenario;
    GError *error;

    GHashTable *targets; /* what an event's `who` may name */
    int specs;           /* the consumer specs that have been read so far */
    int subscriptions;   /* the topics of all those specs */
} Reader;

/* A place in the document. `json` is NULL where nothing is written, or null. */
typedef struct Node {
    Reader *reader;
    const cJSON *json;
    const struct Node *parent;
    const char *key; /* NULL in an array */
    int index;
} Node;

static inline bool node_failed(const Node *node)
{
    return node->reader->error != NULL;
}

static inline bool node_present(const Node *node)
{
    return node->json != NULL && !node_failed(node);
}

/* The member's `json` is NULL if the object lacks it, or is no object. */
Node node_member(const Node *object, const char *key);

/* Steps through an object's members or an array's items. Start with {0}. */
bool node_next(const Node *container, Node *child);

/* The error, or the warning, gets the path of the node. */
void node_refuse(const Node *node, const char *format, ...) G_GNUC_PRINTF(2, 3);
void node_warn(const Node *node, const char *format, ...) G_GNUC_PRINTF(2, 3);
void node_refuse_unknown(const Node *node, const char *kind, const Nearest *nearest);

/* Refuses `node` because it does not go with the setting at `rival`. */
void node_refuse_clash(const Node *node, const Node *rival, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Adds the place to an error from elsewhere, if there is one, and takes it over. */
void node_adopt(const Node *node, GError **error);

/* What would make the real client or broker accept the scenario. It becomes part of the error's Failure. */
typedef struct Remedy {
    const Node *setting; /* the one to change */
    const char *value;   /* NULL to leave that setting out */
    const Node *rival;   /* the setting that it clashes with, or NULL */
    bool by_broker;

} Remedy;

/* These two refuse what Kafka itself would refuse. The second takes over an error from elsewhere, if there is
 * one. */
void node_reject(const Node *node, Remedy remedy, const char *format, ...) G_GNUC_PRINTF(3, 4);
void node_adopt_rejection(const Node *node, Remedy remedy, GError **error);

/* Rejects, and ends the message with a hint that is no part of the cause. */
void node_reject_with_hint(const Node *node, Remedy remedy, const char *hint, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Refuses an absent member. */
void node_require(const Node *object, const char *key);

/* Whether it is present, after refusing any other type. `fields`, unless NULL, say which keys it may and must
 * have. */
bool node_is_object(const Node *node, const Field *fields);
bool node_is_array(const Node *node);

/* A string without blanks at its ends, or a number or boolean as text. It lives as long as the scenario. */
const char *node_text(const Node *node, const char *fallback);
Release node_release(const Node *node, Release fallback);

/* These take the bounds, the words and the default from the key's row in fields.h. Without a default, an
 * absent value is the least that the row allows. */
double node_number(const Node *node);
int64_t node_integer(const Node *node);
int node_choice(const Node *node);
bool node_flag(const Node *node);
Micros node_duration(const Node *node);
Micros node_positive_duration(const Node *node); /* without a default, it is NEVER */
const char *node_text_or_default(const Node *node);

/* For choices and defaults that no row can give. */
int node_choice_among(const Node *node, int fallback, const char *const *choices);
Micros node_duration_or(const Node *node, Micros fallback);

/* Refuses a key that cannot name a topic or a consumer. */
void node_check_name(const Node *node);

/* A member of an object, for use as an argument. */
#define MEMBER(object, key) ((Node[]){node_member(object, key)})
