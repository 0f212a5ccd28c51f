/* What the rows of this room share: where a fix adds a setting and how it is written, the warning of a
 * setting that stands in the wrong place, and the loop of a platform that polls on while it works. */
#pragma once

#include "import/frameworks/framework.h"

/* A fix adds `setting`, which is as for import_fix, to the file of `file` as `leaf` under `parent`. The
 * parent may be empty. */
void platform_set_home(Import *import, const char *setting, const Origin *file, const char *parent,
                       const char *leaf);

/* Warns of each key that nothing has read, and in which the first group of `pattern` is a setting of the
 * client. It is for keys that share no prefix. `reason` follows "KEY is ignored". */
void platform_report_misplaced(const FoundConsumer *consumer, const char *pattern, const char *reason);

/* States that each consumer hands its records to one worker, and pauses once that many are waiting. */
void platform_state_buffer(Import *import, double records, Origin origin);

/* Whether a file's name lets it have a syntax that usually has one of the `extensions`, which is a pattern.
 * A pasted text has no such name, but a manual or a source file that quotes the syntax has another. */
bool platform_name_allows(const char *name, const char *extensions);

/* Returns a new text: a number or a truth value as it is, and any other value in double quotes. */
char *platform_quote_text(const char *value);
