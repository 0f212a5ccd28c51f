/* Tells the reader of a long run where to look, as the flags that narrow it to that time. */
#include "report/page/prose.h"
#include "report/story/passage.h"
#include "report/story/sections.h"

#define LONG_RUN (10 * MINUTE)
#define LEAST_MARGIN (10 * SECOND)

/* An episode, or a deploy or a scaling with all of its episodes. */
typedef struct WorstEpisode {
    int rank; /* 0 for none; the group's formation ranks below the rest, and a double assignment above */
    double idle_s;
    Micros began;
    Micros from;
    Micros until;
} WorstEpisode;

static void keep_worse(WorstEpisode *worst, WorstEpisode other)
{
    if (other.rank != worst->rank       ? other.rank > worst->rank
        : other.idle_s != worst->idle_s ? other.idle_s > worst->idle_s
                                        : other.until - other.from > worst->until - worst->from)
        *worst = other;
}

static Micros operation_caused_at(const Operation *operation)
{
    return MIN(operation->began,
               operation->longest.rebalancing > 0 ? episode_caused_at(&operation->longest) : NEVER);
}

static WorstEpisode find_worst_episode(const RunResult *result)
{
    WorstEpisode worst = {0};
    for (guint i = 0; i < result->episodes->len; i++) {
        const Episode *episode = &g_array_index(result->episodes, Episode, i);
        if (episode->operation == NO_OPERATION || episode->doubled > 0)
            keep_worse(&worst, (WorstEpisode){episode->doubled > 0       ? 3
                                              : episode->generation == 1 ? 1
                                                                         : 2,
                                              episode->idle_s, episode->began, episode_caused_at(episode),
                                              episode_over_at(episode)});
    }
    for (guint i = 0; i < result->operations->len; i++) {
        const Operation *operation = &g_array_index(result->operations, Operation, i);
        if (operation->episodes > 0)
            keep_worse(&worst,
                       (WorstEpisode){2, operation->idle_s, operation->began, operation_caused_at(operation),
                                      operation->rolled_out != NEVER ? operation_end(operation)
                                                                     : operation->settled});
    }
    return worst;
}

/* A moment as --from and --to read it. */
static Text as_flag_value(const Lineup *lineup, Micros time)
{
    const WallClock clock = lineup->clock;
    const int decimals = clock.start % SECOND == 0 ? 0 : 6;
    if (!clock.known && lineup->duration > HOUR)
        return prose_moment(time, lineup->duration);
    if (clock.known && lineup->duration <= DAY)
        return wall_clock_time_of_day(clock, time, decimals);
    if (!wall_clock_has_date(clock))
        return units_exact(time);
    Text text = wall_clock_in_full(clock, time, decimals);
    g_strdelimit(text.text, " ", 'T');
    return text;
}

/* There is more room after it than before, for the catching up. The flags stay on one line, to be copied. */
static void append_flags(GString *out, const Lineup *lineup, const char *text, Micros from, Micros until)
{
    const Micros margin = MAX((until - from) / 8, LEAST_MARGIN);
    prose_wrap(out, "  look at     ", text);
    g_string_append_printf(
        out, "              --from %s --to %s\n",
        as_flag_value(lineup, MAX(from - margin, 0) / SECOND * SECOND).text,
        as_flag_value(lineup, MIN((until + 3 * margin) / SECOND * SECOND, lineup->duration)).text);
}

void story_append_worst(GString *out, const RunResult *result)
{
    const Lineup *lineup = result->lineup;
    const WorstEpisode worst = find_worst_episode(result);
    const Spell *delay = &result->accounts.delays.worst;
    if (lineup->duration <= LONG_RUN || !result->accounts.known)
        return;
    g_autoptr(GString) text = g_string_new("");
    if (worst.rank > 0) {
        g_string_printf(text, "The worst episode%s is that of %s.",
                        result->told_until != NEVER ? " of those that are counted" : "",
                        prose_time(lineup, worst.began).text);
        append_flags(out, lineup, g_string_append(text, " To see it in detail, add:")->str, worst.from,
                     worst.until);
    }
    if (delay->known &&
        (worst.rank == 0 || delay->from < worst.from - MINUTE || delay->until > worst.until + MINUTE)) {
        g_string_printf(text, "The worst delay began at %s. To see it in detail, add:",
                        prose_time(lineup, delay->from).text);
        append_flags(out, lineup, text->str, delay->from, delay->until);
    }
}
