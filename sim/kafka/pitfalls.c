#include "kafka/pitfalls.h"

const ClientPitfalls *pitfalls_of(Release client)
{
    static const ClientPitfalls none = {0};
    const ClientFamily *family = client.family;
    g_assert(family != NULL);
    return family->pitfalls != NULL ? family->pitfalls : &none;
}

const char *pitfalls_find_bug(const ClientUse *use, BugEffect effect)
{
    for (const KnownBug *bug = pitfalls_of(use->release)->bugs; bug != NULL && bug->text != NULL; bug++)
        if (bug->effect == effect && bug->strikes(use))
            return bug->text;
    return NULL;
}
