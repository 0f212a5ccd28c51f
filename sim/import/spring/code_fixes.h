/* Words the changes that no key of Spring's can make, since they belong to the container's error handler. */
#pragma once

/* Returns a new text, or NULL if `key` is not such a change. `value` is written as in a scenario. */
char *spring_fix_in_code(const char *key, const char *value);
