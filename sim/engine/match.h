/* Reads the named groups of a regular expression's match. */
#pragma once

#include <glib.h>

/* A pattern for a space, also for the kinds that locales write inside numbers and times. */
#define BLANK "[ \\x{a0}\\x{202f}]"

/* Returns a new text, which is empty where the group took no part in the match. */
static inline char *match_text(const GMatchInfo *match, const char *group)
{
    char *text = g_match_info_fetch_named(match, group);
    return text != NULL ? text : g_strdup("");
}

/* The group's first letter in upper case, or 0. */
static inline char match_initial(const GMatchInfo *match, const char *group)
{
    g_autofree char *text = match_text(match, group);
    return g_ascii_toupper(text[0]);
}

/* The group as a number with either decimal mark, or 0. */
static inline double match_number(const GMatchInfo *match, const char *group)
{
    g_autofree char *text = match_text(match, group);
    return g_ascii_strtod(g_strdelimit(text, ",", '.'), NULL);
}
