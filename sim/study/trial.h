/* One value of a plan's key, played often enough to tell whether it passes. */
#pragma once

#include "study/run_queue.h"
#include "study/tally.h"

typedef struct Trial {
    double value;
    char **assignments; /* NULL when there is nothing to play */
    char *refusal;
    bool played;
    Summary summary; /* its latencies are those that targets are judged by */
} Trial;

/* A GArray of Trial, in rising order of value. */
GArray *trials_new(void);

static inline Trial *trial_at(const GArray *trials, guint index)
{
    return &g_array_index(trials, Trial, index);
}

/* NULL if that value is not among them. */
const Trial *trials_find(const GArray *trials, double value);

/* Takes `assignments`. Returns NULL, and does nothing, if the value is there already. */
Trial *trials_add(GArray *trials, double value, char **assignments);

/* Plays those not yet played. One whose first few runs already rule it out gets no more. */
bool trials_play(GArray *trials, const Document *document, int runs, const Criteria *criteria,
                 const Runner *runner, GError **error);
