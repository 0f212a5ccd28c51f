/* Takes secrets out of the flags that assign values, before anything else has seen them. No model reads a
 * setting that may hold one, so a stand-in changes no result, and no message, report or file can repeat it.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The values of each flag, which are changed in place. Any of the lists may be NULL. */
typedef struct AssigningFlags {
    char **sets;              /* KEY=VALUE */
    char **cases;             /* LABEL: KEY=VALUE KEY=VALUE */
    char **varied;            /* KEY=A,B,C */
    const char *varying_flag; /* its name, for messages */
} AssigningFlags;

/* Puts a stand-in in the place of each secret. It fails where it cannot tell where a secret ends, as in
 * broken JSON. */
bool flags_withhold_secrets(AssigningFlags flags, GError **error);

/* Withholds the secrets among the values that one key takes. Stand-ins are numbered, so that different values
 * stay different. */
void values_withhold_secrets(const char *key, GPtrArray *values);

/* Returns a copy of any text, which ends at the first KEY=VALUE in it that assigns a secret. */
char *text_without_secret(const char *text);
