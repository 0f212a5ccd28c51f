#include "study/tune/space.h"

#include "engine/failure.h"
#include "engine/text_list.h"
#include "scenario/in_force.h"

#include <string.h>

enum { MOST_LISTED_VALUES = 32 };

static int entry_count(const TuneSpace *space)
{
    return space->check->service->scenario->entry_count;
}

/* The first entry that has the setting, or else the first of all. */
static Subject first_holder(const TuneSpace *space, TunableKind kind)
{
    for (int entry = 0; entry < entry_count(space); entry++) {
        const Subject subject = subject_of(space->check, entry);
        if (!isnan(tunable_number(kind, &subject)))
            return subject;
    }
    return subject_of(space->check, 0);
}

/* All members of a group need its protocol and its assignor, while any other setting may be left out of some.
 */
static char *obstacle_in_any_entry(const TuneSpace *space, TunableKind kind, const TunedValue *value)
{
    char *obstacle = NULL;
    for (int entry = 0; entry < entry_count(space) && obstacle == NULL; entry++) {
        const Subject subject = subject_of(space->check, entry);
        const double number = tunable_number(kind, &subject);
        if (number != value->number &&
            (!isnan(number) || kind <= TUNE_ASSIGNOR || space->tunables[kind].key == NULL))
            obstacle = retuning_obstacle(&(Retuning){kind, value, &subject, space->options, false});
    }
    return obstacle;
}

/* Keeps the values in order, and the first of two that come to the same. */
static void add_value(Tunable *tunable, const TunedValue *value)
{
    guint place = 0;
    while (place < tunable->values->len &&
           g_array_index(tunable->values, TunedValue, place).number < value->number)
        place++;
    if (place == tunable->values->len ||
        g_array_index(tunable->values, TunedValue, place).number != value->number)
        g_array_insert_vals(tunable->values, place, value, 1);
}

static void add_usual_values(TuneSpace *space, TunableKind kind)
{
    Tunable *tunable = &space->tunables[kind];
    const Subject holder = first_holder(space, kind);
    g_autoptr(GArray) usual = tunable_usual_values(kind, &holder);
    for (guint i = 0; i < usual->len; i++) {
        const TunedValue *value = &g_array_index(usual, TunedValue, i);
        if (kind == TUNE_DOWN_WINDOW && space->longest_hold > 0 &&
            value->number > (double)space->longest_hold)
            continue;
        g_autofree char *obstacle = obstacle_in_any_entry(space, kind, value);
        const bool is_notable = kind == TUNE_PROTOCOL || kind == TUNE_STATIC_IDS ||
                                (kind == TUNE_ASSIGNOR && value->number == ASSIGNOR_COOPERATIVE_STICKY);
        if (obstacle != NULL && is_notable)
            text_list_add_once(space->not_offered, obstacle);
        if (obstacle == NULL && tunable->key != NULL && value->number >= tunable->least &&
            value->number <= tunable->most)
            add_value(tunable, value);
    }
}

/* Finds the least and the most that any entry has. */
static void span_of_entries(const TuneSpace *space, TunableKind kind, double *least, double *most)
{
    *least = HUGE_VAL;
    *most = -HUGE_VAL;
    for (int entry = 0; entry < entry_count(space); entry++) {
        const Subject subject = subject_of(space->check, entry);
        *least = fmin(*least, tunable_number(kind, &subject));
        *most = fmax(*most, tunable_number(kind, &subject));
    }
}

/* A value that all entries have already is the present one. */
static bool add_typed_value(TuneSpace *space, TunableKind kind, char *text, double *number, GError **error)
{
    Tunable *tunable = &space->tunables[kind];
    const Subject holder = first_holder(space, kind);
    TunedValue value = {0};
    if (!tunable_parse(kind, &holder, g_strstrip(text), &value, error))
        return false;
    g_autofree char *obstacle = obstacle_in_any_entry(space, kind, &value);
    if (obstacle != NULL || tunable->key == NULL)
        return refuse(error, "%s", obstacle != NULL ? obstacle : "the service has no such setting");
    double least = 0;
    double most = 0;
    span_of_entries(space, kind, &least, &most);
    add_value(tunable, least == value.number && most == value.number ? &tunable->present : &value);
    *number = value.number;
    return true;
}

static bool read_listed_values(TuneSpace *space, TunableKind kind, const char *text, bool is_one,
                               GError **error)
{
    Tunable *tunable = &space->tunables[kind];
    g_auto(GStrv) words = g_strsplit(text, ",", is_one ? 1 : -1);
    if (words[0] == NULL || g_strv_length(words) > MOST_LISTED_VALUES)
        return refuse(error, is_one ? "give a value after the sign" : "give from 1 to %d values",
                      MOST_LISTED_VALUES);
    tunable->least = HUGE_VAL;
    tunable->most = -HUGE_VAL;
    for (char **word = words; *word != NULL; word++) {
        double number = 0;
        if (!add_typed_value(space, kind, *word, &number, error))
            return false;
        tunable->least = fmin(tunable->least, number);
        tunable->most = fmax(tunable->most, number);
    }
    return true;
}

static bool read_span(TuneSpace *space, TunableKind kind, const char *text, GError **error)
{
    Tunable *tunable = &space->tunables[kind];
    g_auto(GStrv) ends = g_strsplit(text, ":", -1);
    if (!tunable_is_ordered(kind))
        return refuse(error, "its values have no order; list them with commas");
    if (g_strv_length(ends) != 2 || strlen(text) == 1)
        return refuse(error, "write the range as FROM:TO, of which one may be left out");
    if ((ends[0][0] != '\0' && !add_typed_value(space, kind, ends[0], &tunable->least, error)) ||
        (ends[1][0] != '\0' && !add_typed_value(space, kind, ends[1], &tunable->most, error)))
        return false;
    if (tunable->least > tunable->most)
        return refuse(error, "the range ends below its start");
    double least = 0;
    double most = 0;
    span_of_entries(space, kind, &least, &most);
    if (least >= tunable->least && most <= tunable->most)
        add_value(tunable, &tunable->present);
    add_usual_values(space, kind);
    return true;
}

static bool refuse_untuned(const char *key, GError **error)
{
    g_autoptr(GString) names = g_string_new("");
    for (TunableKind kind = 0; kind < TUNABLE_COUNT; kind++)
        g_string_append_printf(names, "%s%s", kind > 0 ? ", " : "", tunable_name(kind));
    return refuse(error, "tune does not search \"%.60s\"; --set gives any key a value. It searches %s", key,
                  names->str);
}

static bool read_limit(TuneSpace *space, const char *text, bool is_pin, GError **error)
{
    const char *sign = strchr(text, '=');
    g_autofree char *key = g_strstrip(g_strndup(text, sign != NULL ? (size_t)(sign - text) : strlen(text)));
    const TunableKind kind = tunable_find(key);
    if (kind == TUNABLE_COUNT)
        return refuse_untuned(key, error);
    Tunable *tunable = &space->tunables[kind];
    if (tunable->is_limited)
        return refuse(error, "%s has a limit already", tunable_name(kind));
    if (g_str_has_prefix(key, "consumers/") && entry_count(space) > 1)
        return refuse(error, "a limit holds for all consumer entries; name the setting alone");
    tunable->is_limited = true;
    if (sign != NULL)
        return !is_pin && strchr(sign, ':') != NULL
                   ? read_span(space, kind, sign + 1, error)
                   : read_listed_values(space, kind, sign + 1, is_pin, error);
    if (!is_pin)
        return refuse(error, "write it as KEY=FROM:TO, or as KEY=A,B,C");
    span_of_entries(space, kind, &tunable->least, &tunable->most);
    add_value(tunable, &tunable->present);
    return true;
}

/* The message names the key alone, since a misplaced value may be a secret. */
static bool read_limits(TuneSpace *space, char *const *texts, bool are_pins, GError **error)
{
    for (; texts != NULL && *texts != NULL; texts++) {
        if (!read_limit(space, *texts, are_pins, error)) {
            g_prefix_error(error, "%s %.*s: ", are_pins ? "--pin" : "--bound",
                           (int)MIN(strcspn(*texts, "="), 60), *texts);
            return false;
        }
    }
    return true;
}

static int place_of_start(const Tunable *tunable)
{
    const TunedValue *values = &g_array_index(tunable->values, TunedValue, 0);
    int start = 0;
    for (int i = 0; i < (int)tunable->values->len && !values[start].is_present; i++)
        if (values[i].is_present || fabs(values[i].number - tunable->present.number) <
                                        fabs(values[start].number - tunable->present.number))
            start = i;
    return start;
}

TuneSpace *space_new(ServiceCheck *check, TuneLimits limits, GError **error)
{
    g_autoptr(TuneSpace) space = g_new0(TuneSpace, 1);
    space->check = check;
    space->longest_hold = limits.longest_hold;
    space->not_offered = g_ptr_array_new_with_free_func(g_free);
    for (OptionKind kind = 0; kind < OPTION_COUNT; kind++)
        space->options[kind] =
            protocol_option_make_bare(check->service->document, check->service->scenario, kind);
    for (TunableKind kind = 0; kind < TUNABLE_COUNT; kind++) {
        const Subject holder = first_holder(space, kind);
        const bool is_held = !isnan(tunable_number(kind, &holder));
        space->tunables[kind] = (Tunable){.key = is_held ? tunable_key(kind, &holder) : NULL,
                                          .present = is_held ? tunable_present_value(kind, &holder)
                                                             : (TunedValue){.is_present = true},
                                          .values = g_array_new(FALSE, FALSE, sizeof(TunedValue)),
                                          .least = -HUGE_VAL,
                                          .most = HUGE_VAL};
    }
    if (!read_limits(space, limits.pins, true, error) || !read_limits(space, limits.bounds, false, error))
        return NULL;
    for (TunableKind kind = 0; kind < TUNABLE_COUNT; kind++) {
        Tunable *tunable = &space->tunables[kind];
        if (!tunable->is_limited) {
            add_value(tunable, &tunable->present);
            add_usual_values(space, kind);
        }
        g_assert(tunable->values->len > 0);
        tunable->start = place_of_start(tunable);
    }
    return g_steal_pointer(&space);
}

void space_free(TuneSpace *space)
{
    for (OptionKind kind = 0; kind < OPTION_COUNT; kind++)
        protocol_option_clear(&space->options[kind]);
    for (TunableKind kind = 0; kind < TUNABLE_COUNT; kind++)
        g_array_unref(space->tunables[kind].values);
    g_ptr_array_unref(space->not_offered);
    g_free(space);
}

Position space_start(const TuneSpace *space)
{
    Position start = {0};
    for (TunableKind kind = 0; kind < TUNABLE_COUNT; kind++)
        start.of[kind] = space->tunables[kind].start;
    return start;
}

static bool entry_uses(const TuneSpace *space, const Position *at, TunableKind kind, Subject subject)
{
    const TunedValue *protocol = space_value(space, at, TUNE_PROTOCOL);
    const TunedValue *ids = space_value(space, at, TUNE_STATIC_IDS);
    ClientSettings settings = *subject.settings;
    if (!protocol->is_present)
        settings.group_protocol = (int)protocol->number;
    subject.settings = &settings;
    const bool becomes_statefulset = !ids->is_present && ids->number == STATIC_IDS_ON;
    return tunable_is_in_force(kind, &subject) &&
           !(becomes_statefulset && (kind == TUNE_SURGE || kind == TUNE_UNAVAILABLE));
}

bool space_uses(const TuneSpace *space, const Position *at, TunableKind kind)
{
    for (int entry = 0; entry < entry_count(space); entry++)
        if (entry_uses(space, at, kind, subject_of(space->check, entry)))
            return true;
    return false;
}

bool space_has_moved(const TuneSpace *space, const Position *at, TunableKind kind)
{
    return at->of[kind] != space->tunables[kind].start && space_uses(space, at, kind);
}

void space_add_edits(const TuneSpace *space, const Position *at, TunableKind kind, Overrides *edits,
                     GPtrArray *needs)
{
    const TunedValue *value = space_value(space, at, kind);
    for (int entry = 0; entry < entry_count(space) && !value->is_present; entry++) {
        const Subject subject = subject_of(space->check, entry);
        const Retuning retuning = {kind, value, &subject, space->options,
                                   space->tunables[TUNE_HEARTBEAT].is_limited};
        if (!entry_uses(space, at, kind, subject) || tunable_number(kind, &subject) == value->number)
            continue;
        retuning_add_edits(&retuning, edits);
        if (needs != NULL)
            retuning_add_needs(&retuning, needs);
    }
}

/* A limit is not met by doing away with its setting, as a move to another protocol would. */
static bool keeps_limit(const TuneSpace *space, TunableKind kind, const Subject *before, const Subject *after)
{
    const Tunable *tunable = &space->tunables[kind];
    const Position start = space_start(space);
    if (!tunable_is_in_force(kind, after))
        return !entry_uses(space, &start, kind, *before);
    /* A percentage comes to another number of pods in each entry, and a choice follows no other setting. */
    const double number = tunable_number(kind, after);
    return !tunable_is_ordered(kind) || kind == TUNE_SURGE || kind == TUNE_UNAVAILABLE ||
           (number >= tunable->least && number <= tunable->most);
}

bool space_admits(const TuneSpace *space, const Scenario *scenario)
{
    g_assert(scenario->entry_count == entry_count(space));
    for (int i = 0; i < scenario->entry_count; i++) {
        const Subject before = subject_of(space->check, i);
        const EntrySpec *entry = &scenario->entries[i];
        const Subject after = {NULL, scenario, entry, entry->spec, &entry->spec->settings, NULL};
        const Position start = space_start(space);
        if (spec_commits_early(after.spec) && !spec_commits_early(before.spec) &&
            space_value(space, &start, TUNE_COMMIT)->number != COMMIT_AUTO)
            return false;
        for (TunableKind kind = 0; kind < TUNABLE_COUNT; kind++)
            if (space->tunables[kind].is_limited && !keeps_limit(space, kind, &before, &after))
                return false;
    }
    return true;
}
