#include "kafka/release.h"

#include "engine/failure.h"
#include "kafka/family.h"

#include <string.h>

static const Version KAFKA_LINES[] = {
    VERSION4(0, 10, 0, 1),
    VERSION4(0, 10, 1, 1),
    VERSION4(0, 10, 2, 2),
    VERSION4(0, 11, 0, 3),
    VERSION(1, 0, 2),
    VERSION(1, 1, 1),
    VERSION(2, 0, 1),
    VERSION(2, 1, 1),
    VERSION(2, 2, 2),
    VERSION(2, 3, 1),
    VERSION(2, 4, 1),
    VERSION(2, 5, 1),
    VERSION(2, 6, 3),
    VERSION(2, 7, 2),
    VERSION(2, 8, 2),
    VERSION(3, 0, 2),
    VERSION(3, 1, 2),
    VERSION(3, 2, 3),
    VERSION(3, 3, 2),
    VERSION(3, 4, 1),
    VERSION(3, 5, 2),
    VERSION(3, 6, 2),
    VERSION(3, 7, 2),
    VERSION(3, 8, 1),
    VERSION(3, 9, 2),
    VERSION(4, 0, 2),
    VERSION(4, 1, 2),
    VERSION(4, 2, 2),
    VERSION(4, 3, 2),
    VERSION(4, 4, 0),
    0,
};

const VersionHistory KAFKA_VERSIONS = {KAFKA_LINES, .standard = VERSION(4, 3, 2)};

#define LAST_TO_SERVE_OLD_CLIENTS VERSION(3, 9, 2)
#define FIRST_WITHOUT_OLD_PROTOCOLS VERSION(4, 0, 0) /* KIP-896 */
#define FIRST_WITH_OPEN_PATCH_LEVEL VERSION(3, 9, 0) /* these lines may still get fixes */

static Release brokers_at(Version version)
{
    return (Release){.version = version};
}

static const VersionHistory *history_of(Release release)
{
    return release.family != NULL ? release.family->versions : &KAFKA_VERSIONS;
}

static Version newest_in(const VersionHistory *history)
{
    const Version *last = history->lines;
    while (last[1] != 0)
        last++;
    return *last;
}

static unsigned major_of(Version version)
{
    return version >> 24;
}

static Version leading_numbers(Version version, int count)
{
    return count >= 4 ? version : version >> (32 - 8 * count) << (32 - 8 * count);
}

/* How many numbers a version has in full. */
static int numbers_in(const VersionHistory *history, Version version)
{
    return history == &KAFKA_VERSIONS && major_of(version) == 0 ? 4 : 3;
}

static Version line_of(const VersionHistory *history, Version version)
{
    return leading_numbers(version, numbers_in(history, version) - 1);
}

int version_read_numbers(const char *text, Version *version)
{
    g_auto(GStrv) parts = g_strsplit(text, ".", 5);
    const int count = (int)g_strv_length(parts);
    *version = 0;
    for (int i = 0; i < count; i++) {
        guint64 number = 0;
        if (i == 4 || !g_ascii_string_to_unsigned(parts[i], 10, 0, 99, &number, NULL))
            return 0;
        *version |= (Version)number << (24 - 8 * i);
    }
    return count;
}

static Text write_numbers(Version version, int count)
{
    Text text = {""};
    for (int i = 0, length = 0; i < count; i++)
        length += g_snprintf(text.text + length, sizeof text.text - (size_t)length, i > 0 ? ".%u" : "%u",
                             version >> (24 - 8 * i) & 0xff);
    return text;
}

/* `numbers` is what follows the name. A binding has patch releases that its library has not. */
static bool parse_named(const ClientFamily *family, int binding, const char *numbers, Release *release,
                        GError **error)
{
    const VersionHistory *history = family->versions;
    const char *name = family->spellings[binding];
    Version written = 0;
    const int count = numbers[0] == '-' ? version_read_numbers(numbers + 1, &written) : 0;
    *release = (Release){family, history->standard, binding};
    if (numbers[0] == '\0')
        return true;
    if (count != 2 && count != 3)
        return refuse(error, "\"%s%.40s\" is not a release; write one such as \"%s-%s\"", name, numbers, name,
                      family->example_version);
    Version nearest = history->lines[0];
    for (const Version *last = history->lines; *last != 0; last++)
        if (line_of(history, *last) <= written)
            nearest = *last;
    const Version line = line_of(history, written);
    const bool in_line = line_of(history, nearest) == line;
    const bool is_later = nearest == newest_in(history) && major_of(written) == major_of(nearest);
    const bool exists = binding == 0 ? in_line && written <= nearest
                                     : in_line || (line != 0 && line == family->line_of_bindings_alone);
    *release = release_at(*release, in_line && count == 2 ? nearest : written);
    return exists || is_later ||
           refuse(error, "%s%.40s is not a modelled release; the nearest is \"%s\"", name, numbers,
                  release_name(release_at(*release, nearest)).text);
}

static bool is_in_kafka_line(Version version, Version last)
{
    return line_of(&KAFKA_VERSIONS, version) == line_of(&KAFKA_VERSIONS, last) &&
           leading_numbers(version, numbers_in(&KAFKA_VERSIONS, version)) == version &&
           (version <= last || version >= FIRST_WITH_OPEN_PATCH_LEVEL);
}

static bool parse_kafka_version(const char *text, Version *version, GError **error)
{
    Version written = 0;
    const int count = version_read_numbers(text, &written);
    if (count < 2)
        return refuse(error, "\"%.40s\" is not a Kafka release; write one such as \"2.2.2\" or \"3.9\"",
                      text);
    /* "0.10" names three lines, and stands for the last of them. */
    Version nearest = KAFKA_LINES[0];
    *version = 0;
    for (const Version *last = KAFKA_LINES; *last != 0; last++) {
        if (count < numbers_in(&KAFKA_VERSIONS, written) && leading_numbers(*last, count) == written)
            *version = *last;
        else if (is_in_kafka_line(written, *last))
            *version = written;
        if (*last <= written)
            nearest = *last;
    }
    if (*version != 0)
        return true;
    *version = written;
    if (release_is_past_known(brokers_at(written)) &&
        major_of(written) == major_of(newest_in(&KAFKA_VERSIONS)))
        return true;
    return refuse(error, "Kafka %.40s is not a modelled release; the nearest is \"%s\"", text,
                  release_name(brokers_at(nearest)).text);
}

bool release_parse(const char *text, Release *release, GError **error)
{
    for (const ClientFamily *const *family = CLIENT_FAMILIES; *family != NULL; family++) {
        const char *const *spellings = (*family)->spellings;
        for (int binding = 0; spellings != NULL && spellings[binding] != NULL; binding++)
            if (g_str_has_prefix(text, spellings[binding]))
                return parse_named(*family, binding, text + strlen(spellings[binding]), release, error);
    }
    Version version = 0;
    if (!parse_kafka_version(text, &version, error))
        return false;
    *release = release_at(release_default_client(), version);
    return true;
}

Release release_of_brokers(Release client)
{
    return history_of(client) == &KAFKA_VERSIONS ? brokers_at(client.version) : client;
}

Text release_name(Release release)
{
    const ClientFamily *family = release.family;
    const Version version = release.version;
    const Text numbers = write_numbers(version, numbers_in(history_of(release), version));
    if (family == NULL || family->spellings == NULL)
        return numbers;
    Text name;
    g_snprintf(name.text, sizeof name.text, "%s-%s", family->spellings[release.binding], numbers.text);
    return name;
}

Text release_line_name(Release release)
{
    const Version version = release.version;
    return write_numbers(version, numbers_in(history_of(release), version) - 1);
}

Release release_default_of(const ClientFamily *family)
{
    return (Release){family, family->versions->standard, 0};
}

Release release_default_client(void)
{
    return release_default_of(family_default());
}

Release release_default_broker(Release client)
{
    const bool is_old = client.version < client.family->brokers.oldest_served_by_4;
    return brokers_at(is_old ? LAST_TO_SERVE_OLD_CLIENTS : KAFKA_VERSIONS.standard);
}

Release release_served_by_all(Release release)
{
    const ClientFamily *family = release.family;
    if (family == NULL)
        return brokers_at(LAST_TO_SERVE_OLD_CLIENTS);
    Version newest = 0;
    for (const Version *last = family->versions->lines; *last != 0; last++)
        if (family->brokers.drops_old_since == 0 || *last < family->brokers.drops_old_since)
            newest = *last;
    return release_at(release, newest);
}

bool release_check_pair(Release client, Release broker, GError **error)
{
    const BrokerSupport *support = &client.family->brokers;
    const Version ours = client.version;
    const Version theirs = broker.version;
    if (history_of(broker) != &KAFKA_VERSIONS)
        return refuse(error, "the cluster's version must be a release of Kafka; %s is a client",
                      release_name(broker).text);
    if (theirs >= FIRST_WITHOUT_OLD_PROTOCOLS && ours < support->oldest_served_by_4)
        return refuse(
            error, "broker %s serves clients from %s on, not %s; the last broker that serves it is 3.9",
            release_name(broker).text, release_name(release_at(client, support->oldest_served_by_4)).text,
            release_name(client).text);
    if (support->drops_old_since != 0 && ours >= support->drops_old_since && theirs < support->oldest_kept)
        return refuse(error, "client %s needs a broker from %s on, not %s", release_name(client).text,
                      release_name(brokers_at(support->oldest_kept)).text, release_name(broker).text);
    if (ours < support->speaks_to_older_since &&
        line_of(&KAFKA_VERSIONS, theirs) < line_of(&KAFKA_VERSIONS, ours))
        return refuse(error, "client %s cannot speak to the older broker %s", release_name(client).text,
                      release_name(broker).text);
    return true;
}

Release release_newest_known(void)
{
    return brokers_at(newest_in(&KAFKA_VERSIONS));
}

Release release_newest_like(Release release)
{
    return release_at(release, newest_in(history_of(release)));
}

bool release_is_past_known(Release release)
{
    const VersionHistory *history = history_of(release);
    return line_of(history, release.version) > newest_in(history);
}

Release release_next_line(Release release)
{
    const VersionHistory *history = history_of(release);
    for (const Version *last = history->lines; *last != 0; last++)
        if (line_of(history, *last) > line_of(history, release.version))
            return release_at(release, *last);
    return (Release){0};
}
