#include "import/settings/placeholders.h"

#include "engine/text.h"
#include "import/core/origin.h"
#include "import/core/state.h"
#include "scenario/secrets.h"

#include <string.h>

enum { LIMIT_PLACEHOLDER_DEPTH = 50, LONGEST_NAME_SHOWN = 100 };

typedef struct Expansion {
    Import *import;
    PropertyLookup *lookup;
    const Origin *origin;
    Resolved *resolved;
    bool is_unknown;
    GError **error;
} Expansion;

static bool expand(Expansion *expansion, const char *text, GString *out, int depth);

/* The first `wanted` that no inner pair of braces holds. */
static const char *find_outside_braces(const char *text, char wanted)
{
    for (int open = 0; *text != '\0'; text++) {
        if (*text == wanted && open == 0)
            return text;
        open += (*text == '{') - (*text == '}');
    }
    return NULL;
}

static void give_up(Expansion *expansion, const char *name)
{
    if (!expansion->is_unknown && text_consists_of(name, TEXT_NAME) && strlen(name) <= LONGEST_NAME_SHOWN)
        expansion->resolved->missing = import_keep(expansion->import, name);
    expansion->is_unknown = true;
}

/* Outside Spring, a file is filled in by a shell's ${NAME:-default} or by Kafka's ${env:NAME}. */
static bool is_plain(const Expansion *expansion)
{
    return form_traits(expansion->origin->form)->is_plain || expansion->lookup->has_shell_defaults;
}

/* Every container has HOSTNAME, which is its pod's name unless the manifest sets it; a host's name is never
 * copied out. POD_NAME is only a custom, so it is taken on trust only where the container is not known. */
static bool fill_in_identity(Expansion *expansion, const char *name, const Property *property,
                             bool has_default, GString *out)
{
    const bool is_random = g_str_has_prefix(name, "random.") || strcmp(name, "quarkus.uuid") == 0;
    const bool is_host = g_ascii_strcasecmp(name, "HOSTNAME") == 0;
    const bool is_set = property != NULL && property_is_variable(property);
    const bool is_guess =
        strcmp(name, "POD_NAME") == 0 && property == NULL && !expansion->import->knows_variables;
    if (is_host && is_set && property->value != NULL && strchr(property->value, '{') == NULL)
        g_string_append(out, "host");
    else if (is_random || is_guess || (is_host && (!is_set || property->value != NULL)))
        g_string_append(out, "{pod}");
    else
        return false;
    expansion->resolved->is_random |= is_random;
    expansion->resolved->guessed_pod_name |= is_guess && has_default;
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded
static bool fill(Expansion *expansion, const char *inside, GString *out, int depth)
{
    if (is_plain(expansion) &&
        (g_str_has_prefix(inside, "file:") || g_str_has_prefix(inside, "directory:"))) {
        give_up(expansion, "");
        return true;
    }
    inside += is_plain(expansion) && g_str_has_prefix(inside, "env:") ? strlen("env:") : 0;
    const char *colon = find_outside_braces(inside, ':');
    g_autofree char *written = g_strndup(inside, colon != NULL ? (size_t)(colon - inside) : strlen(inside));
    g_autoptr(GString) name = g_string_new("");
    if (!expand(expansion, written, name, depth))
        return false;
    Property *property = lookup_find(expansion->lookup, name->str);
    if (fill_in_identity(expansion, name->str, property, colon != NULL, out))
        return true;
    expansion->resolved->took_default |= property == NULL && colon != NULL;
    const bool stands_for_pod = property != NULL && g_strcmp0(property->value, "{pod}") == 0;
    expansion->resolved->is_secret |= key_is_secret(name->str) && !stands_for_pod;
    if (property != NULL)
        property->is_referred_to = true;
    if (property != NULL && property->value != NULL)
        return expand(expansion, property->value, out, depth);
    if (property == NULL && colon != NULL)
        return expand(expansion, colon + 1 + (is_plain(expansion) && colon[1] == '-'), out, depth);
    /* A name that was built from other values may hold any of them. */
    give_up(expansion, strcmp(written, name->str) == 0 ? written : "");
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded
static bool expand(Expansion *expansion, const char *text, GString *out, int depth)
{
    if (depth > LIMIT_PLACEHOLDER_DEPTH)
        return refuse_in(expansion->error, expansion->origin,
                         "its placeholders form a circle, or nest past the limit of %d",
                         LIMIT_PLACEHOLDER_DEPTH);
    if (--expansion->lookup->steps_left < 0)
        return refuse_in(expansion->error, expansion->origin,
                         "filling its placeholders is past the limit of %d steps", LIMIT_PLACEHOLDER_STEPS);
    const bool is_too_long = strnlen(text, LIMIT_VALUE_LENGTH + 1) > LIMIT_VALUE_LENGTH;
    while (!is_too_long && *text != '\0' && out->len <= LIMIT_VALUE_LENGTH) {
        const char *open = strstr(text, "${");
        const char *close = open != NULL ? find_outside_braces(open + 2, '}') : NULL;
        if (close == NULL) {
            g_string_append(out, text);
            break;
        }
        g_string_append_len(out, text, open - text);
        g_autofree char *inside = g_strndup(open + 2, (size_t)(close - open - 2));
        if (!fill(expansion, inside, out, depth + 1))
            return false;
        text = close + 1;
    }
    return (!is_too_long && out->len <= LIMIT_VALUE_LENGTH) ||
           refuse_in(expansion->error, expansion->origin, "the value is longer than the limit of %d bytes",
                     LIMIT_VALUE_LENGTH);
}

bool lookup_resolve(Import *import, PropertyLookup *lookup, const Property *property, Resolved *resolved,
                    GError **error)
{
    *resolved = (Resolved){0};
    Expansion expansion = {import, lookup, &property->origin, resolved, false, error};
    g_autoptr(GString) text = g_string_new("");
    if (property->value == NULL)
        give_up(&expansion, property->key);
    else if (!expand(&expansion, property->value, text, 0))
        return false;
    if (!expansion.is_unknown && !resolved->is_secret)
        resolved->text = import_keep(import, g_strstrip(text->str));
    return true;
}
