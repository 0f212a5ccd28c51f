/* All the combinations of settings that a search may try for one service: the values that its libraries,
 * releases and brokers have, within the limits that the user set. */
#pragma once

#include "study/tune/tunable_edits.h"

/* What the user typed after --pin and after --bound. Either may be NULL. */
typedef struct TuneLimits {
    char *const *pins;
    char *const *bounds;
    Micros longest_hold; /* of the scale-down windows that are tried unasked; 0 for any */
} TuneLimits;

typedef struct Tunable {
    const char *key;    /* as the first entry that has the setting calls it; NULL if none has it */
    TunedValue present; /* of that entry */
    GArray *values;     /* of TunedValue, in rising order; there is at least one */
    int start;          /* the place of the present value, or of the nearest that the limits allow */
    bool is_limited;
    double least; /* these two are the limits, which also hold for settings that follow another */
    double most;
} Tunable;

/* For each setting, the place of its value. */
typedef struct Position {
    int of[TUNABLE_COUNT];
} Position;

typedef struct TuneSpace {
    ServiceCheck *check; /* of the service that the values are written into */
    Micros longest_hold;
    ProtocolOption options[OPTION_COUNT];
    Tunable tunables[TUNABLE_COUNT];
    GPtrArray *not_offered; /* a sentence for each protocol or kind of setting that is out of reach */
} TuneSpace;

/* The check must have a service, and outlast the space. It fails on a limit that is malformed or that nothing
 * meets. */
TuneSpace *space_new(ServiceCheck *check, TuneLimits limits, GError **error);
void space_free(TuneSpace *space);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TuneSpace, space_free)

Position space_start(const TuneSpace *space);

static inline const TunedValue *space_value(const TuneSpace *space, const Position *at, TunableKind kind)
{
    return &g_array_index(space->tunables[kind].values, TunedValue, at->of[kind]);
}

/* Whether the setting counts with the protocol and the kind of pods of that position. The value of one that
 * does not is kept, and counts again if those change. */
bool space_uses(const TuneSpace *space, const Position *at, TunableKind kind);

/* Whether the position has a value of its own for that setting, other than the start's. */
bool space_has_moved(const TuneSpace *space, const Position *at, TunableKind kind);

/* Adds the edits that the setting has in that position, and what they take to `needs`, which may be NULL. */
void space_add_edits(const TuneSpace *space, const Position *at, TunableKind kind, Overrides *edits,
                     GPtrArray *needs);

/* Whether a scenario that edits have made keeps to the limits, and cannot lose records by its commits unless
 * the service already can. */
bool space_admits(const TuneSpace *space, const Scenario *scenario);
