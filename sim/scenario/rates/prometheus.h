/* The answer to a Prometheus range query, rewritten as a CSV so that one reader settles what its values are.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Returns a new long table, in which a series goes by its labels. `are_parts` is set if there are several
 * series, and they differ only in their topics and partitions. */
char *prometheus_as_csv(const char *text, bool *are_parts, GError **error);
