#include "engine/dates.h"

#include <glib.h>

#define MARCH_1 (1772323200 * SECOND)
#define TWO_PM (14 * HOUR)

static const struct {
    DateLayout layout;
    const char *text;
    Micros time;
} EXAMPLES[] = {
    {DATE_ISO_8601, "2026-03-01T15:00:00.250+0100", MARCH_1 + TWO_PM + 250 * MILLISECOND},
    {DATE_UNIX_COMMAND, "Sun Mar  1 14:00:00 CET 2026", MARCH_1 + TWO_PM},
    {DATE_UNIX_COMMAND, "Sun Mar  1 12:00:00 AM UTC 2026", MARCH_1},
    {DATE_YEAR_FIRST, "2026/3/1 2:00 PM", MARCH_1 + TWO_PM},
    {DATE_MONTH_NAME_FIRST, "March 1st, 2026 @ 14:00", MARCH_1 + TWO_PM},
    {DATE_MONTH_NAME_SECOND, "1-Mar-26", MARCH_1},
    {DATE_YEAR_LAST, "03/01/2026 14:00", MARCH_1 + TWO_PM},
    {DATE_PACKED_WITH_MARK, "20260301_1400", MARCH_1 + TWO_PM},
    {DATE_PACKED_DIGITS, "2026030114", MARCH_1 + TWO_PM},
    {DATE_TIME_OF_DAY, "14:00:00", TWO_PM},
};

static void test_a_layout_is_read_only_when_asked_for(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(EXAMPLES); i++) {
        ParsedDate date;
        g_assert_true(date_parse(EXAMPLES[i].text, EXAMPLES[i].layout, &date));
        g_assert_cmpint(date.month_first, ==, EXAMPLES[i].time);
        const DateLayout other = EXAMPLES[i].layout == DATE_ISO_8601 ? DATE_UNIX_COMMAND : DATE_ISO_8601;
        g_assert_false(date_parse(EXAMPLES[i].text, other, &date));
    }
}

static void test_the_order_of_day_and_month(void)
{
    ParsedDate date;
    g_assert_true(date_parse("01/03/2026", DATE_YEAR_LAST, &date));
    g_assert_cmpint(date.day_first, ==, MARCH_1);
    g_assert_cmpint(date.month_first, ==, MARCH_1 - 57 * DAY);
    g_assert_false(date.has_time);
    g_assert_true(date_parse("01.03.2026", DATE_YEAR_LAST, &date));
    g_assert_cmpint(date.month_first, ==, NEVER);
    g_assert_true(date_parse("03/13/2026", DATE_YEAR_LAST, &date));
    g_assert_cmpint(date.day_first, ==, NEVER);
}

static void test_a_day_that_does_not_exist_changes_nothing(void)
{
    Micros time = 7;
    g_assert_false(date_parse_time("2026-02-30 10:00:00", DATE_ISO_8601 | DATE_YEAR_FIRST, &time));
    g_assert_cmpint(time, ==, 7);
}

int main(int count, char **arguments)
{
    g_test_init(&count, &arguments, NULL);
    g_test_add_func("/dates/layouts", test_a_layout_is_read_only_when_asked_for);
    g_test_add_func("/dates/order", test_the_order_of_day_and_month);
    g_test_add_func("/dates/missing", test_a_day_that_does_not_exist_changes_nothing);
    return g_test_run();
}
