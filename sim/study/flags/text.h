/* The text of flags that list values, such as --vary and --case. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Splits at any of `separators`, except inside JSON's brackets or quotes. */
char **split_outside_json(const char *text, const char *separators);

/* Finds the colon that ends a case's label: the first before a space, or failing that the first of all. */
const char *case_find_colon(const char *text);

/* Refuses what would not stay on one line of a table. */
bool check_plain_text(const char *text, GError **error);
