/* Makes users' text safe to show. A name, a key or a file's name may hold characters that a terminal would
 * obey. */
#pragma once

/* Returns a copy in which each control character is written in the form \u001b, and each byte that is not
 * UTF-8 as U+FFFD. Line feeds and tabs stay. The escape is also JSON's, so a JSON document keeps its
 * meaning. */
char *visible_text(const char *text);
