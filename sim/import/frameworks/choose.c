#include "import/frameworks/choose.h"

#include "engine/failure.h"
#include "import/core/facts.h"
#include "import/core/names.h"
#include "import/core/notes.h"
#include "import/core/state.h"
#include "import/frameworks/keys.h"
#include "import/frameworks/take.h"

#include <string.h>

enum { LIMIT_CONSUMERS = 200, MOST_CONSUMERS_SHOWN = 10 };

/* Whether no name with these letters has been seen. A variable spells a name differently from a file. */
static bool is_new_name(GHashTable *seen, const char *name)
{
    return g_hash_table_add(seen, key_letters(name));
}

/* A variable does not show where a name ends, so what its sign captures may be only the start of a known one.
 */
static bool continues_known_name(const GArray *consumers, const char *captured, const char *from_there)
{
    g_autofree char *rest = key_letters(from_there);
    for (guint i = 0; i < consumers->len; i++) {
        const char *name = g_array_index(consumers, FoundConsumer, i).name;
        g_autofree char *letters = key_letters(name);
        if (strlen(name) > strlen(captured) && g_str_has_prefix(rest, letters))
            return true;
    }
    return false;
}

static void examine_candidate(FoundConsumer *consumer, GHashTable *taken, GArray *consumers)
{
    const char *cause = consumer->framework->examine != NULL ? consumer->framework->examine(consumer) : NULL;
    if (cause == NULL && is_new_name(taken, consumer->name))
        g_array_append_val(consumers, *consumer);
    else if (cause != NULL && cause[0] != '\0')
        note_pass_over(consumer->import, consumer->origin, cause);
}

static int compare_likelihood(const void *a, const void *b)
{
    return ((const FoundConsumer *)a)->comes_last - ((const FoundConsumer *)b)->comes_last;
}

static bool find_consumers(const FoundConsumer *blank, GArray *consumers, GError **error)
{
    const Framework *framework = blank->framework;
    const GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_CASELESS;
    g_autoptr(GRegex) sign = g_regex_new(framework->sign, flags, 0, NULL);
    g_autoptr(GRegex) variable_sign = framework->variable_sign != NULL
                                          ? g_regex_new(framework->variable_sign, flags, 0, NULL)
                                          : g_regex_ref(sign);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_assert(sign != NULL && variable_sign != NULL);
    for (guint i = 0; i < blank->lookup->properties->len; i++) {
        const Property *property = blank->lookup->properties->pdata[i];
        const bool is_variable = property_is_variable(property);
        g_autoptr(GMatchInfo) match = NULL;
        int start = -1;
        if (!g_regex_match(is_variable ? variable_sign : sign, property->pair, 0, &match))
            continue;
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_match_info_fetch_pos(match, 1, &start, NULL);
        if (is_variable && framework->variable_sign != NULL && start >= 0 &&
            continues_known_name(consumers, name, property->pair + start))
            continue;
        FoundConsumer consumer = *blank;
        consumer.name = import_keep(blank->import, name == NULL  ? ""
                                                   : is_variable ? g_strdelimit(name, ".", '-')
                                                                 : name);
        consumer.origin = property->origin;
        if (!is_new_name(seen, consumer.name))
            continue;
        if (g_hash_table_size(seen) > LIMIT_CONSUMERS)
            return refuse_in(error, &property->origin, "there are more consumers than the limit of %d",
                             LIMIT_CONSUMERS);
        examine_candidate(&consumer, taken, consumers);
    }
    g_array_sort(consumers, compare_likelihood);
    return true;
}

static const char *showable(const Import *import, const char *name)
{
    return name != NULL && secrets_allow_name(import, name) ? name : NULL;
}

static ImportConsumer describe_consumer(const FoundConsumer *consumer, guint number)
{
    const Property *property = consumer_setting(consumer, "group.id");
    const FrameworkDefault *fallback = framework_default(consumer->framework, "group.id");
    const char *group = fallback != NULL && (property == NULL || fallback->is_forced)
                            ? consumer_fill(consumer, fallback->value)
                            : consumer_value(consumer, property);
    const char *name = showable(consumer->import, consumer->name);
    return (ImportConsumer){name != NULL ? name : import_format(consumer->import, "consumer-%u", number),
                            showable(consumer->import, group), consumer->framework->name,
                            origin_without_key(&consumer->origin)};
}

/* Returns a new text. */
static char *list_names(const GArray *consumers)
{
    GString *list = g_string_new("");
    for (guint i = 0; i < MIN(consumers->len, MOST_CONSUMERS_SHOWN); i++) {
        const ImportConsumer *consumer = &g_array_index(consumers, ImportConsumer, i);
        g_string_append_printf(list, "%s%s", i > 0 ? ", " : "", consumer->name);
        if (consumer->group != NULL && strcmp(consumer->group, consumer->name) != 0)
            g_string_append_printf(list, " (group %s)", consumer->group);
    }
    if (consumers->len > MOST_CONSUMERS_SHOWN)
        g_string_append_printf(list, " and %u more", consumers->len - MOST_CONSUMERS_SHOWN);
    return g_string_free(list, FALSE);
}

/* The place of the consumer with that name, or else of the first in that group, or else -1. */
static int place_of_wanted(const GArray *consumers, const char *wanted)
{
    int in_group = -1;
    for (guint i = 0; i < consumers->len && wanted != NULL; i++) {
        const ImportConsumer *consumer = &g_array_index(consumers, ImportConsumer, i);
        if (strcmp(consumer->name, wanted) == 0)
            return (int)i;
        if (in_group < 0 && g_strcmp0(consumer->group, wanted) == 0)
            in_group = (int)i;
    }
    return in_group;
}

static void warn_of_shared_group(Import *import, const ImportConsumer *chosen, const char *noun)
{
    for (guint i = 0; i < import->consumers->len && chosen->group != NULL; i++) {
        const ImportConsumer *other = &g_array_index(import->consumers, ImportConsumer, i);
        if (other == chosen || g_strcmp0(other->group, chosen->group) != 0)
            continue;
        note_add(
            import, WARNING("not-modelled", other->origin, NULL),
            "the %s %s is in the same group, so each rebalance stops both; its members are left out here",
            noun, other->name);
        return;
    }
}

static bool wants_boot_listener(const FoundConsumer *any)
{
    const char *wanted = any->import->options->group;
    return any->framework->leaves_boot_listeners && wanted != NULL &&
           g_strcmp0(consumer_text(any, "spring.kafka.consumer.group-id"), wanted) == 0;
}

/* Without --group, the group that an autoscaler watches is the one that matters. */
static bool take_one(Import *import, const GArray *found, GError **error)
{
    const FoundConsumer *first = &g_array_index(found, FoundConsumer, 0);
    const char *noun = first->framework->noun;
    for (guint i = 0; i < found->len; i++) {
        const ImportConsumer listed = describe_consumer(&g_array_index(found, FoundConsumer, i), i + 1);
        g_array_append_val(import->consumers, listed);
    }
    const int wanted = place_of_wanted(import->consumers, import_wanted_group(import));
    if (wanted < 0 && wants_boot_listener(first)) {
        import->group_flag_is_spent = true;
        return true;
    }
    const ImportConsumer *chosen = &g_array_index(import->consumers, ImportConsumer, MAX(wanted, 0));
    g_autofree char *names = list_names(import->consumers);
    if (import->options->group != NULL && wanted < 0 && (found->len > 1 || !import->shows_groups))
        return refuse(error, "%s: --group names no %s here, and no group of one; there is %s",
                      first->origin.file, noun, names);
    if (import->options->group == NULL && found->len > 1)
        note_add(import, WARNING("several-groups", chosen->origin, NULL),
                 "only the %s %s is taken; choose with --group among %s", noun, chosen->name, names);
    warn_of_shared_group(import, chosen, noun);
    import->group_flag_is_spent = import->options->group != NULL && wanted >= 0;
    return framework_take(&g_array_index(found, FoundConsumer, MAX(wanted, 0)), error);
}

bool frameworks_bind(Import *import, PropertyLookup *lookup, bool tries_conventions, GError **error)
{
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(FoundConsumer));
    for (const Framework *const *row = FRAMEWORKS; *row != NULL && found->len == 0; row++) {
        const FoundConsumer blank = {.import = import, .lookup = lookup, .framework = *row};
        lookup->has_shell_defaults = (*row)->has_shell_defaults;
        if ((*row)->is_convention == tries_conventions && !find_consumers(&blank, found, error))
            return false;
    }
    lookup->has_shell_defaults &= found->len > 0;
    return found->len == 0 || take_one(import, found, error);
}
