/* An override gives a key a value, as --set does. Its key is a path with slashes, or a bare field or Kafka
 * setting, which stands for every place where it fits. A list of overrides is a case of a comparison, a point
 * of a sweep or a search, or a fix, and it can be shown to the user as flags that do the same.
 *
 * Only what a user typed is parsed. Code makes its overrides from typed values. */
#pragma once

#include "scenario/document.h"
#include "scenario/override/value.h"

/* An override is never changed once it is made, and lists share it by counting references. */
typedef struct Override {
    char *key;
    Value value;
    char *text;     /* KEY=VALUE, spelled as the user typed it if they did */
    cJSON *storage; /* what `value` borrows from */
} Override;

Override *override_new(const char *key, Value value);

/* Reads KEY=VALUE. An error begins with that text. */
Override *override_parse(const char *text, GError **error);

Override *override_ref(const Override *override);
void override_unref(Override *override);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Override, override_unref)

/* Writes the value to each place of the key, which then counts as the user's own and not as assumed. It
 * fails, with an error that begins with the override's text, if the key fits nowhere; whether the value is
 * valid there is for scenario_read to say. */
bool override_apply(const Override *override, Document *document, GError **error);

/* Overrides, in the order in which they apply. Hold one with g_autoptr(Overrides). */
typedef GPtrArray Overrides;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Overrides, g_ptr_array_unref)

Overrides *overrides_new(void);

/* Returns a new list with the same overrides. */
Overrides *overrides_copy(const Overrides *overrides);

static inline const Override *overrides_at(const Overrides *overrides, guint index)
{
    return overrides->pdata[index];
}

/* Appends an override of the key that `key_format` prints. */
void overrides_add(Overrides *overrides, Value value, const char *key_format, ...) G_GNUC_PRINTF(3, 4);

/* Appends an override that another list may hold too. */
void overrides_share(Overrides *overrides, const Override *override);

/* Returns their texts with `separator` between them. */
char *overrides_join(const Overrides *overrides, const char *separator);
