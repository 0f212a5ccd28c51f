/* Which characters a PNG can show. For one that no installed font has, gnuplot paints the digits of its code
 * across the whole picture. */
#pragma once

/* A copy of the UTF-8 text with "?" for each such character. The first time that there is one, a note on
 * standard error says what to install. */
char *fonts_replace_missing(const char *text);
