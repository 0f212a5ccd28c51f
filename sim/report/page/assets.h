/* The texts that scripts/embed-web makes of the files in web/ when the program is built. */
#pragma once

extern const char *const PAGE_STYLE;
extern const char *const EXPLORER_STYLE;
extern const char *const EXPLORER_MARKUP;
extern const char *const EXPLORER_SCRIPT;
