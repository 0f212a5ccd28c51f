/* A release is a version of one client family, or of the brokers. Only this folder and the families' tables
 * compare versions; everything else asks for a named behaviour (behaviour.h). */
#pragma once

#include "engine/units.h"

#include <glib.h>
#include <stdint.h>

typedef struct ClientFamily ClientFamily;

/* A byte for each number, so that versions compare as integers. Only Kafka before 1.0 has a fourth. */
typedef uint32_t Version;

#define VERSION4(major, minor, patch, build)                                                                 \
    ((Version)((major) << 24 | (minor) << 16 | (patch) << 8 | (build)))
#define VERSION(major, minor, patch) VERSION4(major, minor, patch, 0)
#define VERSION_UNENDING UINT32_MAX

/* The versions of a piece of software. A line is the versions that differ only in their last number. */
typedef struct VersionHistory {
    const Version *lines; /* the last version of each line, in rising order, and then 0 */
    Version standard;     /* what a scenario of format 1 gets if it names none; it never changes */
} VersionHistory;

/* The versions of Apache Kafka, by which the brokers go, and the client that comes with them. */
extern const VersionHistory KAFKA_VERSIONS;

/* TRANSITION: this becomes struct {family, version, binding}. Treat it as opaque: initialise it with {0}, and
 * use release_equal, release_exists and release_family. */
typedef uint64_t Release;
Release release_make(const ClientFamily *family, Version version, int binding);
const ClientFamily *release_family(Release release); /* NULL for the brokers' */
static inline Version release_version(Release release)
{
    return (Version)release;
}
static inline int release_binding(Release release)
{
    return (int)(release >> 32 & 0xff);
}
bool release_is_rdkafka(Release release);
Release release_default_rdkafka(void);

/* False for the zeroed Release, which stands for none. */
static inline bool release_exists(Release release)
{
    return release_version(release) != 0;
}

static inline bool release_equal(Release a, Release b)
{
    return release_family(a) == release_family(b) && release_version(a) == release_version(b) &&
           release_binding(a) == release_binding(b);
}

/* Another version of the same family and binding. */
static inline Release release_at(Release release, Version version)
{
    return release_make(release_family(release), version, release_binding(release));
}

/* The older of two releases of one family, or of the brokers. */
static inline Release release_older(Release a, Release b)
{
    return release_version(a) <= release_version(b) ? a : b;
}

/* Reads a client's release: "NAME-2.6.1" by any spelling of a family, or bare numbers for the default family.
 * The numbers of a line stand for its last version, and a name alone for the family's standard version. */
bool release_parse(const char *text, Release *release, GError **error);

/* The brokers that came with a client that goes by Kafka's versions. Any other release is returned as it is,
 * for release_check_pair to refuse. */
Release release_of_brokers(Release client);

/* As release_parse reads it. */
Text release_name(Release release);

/* The numbers of its line alone, such as "2.15". */
Text release_line_name(Release release);

/* What a scenario gets that names only this family, and one that names no client at all. */
Release release_default_of(const ClientFamily *family);
Release release_default_client(void);

/* The newest brokers of format 1 that serve `client`. */
Release release_default_broker(Release client);

/* The newest release of the same family and binding that speaks to every modelled broker. For a release of
 * the brokers, it is the newest that serves every client. */
Release release_served_by_all(Release release);

/* Refuses a client and brokers that cannot speak to each other. */
bool release_check_pair(Release client, Release broker, GError **error);

/* Whether it came after the newest line of its family that the model follows. */
bool release_is_past_known(Release release);

/* The newest modelled release of the brokers. */
Release release_newest_known(void);

/* The newest modelled release of the same family and binding. */
Release release_newest_like(Release release);

/* The last release of the next line, of the same family and binding. It is none after the newest line. */
Release release_next_line(Release release);
