/* The scenarios that are compiled into the program. */
#pragma once

typedef struct CatalogueEntry {
    const char *name;
    const char *text;
} CatalogueEntry;

/* By name; the last entry has no name. The build makes it from scenarios/. */
extern const CatalogueEntry CATALOGUE[];
