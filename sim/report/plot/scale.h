/* Where the values of a key, or of a metric, lie along a picture's axis. */
#pragma once

#include "report/plot/canvas.h"

typedef struct KeyScale {
    char *label;       /* with the unit of the positions */
    char *plain_label; /* for tics that carry their own units */
    const GPtrArray *values;
    double *positions;
    bool numeric; /* the values are numbers that only rise or only fall; otherwise the positions are 0, 1, 2,
                     ... */
    bool whole;   /* every position is a whole number */
    bool logarithmic;
} KeyScale;

/* `values` holds the texts of the key's values, at least one, and outlives the scale. */
KeyScale key_scale_new(const char *key, const GPtrArray *values);
void key_scale_clear(KeyScale *scale);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KeyScale, key_scale_clear)

/* Sets the x axis to its positions. */
void key_scale_set_x(const KeyScale *scale, Canvas *canvas, int width);

/* Sets the axis, 'x' or 'y', to a slot for each value. Only x gets its label. */
void key_scale_set_slots(const KeyScale *scale, Canvas *canvas, char axis, int length);

/* The pixels that the slots' labels need below, or beside, a panel. */
int key_scale_depth(const KeyScale *scale, int width);
int key_scale_breadth(const KeyScale *scale);

/* The range of the values that a picture must hold. Start from EXTENT_EMPTY. */
typedef struct Extent {
    double least;
    double least_positive;
    double greatest;
} Extent;

#define EXTENT_EMPTY ((Extent){HUGE_VAL, HUGE_VAL, 0})

/* Ignores what is not finite. */
void extent_add(Extent *extent, double value);

static inline bool extent_is_wide(const Extent *extent)
{
    return extent->greatest > 40 * extent->least_positive;
}
