/* A paragraph of "What happened", which may stand for several like things, and the cost that it ends with. */
#pragma once

#include "trace/lineup.h"

#include <glib.h>

typedef struct Passage {
    Micros at;
    guint order;   /* among those of one moment */
    int count;     /* of the things that it stands for */
    double weight; /* the heaviest are told */
    GString *text;
    double idle_s; /* in the cost that it gives */
} Passage;

/* A window is told without folding, up to so many things in each section. */
enum { MOST_TOLD_IN_WINDOW = 200 };

/* Appends the text after its time. */
void story_append_timed(GString *out, const Lineup *lineup, Micros at, const char *text);

/* Less would be printed as 0.0. */
#define LEAST_TOLD_PARTITION_S 0.05

typedef struct PassageCost {
    double idle_s;
    double repeats;
    double moved;
} PassageCost;

/* Appends a sentence on what `count` things cost together, unless they cost nothing. */
void story_append_cost(GString *text, PassageCost cost, int count);
