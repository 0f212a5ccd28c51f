#include "scenario/rates/names.h"

#include <glib.h>

/* Words that are joined by a sign or by capitals, and are not the name of a function. */
#define JOINED_WORDS "(?<![\\w.-])(?=[\\w.-]*?(?:[[:alnum:]][-._]+[[:alnum:]]|[a-z][A-Z]))[\\w.-]++(?!\\()"

#define MEASURING_WORD                                                                                       \
    "(?:messages?|msgs?|records?|events?|requests?|rows?|docs?|bytes?|[kmg]i?b|in|out|incoming|received|"    \
    "sent|produced|number|num|of|count|cnt|total|sum|rate|throughput|mean|avg|value|one|five|fifteen|per|"   \
    "seconds?|secs?|s|minutes?|mins?|m|hours?|hr|h|days?|log|end|current|offset|[0-9]++)"

/* Exporters and queries write no hyphens, and put the unit last. */
#define METRIC                                                                                               \
    "^(?!.*-)(?:.*kafka[._].*|.*per_?(?:s|sec|second|min|minute|hour|day)(?:[._].*)?|.*(?:_total|offset))$"

/* In Datadog's "sum:orders.count" and in a function's brackets, what looks like a name is a metric. */
#define QUERY "\\b(?:sum|avg|min|max):\\w|\\w\\("

static gboolean keep_unless_name(const GMatchInfo *match, GString *result, void *context)
{
    (void)context;
    g_autofree char *joined = g_match_info_fetch(match, 0);
    if (g_regex_match_simple("^(?:" MEASURING_WORD "[-._]*+)+$|" METRIC, joined, G_REGEX_CASELESS, 0))
        g_string_append(result, joined);
    else
        g_string_append(result, "name");
    return FALSE;
}

char *rate_names_removed(const char *heading)
{
    const char *pattern =
        g_regex_match_simple(QUERY, heading, 0, 0) ? "(?=[\\w.]*+-[[:alpha:]])" JOINED_WORDS : JOINED_WORDS;
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    return g_regex_replace_eval(regex, heading, -1, 0, 0, keep_unless_name, NULL, NULL);
}
