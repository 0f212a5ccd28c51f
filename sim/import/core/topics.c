#include "import/core/topics.h"

#include "engine/text.h"
#include "import/core/names.h"
#include "import/core/notes.h"
#include "import/core/state.h"

const char *topics_add(Import *import, const char *written, const Origin *origin, GError **error)
{
    const char *name = g_hash_table_lookup(import->topic_names, written);
    if (name != NULL)
        return name;
    if (import->topics->len == LIMIT_IMPORT_TOPICS) {
        refuse_in(error, origin, "there are more topics than the limit of %d", LIMIT_IMPORT_TOPICS);
        return NULL;
    }
    name = written = import_keep(import, written);
    if (!text_consists_of(written, TEXT_NAME) || !secrets_allow_name(import, written)) {
        name = import_format(import, "topic-%u", import->topics->len + 1);
        note_add(
            import, WARNING("withheld", origin_without_key(origin), NULL),
            "a topic is called %s here: its name has unusual characters, or may hold a password or a host",
            name);
    }
    g_hash_table_insert(import->topic_names, (void *)written, (void *)name);
    g_ptr_array_add(import->topics, (void *)name);
    return name;
}
