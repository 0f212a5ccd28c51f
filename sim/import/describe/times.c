#include "import/describe/times.h"

#include "engine/dates.h"
#include "import/core/state.h"

#include <stdlib.h>
#include <string.h>

enum { SHORTEST_DATE = 13, LONGEST_DATE = 48 };

/* The abbreviations of the tz database. One that several countries use stays a clock of its own, which only
 * its summer time is counted on too. */
static const struct {
    const char *name;
    int minutes_ahead;
    const char *clock;
} NAMED_ZONES[] = {
    {"UTC", 0, "UTC"},    {"GMT", 0, "UTC"},     {"Z", 0, "UTC"},       {"WET", 0, "UTC"},
    {"WEST", 60, "UTC"},  {"BST", 60, "UTC"},    {"CET", 60, "UTC"},    {"CEST", 120, "UTC"},
    {"EET", 120, "UTC"},  {"EEST", 180, "UTC"},  {"MSK", 180, "UTC"},   {"WAT", 60, "UTC"},
    {"CAT", 120, "UTC"},  {"SAST", 120, "UTC"},  {"EAT", 180, "UTC"},   {"PKT", 300, "UTC"},
    {"WIB", 420, "UTC"},  {"HKT", 480, "UTC"},   {"JST", 540, "UTC"},   {"KST", 540, "UTC"},
    {"AWST", 480, "UTC"}, {"ACST", 570, "UTC"},  {"ACDT", 630, "UTC"},  {"AEST", 600, "UTC"},
    {"AEDT", 660, "UTC"}, {"NZST", 720, "UTC"},  {"NZDT", 780, "UTC"},  {"AST", -240, "UTC"},
    {"ADT", -180, "UTC"}, {"EST", -300, "UTC"},  {"EDT", -240, "UTC"},  {"MST", -420, "UTC"},
    {"MDT", -360, "UTC"}, {"AKST", -540, "UTC"}, {"AKDT", -480, "UTC"}, {"HST", -600, "UTC"},
    {"CDT", 60, "CST"},   {"PDT", 60, "PST"},
};

/* `zone` is a name, an offset such as +03 or -05:30, or empty. */
static SnapshotTime on_clock(Import *import, Micros local, const char *zone)
{
    g_autoptr(GTimeZone) numbered =
        zone[0] == '+' || zone[0] == '-' ? g_time_zone_new_identifier(zone) : NULL;
    if (numbered != NULL)
        return (SnapshotTime){local - g_time_zone_get_offset(numbered, 0) * SECOND, "UTC"};
    for (size_t i = 0; i < G_N_ELEMENTS(NAMED_ZONES); i++)
        if (strcmp(NAMED_ZONES[i].name, zone) == 0)
            return (SnapshotTime){local - NAMED_ZONES[i].minutes_ahead * MINUTE, NAMED_ZONES[i].clock};
    return (SnapshotTime){local, import_keep(import, zone)};
}

/* The zone follows the time of day, and only the year may follow it. The rest is read as if it were UTC. */
bool snapshot_time_read(Import *import, const char *line, SnapshotTime *time)
{
    const size_t length = strnlen(line, LONGEST_DATE + 1);
    const char *colon = length >= SHORTEST_DATE && length <= LONGEST_DATE ? strchr(line, ':') : NULL;
    if (colon == NULL)
        return false;
    const char *end = colon + strspn(colon, G_CSET_DIGITS ":.,");
    end += g_str_has_prefix(end, " AM") || g_str_has_prefix(end, " PM") ? strlen(" AM") : 0;
    const char *start = end + strspn(end, " ");
    const size_t zone_length = *start == '+' || *start == '-' ? 1 + strspn(start + 1, G_CSET_DIGITS ":")
                                                              : strspn(start, G_CSET_A_2_Z);
    g_autofree char *zone = g_strndup(start, zone_length);
    g_autofree char *rest =
        g_strdup_printf("%.*s%s", (int)(end - line), line, zone_length > 0 ? start + zone_length : end);
    Micros local = 0;
    if (!date_parse_time(rest, DATE_ISO_8601 | DATE_UNIX_COMMAND | DATE_YEAR_FIRST | DATE_MONTH_NAME_SECOND,
                         &local))
        return false;
    *time = on_clock(import, local, zone);
    return true;
}

Micros snapshot_time_between(const SnapshotTime *a, const SnapshotTime *b)
{
    return a->clock != NULL && g_strcmp0(a->clock, b->clock) == 0 ? llabs(a->time - b->time) : 0;
}
