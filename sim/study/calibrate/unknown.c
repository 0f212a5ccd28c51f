#include "study/calibrate/unknown.h"

#include "engine/failure.h"
#include "scenario/fields/fields.h"
#include "scenario/override/present.h"
#include "scenario/work_estimate.h"
#include "study/sweep/axis.h"

#include <math.h>
#include <string.h>

/* The search reaches this many times below and above the scenario's value. */
#define REACH 1000.0

/* Where a key is 0, its search starts from 10 ms or from 1,000. */
#define FIRST_DURATION 10.0
#define FIRST_NUMBER 1000.0

enum { VALUE_DIGITS = 4 };

/* What the places of a key hold. */
typedef struct Holdings {
    const char *key;
    int places;
    double number; /* of the first place, or a distribution's mean; NaN if it has none */
    bool differ;
    bool is_nested;
    bool is_no_quantity;
} Holdings;

static double number_in(const char *key, Value value)
{
    g_autofree char *text = value_format(value);
    Quantity quantity;
    return quantity_parse(key, text, &quantity) && quantity.kind <= QUANTITY_DURATION ? quantity.number
                                                                                      : (double)NAN;
}

static void note_holding(void *context, Value value)
{
    Holdings *holdings = context;
    const bool is_nested = value.kind == VALUE_NESTED;
    const double number = value_is_absent(value) ? 0
                          : is_nested            ? number_in(holdings->key, value_member(value, "mean"))
                                                 : number_in(holdings->key, value);
    holdings->is_nested |= is_nested;
    holdings->is_no_quantity |= !is_nested && isnan(number);
    if (holdings->places++ == 0)
        holdings->number = number;
    else
        holdings->differ |= number != holdings->number;
}

static bool read_present(Unknown *unknown, const Document *document, const Scenario *scenario, GError **error)
{
    g_autoptr(Document) trial = document_copy(document);
    g_autoptr(Override) any = override_new(unknown->key, value_of_number(1));
    if (!override_apply(any, trial, error)) {
        g_autoptr(GError) cause = g_steal_pointer(error);
        return refuse(error, "%s", failure_of(cause)->cause);
    }
    Holdings holdings = {.key = unknown->key};
    document_visit_key(document, unknown->key, note_holding, &holdings);
    if (holdings.is_no_quantity || holdings.places == 0)
        return refuse(error, "only a number, a duration, a distribution or a traffic curve can be fitted");
    /* Not every distribution states its mean. */
    if (isnan(holdings.number) && scenario->entry_count == 1 &&
        g_str_equal(key_field(unknown->key), "processing"))
        holdings.number = estimate_processing_us(scenario->entries[0].spec) / MILLISECOND;
    const bool is_factor = holdings.differ || isnan(holdings.number);
    unknown->kind = is_factor                           ? QUANTITY_FACTOR
                    : key_takes_durations(unknown->key) ? QUANTITY_DURATION
                                                        : QUANTITY_NUMBER;
    unknown->is_whole = !is_factor && key_takes_whole_numbers(unknown->key);
    unknown->present = is_factor ? 1 : holdings.number;
    unknown->unscaled = is_factor || holdings.is_nested ? unknown->present : 0;
    return true;
}

static bool read_ends(Unknown *unknown, const char *text, GError **error)
{
    Range range;
    if (!range_parse(unknown->key, text, &range, error))
        return false;
    const bool is_factor = range.from.kind == QUANTITY_FACTOR;
    if (range.step != 0 || range.from.kind == QUANTITY_PERCENT ||
        (unknown->kind == QUANTITY_FACTOR && !is_factor))
        return refuse(error, "give just the two ends, as in %s",
                      unknown->kind == QUANTITY_FACTOR     ? "*0.5:*4"
                      : unknown->kind == QUANTITY_DURATION ? "1ms:2s"
                                                           : "1:100");
    const double unit = is_factor ? unknown->present : 1;
    unknown->is_bounded = true;
    unknown->most = range.to * unit;
    unknown->least = range.from.number > 0 ? range.from.number * unit : unknown->most / (REACH * REACH);
    return unknown->least < unknown->most || refuse(error, "the range has no room to search");
}

bool unknown_parse(const char *text, const Document *document, const Scenario *scenario, Unknown *unknown,
                   GError **error)
{
    g_autofree char *assignment = g_strconcat(text, strchr(text, '=') != NULL ? "" : "=", NULL);
    const char *ends = NULL;
    *unknown = (Unknown){.key = axis_read_key(assignment, &ends, error)};
    if (unknown->key == NULL || !read_present(unknown, document, scenario, error))
        return false;
    if (g_str_equal(unknown->key, "duration") || g_str_equal(unknown->key, "warmup"))
        return refuse(error, "it has no effect on the lag");
    const double middle = unknown->present > 0                 ? unknown->present
                          : unknown->kind == QUANTITY_DURATION ? FIRST_DURATION
                                                               : FIRST_NUMBER;
    unknown->least = middle / REACH;
    unknown->most = middle * REACH;
    if (ends[0] != '\0' && !read_ends(unknown, ends, error))
        return false;
    const double grain = unknown->is_whole ? 1 : unknown->kind == QUANTITY_DURATION ? 1.0 / MILLISECOND : 0;
    unknown->least = fmax(unknown->least, grain);
    unknown->most = fmax(unknown->most, grain);
    return true;
}

void unknown_clear(Unknown *unknown)
{
    g_clear_pointer(&unknown->key, g_free);
}

static double rounded(const Unknown *unknown, double value, int digits)
{
    return range_round(&(Range){.from.kind = unknown->kind, .whole = unknown->is_whole}, value, digits);
}

double unknown_nearest(const Unknown *unknown, double value)
{
    return rounded(unknown, fmin(fmax(value, unknown->least), unknown->most), VALUE_DIGITS);
}

void unknown_add_override(const Unknown *unknown, double value, Overrides *overrides)
{
    const Value written = unknown->unscaled > 0 ? value_of_factor(value / unknown->unscaled)
                          : unknown->kind == QUANTITY_DURATION && !unknown->is_whole
                              ? value_of_duration(micros_round(value * MILLISECOND))
                              : value_of_number(value);
    overrides_add(overrides, written, "%s", unknown->key);
}

Text unknown_format(const Unknown *unknown, double value)
{
    Text text;
    const bool in_seconds = unknown->kind == QUANTITY_DURATION && value >= 1000;
    g_snprintf(text.text, sizeof text.text, "%.10g%s", rounded(unknown, value, 3) / (in_seconds ? 1000 : 1),
               in_seconds                           ? " s"
               : unknown->kind == QUANTITY_DURATION ? " ms"
               : unknown->kind == QUANTITY_FACTOR   ? "×"
                                                    : "");
    return text;
}
