#include "kafka/release.h"

#include "engine/failure.h"

/* The last release of each line, in rising order. Before 1.0 a line has three numbers. */
static const Release LINES[] = {
    RELEASE4(0, 10, 0, 1), RELEASE4(0, 10, 1, 1), RELEASE4(0, 10, 2, 2), RELEASE4(0, 11, 0, 3),
    RELEASE(1, 0, 2),      RELEASE(1, 1, 1),      RELEASE(2, 0, 1),      RELEASE(2, 1, 1),
    RELEASE(2, 2, 2),      RELEASE(2, 3, 1),      RELEASE(2, 4, 1),      RELEASE(2, 5, 1),
    RELEASE(2, 6, 3),      RELEASE(2, 7, 2),      RELEASE(2, 8, 2),      RELEASE(3, 0, 2),
    RELEASE(3, 1, 2),      RELEASE(3, 2, 3),      RELEASE(3, 3, 2),      RELEASE(3, 4, 1),
    RELEASE(3, 5, 2),      RELEASE(3, 6, 2),      RELEASE(3, 7, 2),      RELEASE(3, 8, 1),
    RELEASE(3, 9, 2),      RELEASE(4, 0, 2),      RELEASE(4, 1, 2),      RELEASE(4, 2, 2),
    RELEASE(4, 3, 2),
};

#define FORMAT_1_NEWEST RELEASE(4, 3, 2)
#define LAST_TO_SERVE_OLD_CLIENTS RELEASE(3, 9, 2)
#define FIRST_WITHOUT_OLD_PROTOCOLS RELEASE(4, 0, 0) /* KIP-896 */
#define OLDEST_PEER_OF_4 RELEASE(2, 1, 0)
#define FIRST_TO_SPEAK_TO_OLDER_BROKERS RELEASE(0, 10, 2) /* KIP-97 */
#define FIRST_WITH_OPEN_PATCH_LEVEL RELEASE(3, 9, 0)      /* lines that may still get fixes */

static Release leading_numbers(Release release, int count)
{
    return count >= 4 ? release : release >> (32 - 8 * count) << (32 - 8 * count);
}

static Release line_of(Release release)
{
    return leading_numbers(release, release >> 24 == 0 ? 3 : 2);
}

/* Returns how many numbers were written, or 0. */
static int read_numbers(const char *text, Release *release)
{
    g_auto(GStrv) parts = g_strsplit(text, ".", 5);
    int count = (int)g_strv_length(parts);
    *release = 0;
    for (int i = 0; i < count; i++) {
        guint64 number = 0;
        if (i == 4 || !g_ascii_string_to_unsigned(parts[i], 10, 0, 99, &number, NULL))
            return 0;
        *release |= (Release)number << (24 - 8 * i);
    }
    return count;
}

static bool is_in_line(Release release, Release last)
{
    bool has_too_many_numbers = release >> 24 != 0 && (release & 0xff) != 0;
    return line_of(release) == line_of(last) && !has_too_many_numbers &&
           (release <= last || release >= FIRST_WITH_OPEN_PATCH_LEVEL);
}

bool release_parse(const char *text, Release *release, GError **error)
{
    Release written = 0;
    int count = read_numbers(text, &written);
    if (count < 2)
        return refuse(error, "\"%.40s\" is not a Kafka release; write one such as \"2.2.2\" or \"3.9\"",
                      text);
    Release nearest = LINES[0];
    for (int i = (int)G_N_ELEMENTS(LINES) - 1; i >= 0; i--) {
        bool names_line = count < (written >> 24 == 0 ? 4 : 3) && leading_numbers(LINES[i], count) == written;
        if (names_line || is_in_line(written, LINES[i])) {
            *release = names_line ? LINES[i] : written;
            return true;
        }
        if (LINES[i] <= written)
            nearest = MAX(nearest, LINES[i]);
    }
    *release = written;
    if (release_is_past_known(written) && written >> 24 == release_newest_known() >> 24)
        return true;
    return refuse(error, "Kafka %.40s is not a modelled release; the nearest is \"%s\"", text,
                  release_name(nearest).text);
}

Text release_name(Release release)
{
    Text name;
    g_snprintf(name.text, sizeof name.text, "%u.%u.%u", release >> 24, release >> 16 & 0xff,
               release >> 8 & 0xff);
    if (release >> 24 == 0)
        g_snprintf(name.text, sizeof name.text, "0.%u.%u.%u", release >> 16 & 0xff, release >> 8 & 0xff,
                   release & 0xff);
    return name;
}

Release release_default_client(void)
{
    return FORMAT_1_NEWEST;
}

Release release_default_broker(Release oldest_client)
{
    return oldest_client < OLDEST_PEER_OF_4 ? LAST_TO_SERVE_OLD_CLIENTS : FORMAT_1_NEWEST;
}

bool release_check_pair(Release client, Release broker, GError **error)
{
    if (broker >= FIRST_WITHOUT_OLD_PROTOCOLS && client < OLDEST_PEER_OF_4)
        return refuse(error,
                      "broker %s serves clients from 2.1.0 on, not %s; the last broker that serves it is 3.9",
                      release_name(broker).text, release_name(client).text);
    if (client >= FIRST_WITHOUT_OLD_PROTOCOLS && broker < OLDEST_PEER_OF_4)
        return refuse(error, "client %s needs a broker from 2.1.0 on, not %s", release_name(client).text,
                      release_name(broker).text);
    if (client < FIRST_TO_SPEAK_TO_OLDER_BROKERS && line_of(broker) < line_of(client))
        return refuse(error, "client %s cannot speak to the older broker %s", release_name(client).text,
                      release_name(broker).text);
    return true;
}

Release release_newest_known(void)
{
    return LINES[G_N_ELEMENTS(LINES) - 1];
}

bool release_is_past_known(Release release)
{
    return line_of(release) > release_newest_known();
}
