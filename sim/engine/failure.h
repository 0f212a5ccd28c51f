/* Errors that reach the user. A message is for people alone: callers put their context in front of it, and
 * code that must know what went wrong, or where, asks failure_of. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The domain of errors in what the user gave. Any other domain is a failure of the machine. */
#define BAD_INPUT (bad_input_quark())
GQuark bad_input_quark(void);

typedef enum FailureKind {
    FAILURE_INVALID,        /* malformed, past a limit, or not modelled */
    FAILURE_UNKNOWN_NAME,   /* a key, a metric, an assignor or the like that rebalsim does not know */
    FAILURE_CLIENT_REJECTS, /* well formed, but the real client would refuse it */
    FAILURE_BROKER_REJECTS, /* well formed, but the real broker would refuse it */
    FAILURE_NO_CONSUMER,    /* the files to import hold no consumer */
    FAILURE_NOT_MODELLED,   /* the files to import hold a kind of consumer that is not modelled */
} FailureKind;

/* What a BAD_INPUT error is about. A path leads into a scenario, and is written as for --set. */
typedef struct Failure {
    FailureKind kind;
    const char *cause; /* the message without the file, the flag or the path */
    const char *path;  /* NULL if the failure lies at no one place of a scenario */
    const char *rival; /* the path of a setting that it clashes with, or NULL */
    const char *hint;  /* advice that ends the message and is no part of the cause, or NULL */
    /* These two are set only where Kafka rejects the scenario. */
    const char *setting; /* the path of the setting to change */
    const char *remedy;  /* a value for that setting which Kafka takes; NULL to leave the setting out */
} Failure;

/* The failure lives as long as the error, which must be of BAD_INPUT. */
const Failure *failure_of(const GError *error);

/* Whether `error`, which may be NULL or of any domain, is a failure of that kind. */
bool failure_is(const GError *error, FailureKind kind);

/* Returns "PATH: CAUSE; HINT", or as much of it as there is, whatever has been put in front of the message
 * since. */
char *failure_describe(const Failure *failure);

/* Adds text to the end of the message of `*error`, as g_prefix_error does to its front. */
void failure_append(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Each of these sets a BAD_INPUT error and returns false. The kind is FAILURE_INVALID unless one is given.
 * refuse_with copies the texts of `failure`. */
bool refuse(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool refuse_as(GError **error, FailureKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool refuse_with(GError **error, const Failure *failure);

/* Sets a failure of the machine from errno, "cannot ACTION PATH: cause", and returns false. */
bool fail_with_errno(GError **error, const char *action, const char *path);

/* The analyzer does not follow a variadic call, and would go on as if a refusal could return true. */
#ifdef __clang_analyzer__
static inline bool failure_outcome(G_GNUC_UNUSED bool outcome)
{
    return false;
}
#define refuse(...) failure_outcome(refuse(__VA_ARGS__))
#define refuse_as(...) failure_outcome(refuse_as(__VA_ARGS__))
#endif

/* Finds the valid name that is closest to a mistyped one. Start with {.typed = name}. */
typedef struct Nearest {
    const char *typed;
    const char *name;
    int distance;
} Nearest;

void nearest_offer(Nearest *nearest, const char *valid_name);
void nearest_offer_all(Nearest *nearest, const char *const *null_terminated_names);

/* Sets a FAILURE_UNKNOWN_NAME that reads: unknown NOUN "typed"; the nearest is "name". */
bool refuse_unknown(GError **error, const char *noun, const Nearest *nearest);
