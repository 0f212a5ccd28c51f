#include "import/spring/typed_keys.h"

#include <string.h>

const TypedKey TYPED_KEYS[] = {
    {"auto-commit-interval", "auto.commit.interval.ms", SPRING_DURATION},
    {"auto-offset-reset", "auto.offset.reset", SPRING_TEXT},
    {"client-id", "client.id", SPRING_TEXT},
    {"enable-auto-commit", "enable.auto.commit", SPRING_BOOLEAN},
    {"fetch-max-wait", "fetch.max.wait.ms", SPRING_DURATION},
    {"fetch-min-size", "fetch.min.bytes", SPRING_SIZE},
    {"group-id", "group.id", SPRING_TEXT},
    {"heartbeat-interval", "heartbeat.interval.ms", SPRING_DURATION},
    {"max-poll-interval", "max.poll.interval.ms", SPRING_DURATION},
    {"max-poll-records", "max.poll.records", SPRING_INTEGER},
    {"isolation-level", "isolation.level", SPRING_WORD},
    {0},
};

const TypedKey *typed_key_of(const char *setting)
{
    for (const TypedKey *typed = TYPED_KEYS; typed->key != NULL; typed++)
        if (strcmp(typed->setting, setting) == 0)
            return typed;
    return NULL;
}
