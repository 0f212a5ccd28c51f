/* Errors that reach the user. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The domain of errors in what the user gave. Any other domain is a failure of the machine. */
#define BAD_INPUT (bad_input_quark())
GQuark bad_input_quark(void);

/* Sets a BAD_INPUT error and returns false. */
bool refuse(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Sets a failure of the machine from errno, "cannot ACTION PATH: cause", and returns false. */
bool fail_with_errno(GError **error, const char *action, const char *path);

/* Finds the valid name that is closest to a mistyped one. Start with {.typed = name}. */
typedef struct Nearest {
    const char *typed;
    const char *name;
    int distance;
} Nearest;

void nearest_offer(Nearest *nearest, const char *valid_name);
void nearest_offer_all(Nearest *nearest, const char *const *null_terminated_names);

/* Refuses with: unknown KIND "typed"; the nearest is "name". */
bool refuse_unknown(GError **error, const char *kind, const Nearest *nearest);
