/* A release is a version of one client family, or of the brokers. Only this folder and the families' tables
 * read version numbers; other code uses these functions, or asks for a named behaviour (behaviour.h). */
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

/* Reads numbers with dots between them. Returns how many were written, or 0 if the text is not a version. */
int version_read_numbers(const char *text, Version *version);

/* The versions of a piece of software. A line is the versions that differ only in their last number. */
typedef struct VersionHistory {
    const Version *lines; /* the last version of each line, in rising order, and then 0 */
    Version standard;     /* what a scenario of format 1 gets if it names none; it never changes */
} VersionHistory;

/* The versions of Apache Kafka, by which the brokers go, and the client that comes with them. */
extern const VersionHistory KAFKA_VERSIONS;

typedef struct Release {
    const ClientFamily *family; /* NULL in a release of the brokers */
    Version version;
    int binding; /* its place among the family's spellings; 0 is the library itself */
} Release;

/* False for the zeroed Release, which stands for none. */
static inline bool release_exists(Release release)
{
    return release.version != 0;
}

static inline bool release_equal(Release a, Release b)
{
    return a.family == b.family && a.version == b.version && a.binding == b.binding;
}

/* Another version of the same family and binding. */
static inline Release release_at(Release release, Version version)
{
    return (Release){release.family, version, release.binding};
}

/* The older of two releases of one family, or of the brokers. */
static inline Release release_older(Release a, Release b)
{
    return a.version <= b.version ? a : b;
}

/* Reads a client's release: "NAME-2.6.1" by any spelling of a family, or bare numbers for the default family.
 * The numbers of a line stand for its last version, and a name alone for the family's standard version. */
bool release_parse(const char *text, Release *release, GError **error);

/* The brokers that came with a client that goes by Kafka's versions. Any other release is returned as it is,
 * for release_check_pair to refuse. */
Release release_of_brokers(Release client);

/* The release's name, in the form that release_parse reads. */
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
