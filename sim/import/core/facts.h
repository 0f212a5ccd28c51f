/* What the files have said so far. There is one fact for each key, and it is the most trusted one. */
#pragma once

#include "import/core/origin.h"
#include "import/core/types.h"
#include "scenario/json/json.h"

/* When two files disagree, the higher one wins; between equals, the later. */
typedef enum Trust {
    TRUST_ASSUMED,           /* a guess, which no file supports */
    TRUST_IMPLIED,           /* the default of a tool whose file leaves the key out */
    TRUST_SEEN_FROM_OUTSIDE, /* a group's table or an autoscaler shows it */
    TRUST_CONFIGURED,        /* a file of settings or a manifest states it */
    TRUST_LOGGED,            /* the running process printed it */
} Trust;

/* The format of an item's number in a key, for the autoscaler's lists. The zeros keep the keys in order. */
#define LIST_ITEM "%06u"

/* Without a measurement, a pod is taken to start in this time, give or take the spread. */
enum { ASSUMED_STARTUP_S = 30, STARTUP_SPREAD_S = 10 };

/* A value on its way to the scenario. */
typedef struct Fact {
    const char *key;
    cJSON *value; /* null for a setting whose default is assumed */
    Origin origin;
    Trust trust;
} Fact;

/* Takes `value` over. Where it disagrees with the present fact, the one that loses gets a note, unless it was
 * only assumed or implied. */
void fact_state(Import *import, const char *key, cJSON *value, Origin origin, Trust trust);

/* Takes `value` over. A guess never replaces anything, not even an earlier guess. */
void fact_assume(Import *import, const char *key, cJSON *value);

/* Forgets the key. A pointer to its fact is no longer valid. */
void fact_drop(Import *import, const char *key);

/* Assumes at least `wanted` processes, unless the files allow only one. */
void fact_assume_count(Import *import, int wanted);

/* NULL if nothing is known of the key. */
const Fact *fact_find(const Import *import, const char *key);

/* A value that is absent or of another type gives `fallback`, or NULL. */
double fact_number(const Import *import, const char *key, double fallback);
const char *fact_text(const Import *import, const char *key);

/* The group to import when a file shows several: that of --group, or else the one that the files read so far
 * name. It may be NULL. */
const char *import_wanted_group(const Import *import);
