#include "scenario/rates/start_time.h"

static WallClock read_wall_clock(const Node *node)
{
    const char *text = node_text(node, NULL);
    WallClock clock = {0};
    if (text != NULL && !wall_clock_parse(text, &clock))
        node_refuse(node, "\"%.40s\" is not a time such as \"2026-03-01 14:00\" or \"14:00\"", text);
    return clock;
}

static WallClock clock_of_curve(const Node *rate)
{
    WallClock clock =
        cJSON_IsObject(rate->json) ? read_wall_clock(MEMBER(rate, "start_time")) : (WallClock){0};
    if (!clock.known)
        return clock;
    const Micros start = clock.start + node_duration_or(MEMBER(rate, "from"), 0);
    return (WallClock){true, wall_clock_has_date(clock) ? start : start % DAY};
}

void read_start_time(const Node *root)
{
    const Node topics = node_member(root, "topics");
    WallClock shared = {0};
    bool do_agree = true;
    for (Node topic = {0}; cJSON_IsObject(topics.json) && node_next(&topics, &topic);) {
        const WallClock clock = clock_of_curve(MEMBER(&topic, "rate"));
        do_agree &= !clock.known || !shared.known || clock.start == shared.start;
        shared = clock.known ? clock : shared;
    }
    const WallClock stated = read_wall_clock(MEMBER(root, "start_time"));
    root->reader->scenario->clock = stated.known || !do_agree ? stated : shared;
}
