/* Finds which of many signs a text holds, at nearly the speed at which it can be read.
 *
 * Only every fourth place of the text is looked at. Wherever a sign lies, one of its first four places is
 * such a place. So the five bytes at each of those four go into a table, and a sign is compared in full only
 * when the text has one of them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { SHORTEST_SIGN = 8 };

typedef struct Sieve Sieve;

Sieve *sieve_new(void);
void sieve_free(Sieve *sieve);

/* It copies the sign. Several may have the same number. */
void sieve_add(Sieve *sieve, const char *sign, size_t length, int number);

/* Appends the number of each sign that it finds to an array of int, once. */
void sieve_search(const Sieve *sieve, const char *text, size_t length, GArray *numbers);
