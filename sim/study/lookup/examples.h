/* Finds the built-in scenarios that show what a line of a log tells of, by playing them. */
#pragma once

#include "scenario/catalogue.h"
#include "study/lookup/pasted_line.h"

/* Returns a new array of CatalogueEntry. Those of the line's own client family come first, and then
 * those in which it happens soonest. */
GPtrArray *examples_of_line(const PastedLine *line);
