/* Micronaut Kafka. Each block under kafka.consumers is a consumer, and its scope is the group. A listener
 * takes the block of its group or else the one called "default", but never both (KafkaConsumerProcessor). */
#include "engine/text.h"
#include "import/core/notes.h"
#include "import/core/state.h"
#include "import/frameworks/keys.h"
#include "import/frameworks/table.h"

#include <string.h>

#define LISTENER_BLOCK "kafka.consumers.{}."
#define OTHER_LISTENERS "default"

/* Applications of other frameworks keep their own keys under kafka.consumers too. Those name a group or a
 * topic, or spell a setting in their own way. */
static bool is_of_micronaut(const FoundConsumer *block)
{
    if (consumer_match(block, "^micronaut\\.") != NULL)
        return true;
    return block->name[0] != '\0' &&
           consumer_match(block, "^(spring|quarkus)\\.|^kafka\\.consumers\\.[^=]*(group.?id|group|topics?(\\."
                                 "\\d+)?|max[-_]?poll[^=]*|session[-_]?timeout[^=]*)=") == NULL;
}

static const char *examine_block(FoundConsumer *block)
{
    if (!is_of_micronaut(block))
        return "";
    if (!consumer_flag(block, consumer_find(block, "kafka.enabled"), true))
        return "kafka.enabled is false, so Micronaut starts no listener";
    if (block->name[0] == '\0')
        block->name = OTHER_LISTENERS;
    block->comes_last = strcmp(block->name, OTHER_LISTENERS) == 0;
    block->scope = block->comes_last ? consumer_text(block, "micronaut.application.name") : block->name;
    return NULL;
}

static bool finish_block(const FoundConsumer *block, GError **error)
{
    (void)error;
    FoundConsumer others = *block;
    others.name = OTHER_LISTENERS;
    for (const Setting *setting = block->import->family->settings->rows; setting->name != NULL; setting++) {
        g_autofree char *key = g_strconcat(LISTENER_BLOCK, setting->name, NULL);
        const Property *missed = consumer_find(&others, key);
        if (missed != NULL && consumer_find(block, key) == NULL)
            note_add(block->import, WARNING("overridden-key", consumer_origin(block, missed), NULL),
                     "%s does not reach this group: a group with a block of its own takes nothing from "
                     "kafka.consumers.default",
                     setting->name);
    }
    return true;
}

/* A placeholder's default may stand in backticks. */
static char *drop_backticks(const char *setting, const char *text)
{
    (void)setting;
    return strchr(text, '`') != NULL ? g_strstrip(g_strdelimit(g_strdup(text), "`", ' ')) : NULL;
}

const Framework MICRONAUT = {
    .name = "Micronaut",
    .noun = "listener group",
    .sign = "^kafka\\.(?:consumers\\.([^.=]+)\\.|max\\.poll\\.|session\\.timeout\\.|heartbeat\\.interval\\.|"
            "auto\\.offset\\.|enable\\.auto\\.|partition\\.assignment\\.|group\\.)",
    .variable_sign =
        "^kafka\\.(?:consumers\\.([^=]+?)\\.)?(?:max\\.poll|session\\.timeout|heartbeat\\.interval|auto\\."
        "offset|enable\\.auto|partition\\.assignment|group\\.(?:instance|protocol))",
    .levels = (const KeyLevel[]){{.key = LISTENER_BLOCK}, {.key = "kafka."}, {0}},
    .defaults = (const FrameworkDefault[]){{"group.id", "{scope}", .is_forced = true}, {0}},
    .caveat = "rebalsim does not see @KafkaListener and @Topic, which hold the topics, the threads and the "
              "offset strategy; give any that differ with --set",
    .prefixes = (const char *const[]){LISTENER_BLOCK, "kafka.consumer.", NULL},
    .reads_variables = true,
    .examine = examine_block,
    .read_value = drop_backticks,
    .finish = finish_block,
};
