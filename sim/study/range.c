#include "study/range.h"

#include "engine/failure.h"
#include "scenario/fields/fields.h"

#include <math.h>
#include <string.h>

enum { SHOWN_DIGITS = 14 };

const char *key_field(const char *key)
{
    const char *slash = strrchr(key, '/');
    return slash != NULL ? slash + 1 : key;
}

bool quantity_parse(const char *key, const char *text, Quantity *quantity)
{
    const bool is_factor = text[0] == '*';
    char *unit = NULL;
    *quantity = (Quantity){.number = g_ascii_strtod(text + is_factor, &unit)};
    if (unit == text + is_factor || !isfinite(quantity->number) || strpbrk(text, "xX") != NULL ||
        g_strv_contains((const char *const[]){"client", "version", NULL}, key_field(key)))
        return false;
    if (*unit == '\0') {
        quantity->kind = is_factor                  ? QUANTITY_FACTOR
                         : key_takes_durations(key) ? QUANTITY_DURATION
                                                    : QUANTITY_NUMBER;
        return true;
    }
    if (!is_factor && strcmp(unit, "%") == 0) {
        *quantity = (Quantity){QUANTITY_PERCENT, quantity->number, "%"};
        return true;
    }
    if (is_factor || !units_parse_duration(text, &quantity->number))
        return false;
    quantity->kind = QUANTITY_DURATION;
    quantity->number /= (double)MILLISECOND;
    g_strlcpy(quantity->unit, unit + strspn(unit, " "), sizeof quantity->unit);
    return true;
}

bool range_is_meant(const char *key, const char *text)
{
    g_autofree char *first = g_strndup(text, strcspn(text, ":"));
    return strchr(text, ':') != NULL && (first[0] == '\0' || quantity_parse(key, first, &(Quantity){0}));
}

static bool parse_step(const char *key, const char *text, Range *range, GError **error)
{
    Quantity step;
    range->step_multiplies = text[0] == 'x';
    if (!quantity_parse(range->step_multiplies ? "" : key, text + range->step_multiplies, &step) ||
        (range->step_multiplies && step.kind != QUANTITY_NUMBER) ||
        (step.kind >= QUANTITY_FACTOR && step.kind != range->from.kind))
        return refuse(error, "\"%.40s\" is not a step; give one such as 5 or 10s, or x2 to multiply", text);
    range->step = step.number;
    if (range->step_multiplies)
        return (step.number > 1 && range->from.number > 0) ||
               refuse(error, "a logarithmic range starts above 0 and has a factor above 1");
    if (range->from.unit[0] != '\0' && step.unit[0] == '\0')
        return refuse(error, "give the step a unit too, as in %.40s%s", text, range->from.unit);
    return step.number > 0 || refuse(error, "the step must be above 0");
}

bool range_parse(const char *key, const char *text, Range *range, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", -1);
    const guint count = g_strv_length(parts);
    Quantity to;
    *range = (Range){0};
    if (count < 2 || count > 3 || !quantity_parse(key, g_strstrip(parts[0]), &range->from) ||
        !quantity_parse(key, g_strstrip(parts[1]), &to))
        return refuse(error, "a range is FROM:TO or FROM:TO:STEP, of numbers, durations or percentages");
    if ((range->from.kind == QUANTITY_FACTOR) != (to.kind == QUANTITY_FACTOR))
        return refuse(error, "write both ends as factors, or neither");
    if (range->from.number == 0 && range->from.unit[0] == '\0')
        range->from = (Quantity){to.kind, 0, {to.unit[0], to.unit[1]}};
    if ((range->from.kind == QUANTITY_PERCENT) != (to.kind == QUANTITY_PERCENT))
        return refuse(error, "write both ends as percentages, or neither");
    if (range->from.number > to.number)
        return refuse(error, "the range runs backwards");
    range->to = to.number;
    range->whole = key_takes_whole_numbers(key) && range->from.kind != QUANTITY_FACTOR;
    if (count == 3 && !parse_step(key, g_strstrip(parts[2]), range, error))
        return false;
    const double parts_sum = fabs(remainder(range->from.number, 1)) + fabs(remainder(range->to, 1)) +
                             (range->step_multiplies ? 0 : fabs(remainder(range->step, 1)));
    return !range->whole || parts_sum < 1e-6 || refuse(error, "%s takes whole numbers", key_field(key));
}

static double round_to_digits(double number, int digits)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_snprintf(text, sizeof text, "%.*g", digits, number);
    return g_ascii_strtod(text, NULL);
}

double range_round(const Range *range, double number, int digits)
{
    number = round_to_digits(number, digits);
    if (range->whole)
        return round(number);
    return range->from.kind == QUANTITY_DURATION ? round(number * MILLISECOND) / MILLISECOND : number;
}

Text range_format(const Range *range, double number)
{
    Text text;
    double unit_us = MILLISECOND;
    g_snprintf(text.text, sizeof text.text, "1%s", range->from.unit);
    units_parse_duration(text.text, &unit_us);
    const double in_unit = number * MILLISECOND / unit_us;
    if (range->from.kind == QUANTITY_DURATION && range->from.unit[0] != '\0' &&
        fabs(remainder(in_unit * 1000, 1)) > 1e-6)
        return units_exact(micros_round(number * MILLISECOND));
    g_snprintf(text.text, sizeof text.text, "%s%.*g%s", range->from.kind == QUANTITY_FACTOR ? "*" : "",
               SHOWN_DIGITS, in_unit, range->from.unit);
    return text;
}

/* What is played is exactly what is shown, and a scenario holds a quantity with a unit as text. */
void range_add_override(const Range *range, const char *key, double number, Overrides *overrides)
{
    const Text with_unit = range_format(range, number);
    const double shown = round_to_digits(number, SHOWN_DIGITS);
    const Value value = range->from.kind == QUANTITY_FACTOR ? value_of_factor(shown)
                        : range->from.unit[0] != '\0'       ? value_of_text(with_unit.text)
                                                            : value_of_number(shown);
    overrides_add(overrides, value, "%s", key);
}

bool range_expand(const Range *range, GArray *numbers, GError **error)
{
    const double from = range->from.number;
    if (range->step == 0 && range->from.kind != QUANTITY_NUMBER)
        return refuse(error, "give the range a step, as FROM:TO:STEP");
    const double step = range->step > 0 ? range->step : 1;
    const double steps =
        range->step_multiplies ? log(range->to / from) / log(step) : (range->to - from) / step;
    if (steps + numbers->len >= LIMIT_AXIS_VALUES)
        return refuse(error, "it has more than the limit of %s values", units_count(LIMIT_AXIS_VALUES).text);
    double previous = -HUGE_VAL;
    for (int i = 0; i < steps - 1e-6; i++) {
        const double exact = range->step_multiplies ? from * pow(step, i) : from + i * step;
        const bool is_tidy = !range->step_multiplies || i == 0 || step == floor(step);
        const double number = range_round(range, exact, is_tidy ? 13 : 3);
        if (number > previous && number < range->to)
            g_array_append_val(numbers, number);
        previous = MAX(previous, number);
    }
    g_array_append_val(numbers, range->to);
    return true;
}
