#include "import/syntaxes/hocon_values.h"

#include "import/core/state.h"
#include "scenario/secrets.h"

#include <string.h>

enum { LIMIT_HOCON_ROUNDS = 50, LIMIT_HOCON_STEPS = 300000 };

typedef struct HoconValue {
    char *path;
    char *text;
    Origin origin;
    guint order; /* of the assignment that put it there */
} HoconValue;

/* Each tree has a HoconValue for each path. */
typedef struct HoconRound {
    Import *import;
    GHashTable *variables; /* the names of those that are set */
    GTree *before;
    GTree *now;
    guint order;
    int steps;
} HoconRound;

static int compare_paths(const void *a, const void *b, void *context)
{
    (void)context;
    return strcmp(a, b);
}

static void free_value(void *memory)
{
    HoconValue *value = memory;
    g_free(value->path);
    g_free(value->text);
    g_free(value);
}

static GTree *values_new(void)
{
    return g_tree_new_full(compare_paths, NULL, NULL, free_value);
}

static HoconValue *value_new(HoconRound *round, char *path, const char *text, Origin origin)
{
    round->steps++;
    return g_memdup2(&(HoconValue){path, g_strdup(text), origin, round->order}, sizeof(HoconValue));
}

static void put_value(HoconRound *round, HoconValue *value)
{
    g_tree_replace(round->now, value->path, value);
}

static bool lies_under(const char *path, const char *outer)
{
    const size_t length = strlen(outer);
    return strncmp(path, outer, length) == 0 && path[length] == '.';
}

/* The first member of the object at `path`, which the others follow; NULL if there is no such object. */
static GTreeNode *first_member(GTree *values, const char *path)
{
    g_autofree char *start = g_strconcat(path, ".", NULL);
    GTreeNode *node = g_tree_lower_bound(values, start);
    return node != NULL && lies_under(g_tree_node_key(node), path) ? node : NULL;
}

static void remove_members(HoconRound *round, const char *path)
{
    for (GTreeNode *node = first_member(round->now, path); node != NULL;
         node = first_member(round->now, path))
        g_tree_remove(round->now, g_tree_node_key(node));
}

/* The copies are made first, since they may go into the tree that they come from. */
static void inherit_members(HoconRound *round, GTree *source, const char *from, const char *to)
{
    g_autoptr(GPtrArray) copies = g_ptr_array_new();
    for (GTreeNode *node = first_member(source, from);
         node != NULL && lies_under(g_tree_node_key(node), from); node = g_tree_node_next(node)) {
        const HoconValue *member = g_tree_node_value(node);
        char *path = g_strconcat(to, member->path + strlen(from), NULL);
        /* A path that grows in every round ends the rounds early. */
        round->steps += strlen(path) > LIMIT_KEY_LENGTH ? LIMIT_HOCON_STEPS / 100 : 0;
        g_ptr_array_add(copies, value_new(round, path, member->text, member->origin));
        if (round->steps > LIMIT_HOCON_STEPS)
            break;
    }
    for (guint i = 0; i < copies->len; i++)
        put_value(round, copies->pdata[i]);
}

/* Whether ${?NAME} has a value although no file gives one. Where the variables are not known and nothing else
 * gives the key a value, it is taken to have one, so that the user is asked for it. */
static bool is_taken_as_set(const HoconRound *round, const HoconAssignment *assignment, const char *name)
{
    return g_hash_table_contains(round->variables, name) || strcmp(name, "HOSTNAME") == 0 ||
           (!round->import->knows_variables && strchr(name, '.') == NULL && assignment->pieces->len == 1 &&
            g_tree_lookup(round->now, assignment->path) == NULL);
}

static bool has_path(GTree *values, const char *path)
{
    return g_tree_lookup(values, path) != NULL || first_member(values, path) != NULL;
}

/* Returns whether it has appended a value. An object's members are inherited instead. */
static bool substitute(HoconRound *round, const HoconAssignment *assignment, const HoconPiece *piece,
                       GString *text)
{
    g_autofree char *inner = g_strconcat(assignment->root, ".", piece->text, NULL);
    const char *path = assignment->root[0] != '\0' && has_path(round->before, inner) ? inner : piece->text;
    const bool is_own = strcmp(path, assignment->path) == 0 || lies_under(path, assignment->path) ||
                        lies_under(assignment->path, path);
    GTree *source = is_own ? round->now : round->before;
    const bool is_known = has_path(source, path);
    inherit_members(round, source, path, assignment->path);
    const HoconValue *value = g_tree_lookup(source, path);
    /* A secret is left to the placeholders' reader, which keeps it out of every output. */
    if (value != NULL && (is_own || !key_is_secret(path)))
        g_string_append(text, value->text);
    else if (value != NULL ||
             (!is_known && (piece->kind == HOCON_REQUIRED || is_taken_as_set(round, assignment, path))))
        g_string_append_printf(text, "${%s}", path);
    else
        return false;
    return true;
}

static void play_assignment(HoconRound *round, const HoconAssignment *assignment)
{
    g_autoptr(GString) text = g_string_new("");
    bool has_value = false;
    bool has_substitution = false;
    for (guint i = 0; i < assignment->pieces->len && ++round->steps <= LIMIT_HOCON_STEPS; i++) {
        const HoconPiece *piece = &g_array_index(assignment->pieces, HoconPiece, i);
        const bool is_written = piece->kind == HOCON_TEXT || piece->kind == HOCON_GAP;
        if (is_written)
            g_string_append_len(text, piece->text, (gssize)strnlen(piece->text, LIMIT_VALUE_LENGTH + 1));
        has_value |= is_written ? piece->kind == HOCON_TEXT : substitute(round, assignment, piece, text);
        has_substitution |= !is_written;
        /* One byte more than the limit is enough to have the value refused if it is ever read. */
        g_string_truncate(text, LIMIT_VALUE_LENGTH + 1);
    }
    if (!has_substitution) {
        remove_members(round, assignment->path);
        g_tree_remove(round->now, assignment->path);
    }
    /* The comma is that of a += to a list that was not there. */
    if (has_value)
        put_value(round,
                  value_new(round, g_strdup(assignment->path),
                            text->str + (has_substitution && text->str[0] == ','), assignment->origin));
}

/* A value that the two trees do not have alike, or NULL. */
static const HoconValue *find_change(GTree *before, GTree *now)
{
    GTreeNode *old = g_tree_node_first(before);
    for (GTreeNode *node = g_tree_node_first(now); node != NULL; node = g_tree_node_next(node)) {
        const HoconValue *value = g_tree_node_value(node);
        const HoconValue *earlier = old != NULL ? g_tree_node_value(old) : NULL;
        if (earlier == NULL || strcmp(earlier->path, value->path) != 0 ||
            strcmp(earlier->text, value->text) != 0)
            return value;
        old = g_tree_node_next(old);
    }
    return old != NULL ? g_tree_node_value(old) : NULL;
}

static bool play_rounds(HoconRound *round, const GArray *assignments, GError **error)
{
    for (int rounds = 1;; rounds++) {
        for (round->order = 0; round->order < assignments->len; round->order++) {
            const HoconAssignment *assignment = &g_array_index(assignments, HoconAssignment, round->order);
            play_assignment(round, assignment);
            if (round->steps > LIMIT_HOCON_STEPS || g_tree_nnodes(round->now) > LIMIT_IMPORT_KEYS)
                return refuse_in(
                    error, &assignment->origin,
                    "the substitutions form a circle, or are past the limit of %d steps or %d keys",
                    LIMIT_HOCON_STEPS, LIMIT_IMPORT_KEYS);
        }
        const HoconValue *changed = find_change(round->before, round->now);
        if (changed == NULL)
            return true;
        if (rounds > LIMIT_HOCON_ROUNDS)
            return refuse_in(error, &changed->origin,
                             "its substitutions form a circle, or nest past the limit of %d",
                             LIMIT_HOCON_ROUNDS);
        g_tree_unref(round->before);
        round->before = round->now;
        round->now = values_new();
    }
}

static int compare_order(const void *a, const void *b)
{
    return (int)(*(HoconValue *const *)a)->order - (int)(*(HoconValue *const *)b)->order;
}

static bool add_values(Import *import, GTree *values, GPtrArray *properties, GError **error)
{
    g_autoptr(GPtrArray) ordered = g_ptr_array_new();
    for (GTreeNode *node = g_tree_node_first(values); node != NULL; node = g_tree_node_next(node))
        g_ptr_array_add(ordered, g_tree_node_value(node));
    g_ptr_array_sort(ordered, compare_order);
    for (guint i = 0; i < ordered->len; i++) {
        const HoconValue *value = ordered->pdata[i];
        Origin origin = origin_without_key(&value->origin);
        origin.key = value->path;
        if (!properties_add(import, properties, import_keep(import, value->text), origin, error))
            return false;
        ((Property *)properties->pdata[properties->len - 1])->origin = value->origin;
    }
    return true;
}

bool hocon_settle(const HoconDocument *document, const Sources *sources, GPtrArray *properties,
                  GError **error)
{
    g_autoptr(GHashTable) variables = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < sources->environment->len; i++)
        g_hash_table_add(variables, (void *)((const Property *)sources->environment->pdata[i])->key);
    HoconRound round = {document->import, variables, values_new(), values_new(), 0, 0};
    const bool is_settled = play_rounds(&round, document->assignments, error) &&
                            add_values(document->import, round.now, properties, error);
    g_tree_unref(round.before);
    g_tree_unref(round.now);
    return is_settled;
}
