/* The scenarios that are compiled into the program. */
#pragma once

typedef struct CatalogueEntry {
    const char *name;
    const char *text;
} CatalogueEntry;

/* The entries are sorted by name, and one without a name ends the list. The build makes it from
 * scenarios/. */
extern const CatalogueEntry CATALOGUE[];
