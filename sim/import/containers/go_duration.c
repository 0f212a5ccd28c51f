#include "import/containers/go_duration.h"

#include "engine/units.h"

#include <glib.h>
#include <string.h>

bool go_duration_parse(const char *text, Micros *length)
{
    double total_us = 0;
    for (const char *rest = text; strcmp(text, "0") != 0 && (rest == text || *rest != '\0');) {
        const size_t digits = strspn(rest, G_CSET_DIGITS ".");
        const size_t letters = strspn(rest + digits, "umsh");
        g_autofree char *part = g_strndup(rest, digits + letters);
        double part_us = 0;
        if (digits == 0 || letters == 0 || !units_parse_duration(part, &part_us))
            return false;
        total_us += part_us;
        rest += digits + letters;
    }
    *length = (Micros)MIN(total_us, (double)DAY);
    return true;
}
