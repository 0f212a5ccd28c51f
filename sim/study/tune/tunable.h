/* The settings that `tune` searches: what each is called, which values are tried, and what a consumer entry
 * has now. A value is one for all entries. tunable_edits.h says how it is written into each. */
#pragma once

#include "study/check/subject.h"

/* Their edits apply in this order. */
typedef enum TunableKind {
    TUNE_PROTOCOL,
    TUNE_ASSIGNOR,
    TUNE_SERVER_ASSIGNOR,
    TUNE_STATIC_IDS,
    TUNE_SESSION,
    TUNE_HEARTBEAT,
    TUNE_POLL_INTERVAL,
    TUNE_REBALANCE_TIMEOUT,
    TUNE_BATCH,
    TUNE_COMMIT,
    TUNE_SURGE,
    TUNE_UNAVAILABLE,
    TUNE_GRACE,
    TUNE_LAG_THRESHOLD,
    TUNE_UP_WINDOW,
    TUNE_DOWN_WINDOW,
    TUNABLE_COUNT,
} TunableKind;

enum { STATIC_IDS_OFF, STATIC_IDS_ON, STATIC_IDS_UNSOUND };

typedef struct TunedValue {
    double number; /* microseconds, records or pods, or else the place of a choice in its own enumeration */
    Text text;
    bool is_present; /* it leaves every entry as it is */
} TunedValue;

/* Kafka's name for it, or the scenario's. */
const char *tunable_name(TunableKind kind);

/* The name under which the subject has it, which may be its library's own. */
const char *tunable_key(TunableKind kind, const Subject *subject);

/* Takes any name of a setting, or a path that ends in one. It returns TUNABLE_COUNT for any other key. */
TunableKind tunable_find(const char *key);

/* Whether its values have an order, and are not mere choices. */
bool tunable_is_ordered(TunableKind kind);

/* The number of the subject's value, or NaN if its library, release or pods lack the setting. This and the
 * next need only the subject's scenario, entry and spec. */
double tunable_number(TunableKind kind, const Subject *subject);

/* Whether the subject, as it is, goes by that setting. A member of the consumer protocol has no session of
 * its own, and a StatefulSet has no surge. */
bool tunable_is_in_force(TunableKind kind, const Subject *subject);

TunedValue tunable_present_value(TunableKind kind, const Subject *subject);

/* Reads a value as a user would type it. */
bool tunable_parse(TunableKind kind, const Subject *subject, const char *text, TunedValue *value,
                   GError **error);

/* Returns a new GArray with each TunedValue that is worth trying. All of them are round. */
GArray *tunable_usual_values(TunableKind kind, const Subject *subject);
