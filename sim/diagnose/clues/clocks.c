#include "diagnose/clues/clocks.h"

#define FURTHEST_ZONE (26 * HOUR)

/* A member logs its generation within this of the coordinator, unless something holds it up. */
#define ANCHOR_SLACK (300 * MILLISECOND)

enum { MOST_COMPARED = 200 };

/* The clues of one stream. */
typedef struct ClockTrack {
    LogStream *stream;
    Clue *clues;
    guint count;
    guint known; /* how many are of lines about a group */
    bool is_placed;
} ClockTrack;

typedef struct Aligning {
    LogEvidence *evidence;
    ClockTrack *tracks;
    GHashTable *anchors; /* from a name to the Clue that has it */
    GHashTable *seconds; /* in which a placed stream has a clue */
    Micros first;        /* of those clues; NEVER while there is none */
    Micros last;
} Aligning;

static bool is_about_group(const Clue *clue)
{
    return clue->kind >= CLUE_STARTED && clue->kind != CLUE_GC_PAUSE;
}

/* A static member that comes back is given a generation that may be hours old, so its joins are no anchors.
 */
static char *anchor_name(const Clue *clue, bool by_id)
{
    const bool is_join = clue->kind == CLUE_JOINED;
    if (!by_id)
        return clue->group != NULL && clue->generation > 0 &&
                       ((is_join && clue->instance == NULL) || clue->kind == CLUE_STABILIZED ||
                        clue->kind == CLUE_EPOCH_BUMPED)
                   ? g_strdup_printf("%d %s", clue->generation, clue->group)
                   : NULL;
    if (clue->member_id == NULL)
        return NULL;
    if (clue->kind == CLUE_LEAVING || clue->kind == CLUE_MEMBER_LEFT)
        return g_strconcat("left ", clue->member_id, NULL);
    if (clue->kind == CLUE_FENCED || clue->kind == CLUE_MEMBER_FENCED)
        return g_strconcat("fenced ", clue->member_id, NULL);
    return is_join || clue->kind == CLUE_NAMED || clue->kind == CLUE_MEMBER_NEW
               ? g_strconcat("new ", clue->member_id, NULL)
               : NULL;
}

static void place_track(Aligning *aligning, ClockTrack *track, Micros shift)
{
    track->is_placed = true;
    track->stream->shift = shift;
    for (Clue *clue = track->clues; clue < track->clues + track->count; clue++) {
        clue->at += shift;
        if (!is_about_group(clue))
            continue;
        aligning->last = aligning->first != NEVER ? MAX(aligning->last, clue->at) : clue->at;
        aligning->first = MIN(aligning->first, clue->at);
        g_hash_table_add(aligning->seconds, GSIZE_TO_POINTER(clue->at / SECOND));
        for (int by_id = 0; by_id < 2; by_id++) {
            g_autofree char *name = anchor_name(clue, by_id);
            const Clue *had = name != NULL ? g_hash_table_lookup(aligning->anchors, name) : NULL;
            if (name != NULL &&
                (had == NULL || (clue_is_coordinators(clue->kind) && !clue_is_coordinators(had->kind))))
                g_hash_table_insert(aligning->anchors, g_steal_pointer(&name), clue);
        }
    }
}

/* By how much each of the track's anchors is behind its first mention in a placed stream. `has_id` becomes
 * true if one is a member id on a line of its own. */
static GArray *anchor_gaps(const Aligning *aligning, const ClockTrack *track, bool *has_id)
{
    GArray *gaps = g_array_new(FALSE, FALSE, sizeof(Micros));
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    for (const Clue *clue = track->clues; clue < track->clues + track->count && gaps->len < MOST_COMPARED;
         clue++) {
        for (int by_id = 0; by_id < 2; by_id++) {
            g_autofree char *name = anchor_name(clue, by_id);
            const Clue *other = name != NULL ? g_hash_table_lookup(aligning->anchors, name) : NULL;
            const Micros gap = other != NULL ? other->at - clue->at : 0;
            if (other != NULL && g_hash_table_add(used, (void *)other) &&
                (ABS(gap) < FURTHEST_ZONE || track->stream->clock == CLOCK_OF_DAY)) {
                g_array_append_val(gaps, gap);
                *has_id |= by_id && clue->kind != CLUE_JOINED && other->kind != CLUE_JOINED;
            }
        }
    }
    return gaps;
}

/* Clocks differ by whole zones, and by a little more where one is wrong. That little is believed only if most
 * anchors agree on it, and at least three. A process that lived for one generation has only two, its id and
 * its join, which no one delay holds up alike. Returns NEVER if the anchors settle nothing. */
static Micros shift_by_anchors(const Aligning *aligning, const ClockTrack *track)
{
    bool has_id = false;
    g_autoptr(GArray) gaps = anchor_gaps(aligning, track, &has_id);
    Micros best = NEVER;
    guint most = 0;
    for (guint i = 0; i < gaps->len; i++) {
        const Micros gap = g_array_index(gaps, Micros, i);
        guint agreeing = 0;
        for (guint j = 0; j < gaps->len; j++)
            agreeing += ABS(g_array_index(gaps, Micros, j) - gap) <= ANCHOR_SLACK;
        if (agreeing > most || (agreeing == most && ABS(gap - micros_nearest(gap, ZONE_STEP)) <
                                                        ABS(best - micros_nearest(best, ZONE_STEP)))) {
            best = gap;
            most = agreeing;
        }
    }
    const Micros zones = micros_nearest(best, ZONE_STEP);
    if (most == 0)
        return NEVER;
    if (most >= (has_id && gaps->len == 2 ? 2 : 3) && 2 * most > gaps->len &&
        ABS(best - zones) > 2 * ANCHOR_SLACK)
        return best;
    const bool both_are_zoned = track->stream->clock == CLOCK_ZONED;
    return ABS(best - zones) < (both_are_zoned ? SECOND : MINUTE) ? zones : NEVER;
}

static int coincidences(const Aligning *aligning, const ClockTrack *track, Micros shift)
{
    int count = 0;
    for (guint i = 0; i < track->count; i += 1 + track->count / (10 * MOST_COMPARED)) {
        const Micros at = track->clues[i].at + shift;
        count += is_about_group(&track->clues[i]) &&
                 (g_hash_table_contains(aligning->seconds, GSIZE_TO_POINTER((at - SECOND / 2) / SECOND)) ||
                  g_hash_table_contains(aligning->seconds, GSIZE_TO_POINTER((at + SECOND / 2) / SECOND)));
    }
    return count;
}

/* The shift of a placed stream that most likely has the same clock, or NEVER. */
static Micros shift_of_sibling(const Aligning *aligning, const LogStream *stream)
{
    Micros shift = NEVER;
    for (guint i = 0; i < aligning->evidence->streams->len; i++) {
        const LogStream *other = aligning->tracks[i].stream;
        if (aligning->tracks[i].is_placed && aligning->tracks[i].known > 0 && other->clock == stream->clock &&
            other->is_brokers == stream->is_brokers &&
            (shift == NEVER || g_str_equal(other->file->writer, stream->file->writer)))
            shift = other->shift;
    }
    return shift;
}

static Micros guess_shift(const Aligning *aligning, ClockTrack *track)
{
    if (track->stream->clock == CLOCK_ZONED || aligning->first == NEVER)
        return 0;
    const Micros sibling = shift_of_sibling(aligning, track->stream);
    const Micros middle =
        (aligning->first + aligning->last - track->clues[0].at - track->clues[track->count - 1].at) / 2;
    const Micros days = track->stream->clock == CLOCK_OF_DAY ? micros_nearest(middle, DAY) : 0;
    Micros best = sibling != NEVER ? sibling : days;
    int most = coincidences(aligning, track, best) + (sibling != NEVER);
    for (Micros shift = days - 14 * HOUR; shift <= days + 14 * HOUR && track->known > 0; shift += ZONE_STEP) {
        const int count = coincidences(aligning, track, shift);
        if (count > most) {
            best = shift;
            most = count;
            track->stream->is_aligned = true;
        }
    }
    /* Logs that were saved together are of the same time, if whole zones can make them so. */
    const bool overlaps = track->clues[0].at + best <= aligning->last + ZONE_STEP / 2 &&
                          track->clues[track->count - 1].at + best >= aligning->first - ZONE_STEP / 2;
    return most == 0 && !overlaps && ABS(middle - days) <= 14 * HOUR ? micros_nearest(middle, ZONE_STEP)
                                                                     : best;
}

/* What follows a join stays with it, and any other line goes just before the next anchor. Where no log has a
 * time, the generations are set a minute apart. */
static void place_untimed(Aligning *aligning, ClockTrack *track)
{
    const Micros start = aligning->first != NEVER ? aligning->first : 0;
    Micros now = start;
    guint loose = 0;
    for (guint i = 0; i < track->count; i++) {
        Clue *clue = &track->clues[i];
        g_autofree char *name = anchor_name(clue, false);
        const Clue *other = name != NULL ? g_hash_table_lookup(aligning->anchors, name) : NULL;
        const bool is_anchor = other != NULL || (name != NULL && aligning->evidence->clock == CLOCK_NONE);
        if (is_anchor)
            now = MAX(now, other != NULL ? other->at : clue->generation * MINUTE);
        clue->at = now += MILLISECOND;
        for (guint j = loose; is_anchor && j < i; j++)
            track->clues[j].at = MAX(track->clues[j].at, now - 10 * MILLISECOND * (i - j + 1));
        if (is_anchor || (loose == i && clue->kind >= CLUE_PLAN && clue->kind <= CLUE_HOLDS))
            loose = i + 1;
    }
}

/* Returns the best track that still has no place, or NULL. */
static ClockTrack *place_by_anchors(Aligning *aligning)
{
    ClockTrack *best = NULL;
    for (bool goes_on = true; goes_on;) {
        goes_on = false;
        best = NULL;
        for (guint i = 0; i < aligning->evidence->streams->len; i++) {
            ClockTrack *track = &aligning->tracks[i];
            if (track->is_placed || track->known == 0 || track->stream->clock == CLOCK_NONE)
                continue;
            const Micros shift = shift_by_anchors(aligning, track);
            if (shift != NEVER) {
                place_track(aligning, track, shift);
                track->stream->is_aligned = goes_on = true;
            } else if (best == NULL || track->stream->clock > best->stream->clock ||
                       (track->stream->clock == best->stream->clock && track->known > best->known)) {
                best = track;
            }
        }
    }
    return best;
}

void clocks_align(LogEvidence *evidence)
{
    g_autofree ClockTrack *tracks = g_new0(ClockTrack, evidence->streams->len);
    g_autoptr(GHashTable) anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) seconds = g_hash_table_new(NULL, NULL);
    Aligning aligning = {evidence, tracks, anchors, seconds, .first = NEVER};
    for (guint i = 0; i < evidence->streams->len; i++)
        tracks[i].stream = evidence_stream(evidence, (int)i);
    for (guint i = 0; i < evidence->clues->len; i++) {
        Clue *clue = evidence_clue(evidence, i);
        ClockTrack *track = &tracks[clue->stream];
        track->clues = track->count++ == 0 ? clue : track->clues;
        track->known += is_about_group(clue);
        if (is_about_group(clue))
            evidence->clock = MAX(evidence->clock, track->stream->clock);
    }
    for (ClockTrack *track = place_by_anchors(&aligning); track != NULL; track = place_by_anchors(&aligning))
        place_track(&aligning, track, guess_shift(&aligning, track));
    for (guint i = 0; i < evidence->streams->len; i++) {
        ClockTrack *track = &tracks[i];
        if (track->known > 0 && track->stream->clock == CLOCK_NONE)
            place_untimed(&aligning, track);
        else if (track->count > 0 && !track->is_placed && track->stream->clock != CLOCK_NONE)
            place_track(&aligning, track, guess_shift(&aligning, track));
    }
}
