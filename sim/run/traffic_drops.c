#include "run/traffic_drops.h"

enum { MOST_LOOKUPS = 1000000, MOST_DROPS = 2000 };

typedef struct Drop {
    Micros at;
    double depth; /* records a second */
} Drop;

static void note_drops(const RateCurve *curve, Micros spacing, Drop *deepest)
{
    for (const CurvePiece *piece = curve->pieces + 1; piece < curve->pieces + curve->count - 1; piece++) {
        const double depth =
            curve_piece_rate(piece - 1, piece->from) - curve_piece_rate(piece, piece[1].from);
        Drop *drop = &deepest[piece->from / spacing];
        if (depth > drop->depth)
            *drop = (Drop){piece->from, depth};
    }
}

GArray *traffic_drops(const Scenario *scenario)
{
    const int parts = CLAMP(MOST_LOOKUPS / scenario->group_partition_count, 1, MOST_DROPS);
    g_autofree Drop *deepest = g_new0(Drop, (size_t)parts);
    for (int i = 0; i < scenario->topic_count; i++)
        if (traffic_varies(&scenario->topics[i].traffic))
            note_drops(&scenario->topics[i].traffic.curve, scenario->duration / parts + 1, deepest);
    GArray *times = g_array_new(FALSE, FALSE, sizeof(Micros));
    for (int part = 0; part < parts; part++)
        if (deepest[part].depth > 0)
            g_array_append_val(times, deepest[part].at);
    return times;
}
