#include "diagnose/faults/gc_pauses.h"

#include <string.h>

#define WAKES_WITHIN (2 * SECOND)

/* An application subscribes within this of its JVM's start. */
#define LONGEST_START (3 * MINUTE)

GPtrArray *gc_pauses_list(const LogEvidence *evidence)
{
    GPtrArray *pauses = g_ptr_array_new();
    for (guint i = 0; i < evidence->clues->len; i++)
        if (evidence_clue(evidence, i)->kind == CLUE_GC_PAUSE &&
            evidence_clue(evidence, i)->elapsed >= WAKES_WITHIN)
            g_ptr_array_add(pauses, evidence_clue(evidence, i));
    return pauses;
}

/* Whether the path has the name, and not as the start or the end of a longer one. */
static bool names_pod(const char *path, const char *name)
{
    for (const char *place = strstr(path, name); place != NULL && name[0] != '\0';
         place = strstr(place + 1, name))
        if ((place == path || !g_ascii_isalnum(place[-1])) && !g_ascii_isalnum(place[strlen(name)]))
            return true;
    return false;
}

/* The pod whose log it is in, is named for, or is alone with in its folder; or NOT_LOGGED. */
static int owner_of_pause(const LogEvidence *evidence, const Clue *pause)
{
    const LogStream *stream = evidence_stream(evidence, pause->stream);
    if (evidence_pod(evidence, stream->pod)->family != NULL || stream->is_pod)
        return stream->pod;
    g_autofree char *folder = g_path_get_dirname(stream->file->path);
    int neighbour = NOT_LOGGED;
    int neighbours = 0;
    for (int i = 0; i < (int)evidence->streams->len; i++) {
        const LogStream *other = evidence_stream(evidence, i);
        const LogPod *pod = evidence_pod(evidence, other->pod);
        if (pod->family == NULL && !pod->is_brokers)
            continue;
        if (names_pod(stream->file->name, pod->name))
            return other->pod;
        g_autofree char *others = g_path_get_dirname(other->file->path);
        if (strcmp(folder, others) == 0 && other->pod != neighbour) {
            neighbour = other->pod;
            neighbours++;
        }
    }
    return neighbours == 1 && strchr(evidence_pod(evidence, neighbour)->name, '/') != NULL ? neighbour
                                                                                           : NOT_LOGGED;
}

/* A JVM's dates have their zone, which the other logs may lack. Returns NEVER if the pause does not fit. */
static Micros end_by_date(const LogEvidence *evidence, const Clue *pause, PauseSought sought, bool is_own)
{
    const Micros near = sought.end != NEVER ? sought.end : sought.during;
    const Micros zones = evidence->clock != CLOCK_ZONED ? micros_nearest(near - pause->at, ZONE_STEP) : 0;
    const Micros end = pause->at + (ABS(zones) <= 14 * HOUR || evidence->clock == CLOCK_OF_DAY ? zones : 0);
    const bool covers = end - pause->elapsed <= sought.during && sought.during <= end;
    return ABS(end - sought.end) < WAKES_WITHIN || (covers && (is_own || sought.end == NEVER)) ? end : NEVER;
}

/* If the pause ended as the member woke, its uptime must put the JVM's start shortly before the consumer's.
 */
static Micros end_by_uptime(const MemberLife *life, const Clue *pause, PauseSought sought, bool is_own)
{
    if (sought.end == NEVER || pause->interval == NEVER || sought.end - pause->elapsed > sought.during)
        return NEVER;
    const Micros lead = life->from - (sought.end - pause->interval);
    return lead > -WAKES_WITHIN && (life->was_running ? is_own : lead < LONGEST_START) ? sought.end : NEVER;
}

const Clue *gc_pauses_find(const GroupIncident *incident, const GPtrArray *pauses, int life,
                           PauseSought sought, Micros *end)
{
    const LogEvidence *evidence = incident->evidence;
    const int pod = incident_member_of(incident, life)->pod;
    for (guint i = 0; i < pauses->len; i++) {
        const Clue *pause = pauses->pdata[i];
        /* Kafka's own scripts give a broker's GC log this name. */
        if (pause->elapsed < sought.least ||
            strstr(evidence_stream(evidence, pause->stream)->file->name, "kafkaServer") != NULL)
            continue;
        for (int is_own = 1; is_own >= 0; is_own--) {
            *end = pause->count > 0 ? end_by_date(evidence, pause, sought, is_own)
                                    : end_by_uptime(incident_life(incident, life), pause, sought, is_own);
            if (*end == NEVER)
                break;
            const int owner = owner_of_pause(evidence, pause);
            const bool is_nobodys =
                owner == NOT_LOGGED || (pod == NOT_LOGGED && evidence_pod(evidence, owner)->family == NULL &&
                                        !evidence_pod(evidence, owner)->is_brokers);
            if (is_own ? owner == pod && pod != NOT_LOGGED : is_nobodys)
                return pause;
        }
    }
    return NULL;
}
