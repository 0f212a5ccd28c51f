#include "import/spring/profile_expression.h"

#include <string.h>

enum { DEEPEST = 50 };

static bool read_terms(const char **at, GHashTable *active, int depth);

static bool read_term(const char **at, GHashTable *active, int depth) // NOLINT(misc-no-recursion)
{
    bool negated = false;
    for (; **at == ' ' || **at == '!'; ++*at)
        negated ^= **at == '!';
    if (**at == '(' && depth < DEEPEST) {
        ++*at;
        const bool holds = read_terms(at, active, depth + 1);
        *at += **at == ')';
        return holds != negated;
    }
    g_autofree char *name = g_strndup(*at, strcspn(*at, "&|) "));
    *at += strlen(name);
    return (bool)g_hash_table_contains(active, name) != negated;
}

/* Spring forbids mixing & and | without brackets, so neither binds tighter. */
static bool read_terms(const char **at, GHashTable *active, int depth) // NOLINT(misc-no-recursion)
{
    bool holds = read_term(at, active, depth);
    for (*at += strspn(*at, " "); **at == '&' || **at == '|'; *at += strspn(*at, " ")) {
        const bool needs_both = *(*at)++ == '&';
        const bool next = read_term(at, active, depth);
        holds = needs_both ? holds && next : holds || next;
    }
    return holds;
}

bool profile_expression_holds(const char *expression, GHashTable *active)
{
    return read_terms(&expression, active, 0);
}
