#include "report/story/own_words.h"

#include "kafka/spelling.h"

void story_append_spelt(GString *text, const Lineup *lineup, const char *kafkas)
{
    g_autofree char *own =
        release_exists(lineup->client) ? spelling_translate(lineup->client.family, kafkas) : NULL;
    g_string_append(text, own != NULL ? own : kafkas);
}

const char *story_assignor(const Lineup *lineup, Assignor assignor)
{
    return release_exists(lineup->client) ? assignor_name(assignor, lineup->client)
                                          : assignor_class_name(assignor);
}
