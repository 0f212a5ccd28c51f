#include "report/replay/words.h"

static const struct WayWords {
    const char *name;
    const char *noun;
} WAY_WORDS[WAY_COUNT + 1] = {
    [WAY_BACKOFF] = {"back-off", "one back-off of a failed record"},
    [WAY_LONG_RECORD] = {"long-record", "one long record"},
    [WAY_FREEZE] = {"freeze", "a freeze"},
    [WAY_CUT] = {"network-cut", "a network cut"},
    [WAY_CRASH] = {"crash", "a crash"},
    [WAY_SLOW_BATCH] = {"slow-batch", "a full batch of slow records"},
    [WAY_BROKER_CRASH] = {"broker-crash", "a broker's crash"},
    [WAY_BROKER_STOP] = {"broker-stop", "a broker's shutdown"},
    [WAY_OUTAGE] = {"outage", "an outage with no other broker to take over"},
    [WAY_COUNT] = {NULL, "no fault"},
};

const char *way_name(FaultWay way)
{
    return WAY_WORDS[way].name;
}

const char *way_noun(FaultWay way)
{
    return WAY_WORDS[way].noun;
}

char *phrases_join(const GPtrArray *phrases, const char *last_word)
{
    GString *text = g_string_new("");
    for (guint i = 0; i < phrases->len; i++) {
        if (i > 0)
            g_string_append_printf(text, "%s%s ", i + 1 < phrases->len ? "," : " ",
                                   i + 1 < phrases->len ? "" : last_word);
        g_string_append(text, phrases->pdata[i]);
    }
    return g_string_free(text, FALSE);
}
