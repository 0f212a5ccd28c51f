#include "import/containers/topic_sizes.h"

#include "import/containers/field_homes.h"
#include "import/core/facts.h"
#include "import/core/notes.h"
#include "import/core/state.h"
#include "import/core/topics.h"

#include <string.h>

typedef struct DeclaredTopic {
    int partitions;
    Origin origin;
} DeclaredTopic;

void topic_size_declare(Import *import, const char *name, int partitions, Origin origin)
{
    const DeclaredTopic size = {partitions, origin};
    g_assert(partitions > 0 && origin.leaf != NULL);
    g_hash_table_insert(import->topic_sizes, (void *)import_keep(import, name),
                        g_memdup2(&size, sizeof size));
}

/* Of one topic it can be guessed that the consumer reads it, and of several nothing. */
static void guess_topic(Import *import)
{
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(import->topic_sizes), (GCompareFunc)strcmp);
    const DeclaredTopic *size = g_hash_table_lookup(import->topic_sizes, names->data);
    const Origin origin = origin_without_key(&size->origin);
    if (names->next != NULL)
        note_add(
            import, REMARK("unread-topics", origin, NULL),
            "the files create %u topics, but none says which the consumer reads, so their partitions are "
            "not used; give the number with --set partitions=N",
            g_list_length(names));
    else
        note_add(
            import, REMARK("unread-topics", origin, NULL),
            "no file says what the consumer reads, so it is taken to read %s, the one topic that they create",
            topics_add(import, names->data, &origin, NULL));
}

void topic_sizes_apply(Import *import)
{
    if (import->topics->len == 0 && g_hash_table_size(import->topic_sizes) > 0)
        guess_topic(import);
    GHashTableIter topics;
    void *written = NULL;
    void *name = NULL;
    for (g_hash_table_iter_init(&topics, import->topic_names);
         g_hash_table_iter_next(&topics, &written, &name);) {
        const DeclaredTopic *size = g_hash_table_lookup(import->topic_sizes, written);
        if (size == NULL)
            continue;
        /* A group's table shows the topic as it is, so it wins over the file that once created it. */
        const char *key = import_format(import, "topics/%s/partitions", (const char *)name);
        const Fact *seen = fact_find(import, key);
        if (seen == NULL || seen->trust == TRUST_ASSUMED)
            fact_state(import, key, cJSON_CreateNumber(size->partitions), size->origin, TRUST_CONFIGURED);
        field_home_set(import, key, (FieldHome){.origin = size->origin});
    }
}
