/* Names within the heading of a CSV's column. A dashboard's legend is often a topic's name, and a word in
 * that, as in "page-view-count", is no unit. */
#pragma once

/* Returns a new copy of the heading without whatever may be the name of a topic. Metrics and words of
 * measuring stay. */
char *rate_names_removed(const char *heading);
