#include "import/yaml/read.h"

#include "engine/failure.h"
#include "engine/text.h"
#include "import/core/origin.h"
#include "import/core/state.h"
#include "import/yaml/tree.h"

#include <string.h>
#include <yaml.h>

enum { LIMIT_YAML_DEPTH = 100, LIMIT_YAML_NODES = 200000, LIMIT_YAML_DIRECTIVES = 1000 };

typedef struct YamlLoader {
    Import *import;
    const InputFile *file;
    const char *text;
    GPtrArray *store;
    yaml_parser_t parser;
    yaml_event_t event;
    GHashTable *anchors;
    GError **error;
} YamlLoader;

static void free_node(void *memory)
{
    Yaml *node = memory;
    g_clear_pointer(&node->members, g_array_unref);
    g_free(node);
}

GPtrArray *yaml_store_new(void)
{
    return g_ptr_array_new_with_free_func(free_node);
}

static const char *advice_on_line(const char *text, int line)
{
    for (; line > 1 && strchr(text, '\n') != NULL; line--)
        text = strchr(text, '\n') + 1;
    g_autofree char *start = g_strndup(text, MIN(strcspn(text, "\n"), LIMIT_KEY_LENGTH));
    return strstr(start, "{{") != NULL         ? "; render a template first, as `helm template` does"
           : start[strspn(start, " ")] == '\t' ? "; indent with spaces, not tabs"
           : g_str_has_prefix(start, "```")    ? "; remove the Markdown fence around it"
                                               : "";
}

/* libyaml's messages are fixed texts, which quote nothing. */
static bool refuse_yaml(const YamlLoader *loader, size_t line, const char *cause)
{
    const Origin origin = origin_at(loader->file, (int)line + 1);
    const char *advice = advice_on_line(loader->text, origin.line);
    if (advice[0] == '\0' && g_str_has_prefix(cause, "mapping values"))
        advice = "; check the indentation, and that a space follows each key's colon, also in the line above";
    return refuse_in(loader->error, &origin, "broken YAML: %s%s", cause, advice);
}

static bool advance(YamlLoader *loader)
{
    yaml_event_delete(&loader->event);
    if (yaml_parser_parse(&loader->parser, &loader->event))
        return true;
    size_t line = loader->parser.problem_mark.line;
    for (size_t i = 0; loader->parser.error == YAML_READER_ERROR && i < loader->parser.problem_offset; i++)
        line += loader->text[i] == '\n';
    return refuse_yaml(loader, line, loader->parser.problem != NULL ? loader->parser.problem : "no memory");
}

static bool count_nodes(const YamlLoader *loader, int nodes, int depth)
{
    const Origin origin = origin_at(loader->file, (int)loader->event.start_mark.line + 1);
    if (depth > LIMIT_YAML_DEPTH)
        return refuse_in(loader->error, &origin, "it nests past the limit of %d levels", LIMIT_YAML_DEPTH);
    loader->import->yaml_node_count += nodes;
    return loader->import->yaml_node_count <= LIMIT_YAML_NODES ||
           refuse_in(loader->error, &origin,
                     "with its aliases expanded, the YAML is past the limit of %d nodes", LIMIT_YAML_NODES);
}

/* Spring's and Kubernetes' parsers both follow YAML 1.1, where 010 is 8 and 10_000 is a number. */
static const char *meaning_of_plain(Import *import, const char *text)
{
    if (text_is_one_of(text, (const char *const[]){"~", "null", NULL}))
        return "";
    if (text_is_one_of(text, (const char *const[]){"true", "yes", "on", NULL}))
        return "true";
    if (text_is_one_of(text, (const char *const[]){"false", "no", "off", NULL}))
        return "false";
    if (!g_ascii_isdigit(text[0]) || strlen(text) > 16)
        return import_keep(import, text);
    g_autoptr(GString) digits = g_string_new(text);
    g_string_replace(digits, "_", "", 0);
    char *end = NULL;
    const gint64 number = g_ascii_strtoll(digits->str, &end, 0);
    return *end == '\0' ? import_format(import, "%" G_GINT64_FORMAT, number) : import_keep(import, text);
}

/* A key of the map itself beats a merged one, and an earlier merge beats a later. */
static void merge(Yaml *map, const Yaml *source, GHashTable *keys)
{
    for (guint i = 0; source->kind == YAML_MAP && i < yaml_count(source); i++)
        if (g_hash_table_add(keys, (void *)yaml_item(source, i)->key))
            g_array_append_vals(map->members, yaml_item(source, i), 1);
}

static void settle_keys(Yaml *map)
{
    g_autoptr(GArray) written = g_steal_pointer(&map->members);
    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
    map->members = g_array_new(FALSE, FALSE, sizeof(YamlMember));
    for (guint i = 0; i < written->len; i++) {
        const YamlMember *member = &g_array_index(written, YamlMember, i);
        if (strcmp(member->key, "<<") == 0)
            continue;
        if (!g_hash_table_add(keys, (void *)member->key) && map->repeated_line == 0)
            map->repeated_line = member->line;
        g_array_append_vals(map->members, member, 1);
    }
    for (guint i = 0; i < written->len; i++) {
        const YamlMember *member = &g_array_index(written, YamlMember, i);
        if (strcmp(member->key, "<<") != 0)
            continue;
        merge(map, member->value, keys);
        for (guint j = 0; member->value->kind == YAML_LIST && j < yaml_count(member->value); j++)
            merge(map, yaml_item(member->value, j)->value, keys);
    }
}

static const Yaml *load_node(YamlLoader *loader, int depth);

static bool load_key(YamlLoader *loader, YamlMember *member)
{
    if (loader->event.type != YAML_SCALAR_EVENT)
        return refuse_yaml(loader, loader->event.start_mark.line, "a key must be plain text");
    if (loader->event.data.scalar.length > LIMIT_KEY_LENGTH) {
        const Origin origin = origin_at(loader->file, member->line);
        return refuse_in(loader->error, &origin, "a key is longer than the limit of %d bytes",
                         LIMIT_KEY_LENGTH);
    }
    member->key = import_keep(loader->import, (const char *)loader->event.data.scalar.value);
    return advance(loader);
}

static bool load_members(YamlLoader *loader, Yaml *node, int depth) // NOLINT(misc-no-recursion)
{
    node->members = g_array_new(FALSE, FALSE, sizeof(YamlMember));
    while (advance(loader)) {
        if (loader->event.type == YAML_SEQUENCE_END_EVENT || loader->event.type == YAML_MAPPING_END_EVENT) {
            if (node->kind == YAML_MAP)
                settle_keys(node);
            return true;
        }
        YamlMember member = {.line = (int)loader->event.start_mark.line + 1};
        if (node->kind == YAML_MAP && !load_key(loader, &member))
            return false;
        member.value = load_node(loader, depth + 1);
        if (member.value == NULL)
            return false;
        node->size += member.value->size;
        node->height = MAX(node->height, member.value->height + 1);
        g_array_append_val(node->members, member);
    }
    return false;
}

static YamlTag tag_of_event(const yaml_event_t *event)
{
    const char *tag =
        (const char *)(event->type == YAML_SCALAR_EVENT           ? event->data.scalar.tag
                       : event->type == YAML_SEQUENCE_START_EVENT ? event->data.sequence_start.tag
                                                                  : event->data.mapping_start.tag);
    return g_strcmp0(tag, "!reset") == 0      ? YAML_RESET
           : g_strcmp0(tag, "!override") == 0 ? YAML_OVERRIDE
                                              : YAML_UNTAGGED;
}

static const Yaml *load_node(YamlLoader *loader, int depth) // NOLINT(misc-no-recursion): the depth is bounded
{
    const yaml_event_t *event = &loader->event;
    if (event->type == YAML_ALIAS_EVENT) {
        const Yaml *known = g_hash_table_lookup(loader->anchors, event->data.alias.anchor);
        if (known == NULL)
            refuse_yaml(loader, event->start_mark.line,
                        "an alias has no anchor; text that begins with * needs quotes");
        return known != NULL && count_nodes(loader, known->size, depth + known->height) ? known : NULL;
    }
    if (!count_nodes(loader, 1, depth))
        return NULL;
    Yaml *node = g_new(Yaml, 1);
    *node = (Yaml){.file = loader->file, .line = (int)event->start_mark.line + 1, .size = 1};
    g_ptr_array_add(loader->store, node);
    node->tag = tag_of_event(event);
    node->kind = event->type == YAML_SCALAR_EVENT           ? YAML_TEXT
                 : event->type == YAML_SEQUENCE_START_EVENT ? YAML_LIST
                                                            : YAML_MAP;
    const char *anchor = import_keep(
        loader->import, (const char *)(node->kind == YAML_TEXT   ? event->data.scalar.anchor
                                       : node->kind == YAML_LIST ? event->data.sequence_start.anchor
                                                                 : event->data.mapping_start.anchor));
    if (node->kind == YAML_TEXT) {
        const char *text = (const char *)event->data.scalar.value;
        node->text = event->data.scalar.plain_implicit ? meaning_of_plain(loader->import, text)
                                                       : import_keep(loader->import, text);
        node->is_unquoted = event->data.scalar.plain_implicit;
        node->is_block = event->data.scalar.style >= YAML_LITERAL_SCALAR_STYLE;
    } else if (!load_members(loader, node, depth)) {
        return NULL;
    }
    if (anchor != NULL)
        g_hash_table_insert(loader->anchors, (void *)anchor, node);
    return node;
}

/* Drops blanks at the ends of lines, where a tab would be an error. Maven's @name@, which the build fills in
 * and YAML forbids, becomes a placeholder. */
static char *prepare_text(const char *text, int *directives)
{
    GString *out = g_string_new("");
    g_autofree char *copy = g_strdup(text);
    for (Lines lines = {.rest = copy}; lines_next(&lines);) {
        char *line = g_strchomp(lines.line);
        char *token = strstr(line, ": @") != NULL ? strstr(line, ": @") : strstr(line, "- @");
        const size_t length = token != NULL ? strspn(token + 3, TEXT_NAME) : 0;
        *directives += line[0] == '%';
        if (length > 0 && token[3 + length] == '@')
            g_string_append_printf(out, "%.*s${%.*s}%s", (int)(token + 2 - line), line, (int)length,
                                   token + 3, token + 4 + length);
        else
            g_string_append(out, line);
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, FALSE);
}

static bool load_documents(YamlLoader *loader, GPtrArray *roots)
{
    while (advance(loader) && loader->event.type != YAML_STREAM_END_EVENT) {
        if (loader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        const Yaml *root = advance(loader) ? load_node(loader, 0) : NULL;
        if (root == NULL)
            return false;
        g_ptr_array_add(roots, (void *)root);
    }
    return loader->event.type == YAML_STREAM_END_EVENT;
}

bool yaml_read(Import *import, const InputFile *file, GPtrArray *store, GPtrArray *roots, GError **error)
{
    int directives = 0; /* libyaml compares each with all before it */
    g_autofree char *text = prepare_text(file->text, &directives);
    if (directives > LIMIT_YAML_DIRECTIVES)
        return refuse(error, "%s: it has more than the limit of %d lines that begin with %%", file->name,
                      LIMIT_YAML_DIRECTIVES);
    g_autoptr(GHashTable) anchors = g_hash_table_new(g_str_hash, g_str_equal);
    YamlLoader loader = {
        .import = import, .file = file, .text = text, .store = store, .anchors = anchors, .error = error};
    yaml_parser_initialize(&loader.parser);
    yaml_parser_set_input_string(&loader.parser, (const unsigned char *)text, strlen(text));
    const bool loaded = load_documents(&loader, roots);
    yaml_event_delete(&loader.event);
    yaml_parser_delete(&loader.parser);
    return loaded;
}
