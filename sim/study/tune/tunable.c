#include "study/tune/tunable.h"

#include "engine/failure.h"
#include "kafka/spelling.h"
#include "scenario/in_force.h"
#include "study/check/fixes/remedies.h"
#include "study/range.h"
#include "study/steady.h"

#include <string.h>

/* A member that cannot sit out nearly all of its GC pauses is expelled in ordinary running. */
#define ORDINARY_PAUSE_QUANTILE 0.99
#define SHORTEST_HEARTBEAT SECOND
#define MOST_TUNED_NUMBER 1e9

typedef enum TunedUnit { UNIT_CHOICE, UNIT_LENGTH, UNIT_RECORDS, UNIT_PODS } TunedUnit;

static const struct {
    const char *name;
    const char *alias;
    TunedUnit unit;
    const char *values; /* separated by blanks; the words of a choice stand in the order of their numbers */
} TUNABLES[TUNABLE_COUNT] = {
    [TUNE_PROTOCOL] = {"group.protocol", "protocol", UNIT_CHOICE, "classic consumer"},
    [TUNE_ASSIGNOR] = {STRATEGY_KEY, "assignor", UNIT_CHOICE, "range roundrobin sticky cooperative-sticky"},
    [TUNE_SERVER_ASSIGNOR] = {"group.remote.assignor", NULL, UNIT_CHOICE, "uniform range"},
    [TUNE_STATIC_IDS] = {"group.instance.id", "static", UNIT_CHOICE, "null {name}"},
    [TUNE_SESSION] = {"session.timeout.ms", "session", UNIT_LENGTH, "6s 10s 15s 20s 30s 45s 1m 90s 2m"},
    [TUNE_HEARTBEAT] = {"heartbeat.interval.ms", "heartbeat", UNIT_LENGTH, "1s 2s 3s"},
    [TUNE_POLL_INTERVAL] = {"max.poll.interval.ms", NULL, UNIT_LENGTH, "30s 1m 2m 5m 10m 15m 30m"},
    [TUNE_REBALANCE_TIMEOUT] = {"rebalance.timeout.ms", NULL, UNIT_LENGTH, "30s 1m 2m 5m 10m 15m 30m"},
    [TUNE_BATCH] = {"max.poll.records", "batch", UNIT_RECORDS, "1 5 10 20 50 100 200 500 1000 2000"},
    [TUNE_COMMIT] = {"commit", "enable.auto.commit", UNIT_CHOICE, "auto sync async record"},
    [TUNE_SURGE] = {"surge", "maxSurge", UNIT_PODS, "25% 50% 100% 0 1"},
    [TUNE_UNAVAILABLE] = {"unavailable", "maxUnavailable", UNIT_PODS, "0 25% 50% 100% 1"},
    [TUNE_GRACE] = {"grace", "terminationGracePeriodSeconds", UNIT_LENGTH, "30s 1m 2m 5m 10m"},
    [TUNE_LAG_THRESHOLD] = {"lag_threshold", "lagThreshold", UNIT_RECORDS,
                            "1 2 5 10 20 50 100 200 500 1000 2000 5000 10000 20000 50000 100000 200000 "
                            "500000 1000000"},
    [TUNE_UP_WINDOW] = {"scale_up_window", NULL, UNIT_LENGTH, "0s 30s 1m 2m 5m"},
    [TUNE_DOWN_WINDOW] = {"scale_down_window", NULL, UNIT_LENGTH, "1m 2m 5m 10m 15m 30m"},
};

const char *tunable_name(TunableKind kind)
{
    g_assert(kind < TUNABLE_COUNT);
    return TUNABLES[kind].name;
}

const char *tunable_key(TunableKind kind, const Subject *subject)
{
    return spelling_own(subject_family(subject),
                        kind == TUNE_BATCH ? batch_key(subject->spec) : tunable_name(kind));
}

TunableKind tunable_find(const char *key)
{
    const char *field = key_field(key);
    TunableKind kind = 0;
    while (kind < TUNABLE_COUNT && !spelling_means(field, TUNABLES[kind].name) &&
           (TUNABLES[kind].alias == NULL || !spelling_means(field, TUNABLES[kind].alias)))
        kind++;
    return kind;
}

bool tunable_is_ordered(TunableKind kind)
{
    return TUNABLES[kind].unit != UNIT_CHOICE;
}

static bool has_setting(TunableKind kind, const Subject *subject)
{
    const Setting *setting = settings_find(subject_family(subject)->settings, tunable_key(kind, subject));
    return setting != NULL && setting_exists_in(setting, subject->spec->release);
}

/* Kubernetes rounds a surge up, and what is unavailable down. */
static double pods_of_share(TunableKind kind, const Subject *subject, PodShare share)
{
    const double pods = share.amount * steady_size(subject->scenario, subject->entry) / 100.0;
    return !share.is_percent ? share.amount : kind == TUNE_SURGE ? ceil(pods) : floor(pods);
}

static double number_of_pods(TunableKind kind, const Subject *subject)
{
    const EventSpec *deploy = drill_first_deploy(subject->scenario, subject->entry);
    const AutoscaleSpec *scaler = subject->entry->autoscale;
    if (kind == TUNE_GRACE) {
        const Micros grace = deploy != NULL ? deploy->times->grace : scaler != NULL ? scaler->times.grace : 0;
        /* A process that is killed at once has no use for more time. */
        return grace > 0 ? (double)grace : (double)NAN;
    }
    if (deploy == NULL || deploy->rollout.strategy == STRATEGY_STATEFULSET)
        return (double)NAN;
    if (deploy->rollout.strategy == STRATEGY_RECREATE)
        return pods_of_share(kind, subject, (PodShare){kind == TUNE_SURGE ? 0 : 100, true});
    return pods_of_share(kind, subject,
                         kind == TUNE_SURGE ? deploy->rollout.surge : deploy->rollout.unavailable);
}

static double number_of_scaler(TunableKind kind, const AutoscaleSpec *scaler)
{
    if (scaler == NULL)
        return (double)NAN;
    return (double)(kind == TUNE_LAG_THRESHOLD ? scaler->triggers[0].lag_threshold
                    : kind == TUNE_UP_WINDOW   ? scaler->up.window
                                               : scaler->down.window);
}

static int static_ids_of(const Subject *subject)
{
    const char *id = subject->settings->instance_id;
    const EventSpec *deploy = drill_first_deploy(subject->scenario, subject->entry);
    if (id == NULL)
        return STATIC_IDS_OFF;
    const bool is_sound =
        subject->entry->is_statefulset ||
        (strstr(id, "{pod}") == NULL && (deploy == NULL || deploy->rollout.strategy != STRATEGY_ROLLING));
    return is_sound ? STATIC_IDS_ON : STATIC_IDS_UNSOUND;
}

/* A list that begins with the cooperative assignor and is eager all the same is none of the choices. */
static double assignor_of(const AssignorList *list)
{
    const bool is_mixed =
        list->items[0] == ASSIGNOR_COOPERATIVE_STICKY && !assignor_list_is_cooperative(list);
    return is_mixed ? ASSIGNOR_COUNT : list->items[0];
}

double tunable_number(TunableKind kind, const Subject *subject)
{
    const ClientSettings *settings = subject->settings;
    const double none = (double)NAN;
    if (kind >= TUNE_SURGE)
        return kind <= TUNE_GRACE ? number_of_pods(kind, subject)
                                  : number_of_scaler(kind, subject->entry->autoscale);
    if (kind == TUNE_COMMIT)
        return subject->spec->framework.kind != FRAMEWORK_CONNECT ? (double)subject->spec->commit : none;
    /* Where no setting sizes a batch, it is the user's code that does, if it takes batches at all. */
    if (kind == TUNE_BATCH)
        return has_setting(kind, subject) ||
                       (settings_find(subject_family(subject)->settings, batch_key(subject->spec)) == NULL &&
                        settings->max_poll_records > 1)
                   ? (double)settings->max_poll_records
                   : none;
    const double numbers[] = {[TUNE_PROTOCOL] = settings->group_protocol,
                              [TUNE_ASSIGNOR] = assignor_of(&settings->assignors),
                              [TUNE_SERVER_ASSIGNOR] = settings->server_assignor == SERVER_RANGE,
                              [TUNE_STATIC_IDS] = static_ids_of(subject),
                              [TUNE_SESSION] = (double)settings->session_timeout,
                              [TUNE_HEARTBEAT] = (double)settings->heartbeat_interval,
                              [TUNE_POLL_INTERVAL] = (double)settings->max_poll_interval,
                              [TUNE_REBALANCE_TIMEOUT] = (double)settings->rebalance_timeout};
    return has_setting(kind, subject) ? numbers[kind] : none;
}

bool tunable_is_in_force(TunableKind kind, const Subject *subject)
{
    const bool is_classic = subject->settings->group_protocol == PROTOCOL_CLASSIC;
    if (isnan(tunable_number(kind, subject)))
        return false;
    if (kind == TUNE_ASSIGNOR || kind == TUNE_SESSION || kind == TUNE_HEARTBEAT)
        return is_classic;
    return kind != TUNE_SERVER_ASSIGNOR || !is_classic;
}

static TunedValue tuned_value(double number, const char *text)
{
    TunedValue value = {.number = number};
    g_strlcpy(value.text.text, text, sizeof value.text.text);
    return value;
}

static TunedValue tuned_share(TunableKind kind, const Subject *subject, PodShare share)
{
    TunedValue value = {.number = pods_of_share(kind, subject, share)};
    g_snprintf(value.text.text, sizeof value.text.text, "%d%s", share.amount, share.is_percent ? "%" : "");
    return value;
}

/* The text of a user's own static id is left out, as it may be anything. */
static TunedValue value_with_number(TunableKind kind, const Subject *subject, double number)
{
    g_auto(GStrv) words = g_strsplit(TUNABLES[kind].values, " ", -1);
    if (kind == TUNE_ASSIGNOR && number < ASSIGNOR_COUNT)
        return tuned_value(number, assignor_name((Assignor)number, subject->spec->release));
    if (TUNABLES[kind].unit == UNIT_CHOICE)
        return tuned_value(number, number < g_strv_length(words) ? words[(int)number] : "as it is");
    if (TUNABLES[kind].unit == UNIT_LENGTH)
        return tuned_value(number, units_exact((Micros)number).text);
    g_autofree char *digits = g_strdup_printf("%.0f", number);
    return tuned_value(number, digits);
}

TunedValue tunable_present_value(TunableKind kind, const Subject *subject)
{
    const EventSpec *deploy = drill_first_deploy(subject->scenario, subject->entry);
    TunedValue value = value_with_number(kind, subject, tunable_number(kind, subject));
    if (TUNABLES[kind].unit == UNIT_PODS && deploy->rollout.strategy == STRATEGY_ROLLING)
        value = tuned_share(kind, subject,
                            kind == TUNE_SURGE ? deploy->rollout.surge : deploy->rollout.unavailable);
    value.is_present = true;
    return value;
}

static bool parse_choice(TunableKind kind, const Subject *subject, const char *text, TunedValue *value,
                         GError **error)
{
    g_auto(GStrv) words = g_strsplit(TUNABLES[kind].values, " ", -1);
    AssignorList list = {0};
    if (kind == TUNE_ASSIGNOR && assignor_list_parse(text, subject->spec->release, &list, NULL) &&
        list.count == 1) {
        *value = value_with_number(kind, subject, list.items[0]);
        return true;
    }
    for (int i = 0; words[i] != NULL; i++) {
        if (g_ascii_strcasecmp(text, words[i]) == 0) {
            *value = value_with_number(kind, subject, i);
            return true;
        }
    }
    g_autofree char *listed = g_strjoinv(", ", words);
    return refuse(error, "\"%.40s\" is not one of %s", text, listed);
}

bool tunable_parse(TunableKind kind, const Subject *subject, const char *text, TunedValue *value,
                   GError **error)
{
    const TunedUnit unit = TUNABLES[kind].unit;
    if (unit == UNIT_CHOICE)
        return parse_choice(kind, subject, text, value, error);
    double length_us = 0;
    if (unit == UNIT_LENGTH) {
        if (!units_parse_duration(text, &length_us) || length_us < 0 || length_us > (double)DAY ||
            fmod(length_us, MILLISECOND) != 0)
            return refuse(error, "\"%.40s\" is not a length of whole milliseconds up to 1d, such as 10s",
                          text);
        *value = value_with_number(kind, subject, length_us);
        return true;
    }
    const bool is_percent = unit == UNIT_PODS && g_str_has_suffix(text, "%");
    g_autofree char *digits = g_strndup(text, strlen(text) - is_percent);
    guint64 amount = 0;
    if (!g_ascii_string_to_unsigned(digits, 10, unit == UNIT_RECORDS,
                                    is_percent ? 100 : (guint64)MOST_TUNED_NUMBER, &amount, NULL))
        return refuse(error, "\"%.40s\" is not a whole number%s", text,
                      unit == UNIT_PODS ? " of pods, or a percentage" : " from 1");
    *value = unit == UNIT_PODS ? tuned_share(kind, subject, (PodShare){(int)amount, is_percent})
                               : value_with_number(kind, subject, (double)amount);
    return true;
}

static bool outlasts_ordinary_pauses(const Subject *subject, double session_us)
{
    for (int i = 0; i < subject->spec->gc_count; i++)
        if (session_us <
            (double)(distribution_quantile(&subject->spec->gc[i].pause, ORDINARY_PAUSE_QUANTILE) +
                     2 * SHORTEST_HEARTBEAT))
            return false;
    return true;
}

static bool is_worth_trying(TunableKind kind, const Subject *subject, double number)
{
    const double present = tunable_number(kind, subject);
    switch (kind) {
    case TUNE_SESSION:
        return number > present || outlasts_ordinary_pauses(subject, number);
    case TUNE_COMMIT:
        return number != COMMIT_RECORD;
    case TUNE_GRACE:
        return number > present;
    case TUNE_LAG_THRESHOLD:
        return number >= present / 100 && number <= present * 100;
    default:
        return true;
    }
}

GArray *tunable_usual_values(TunableKind kind, const Subject *subject)
{
    GArray *values = g_array_new(FALSE, FALSE, sizeof(TunedValue));
    g_auto(GStrv) words = g_strsplit(TUNABLES[kind].values, " ", -1);
    for (char **word = words; *word != NULL; word++) {
        TunedValue value = {0};
        if (tunable_parse(kind, subject, *word, &value, NULL) && is_worth_trying(kind, subject, value.number))
            g_array_append_val(values, value);
    }
    return values;
}
