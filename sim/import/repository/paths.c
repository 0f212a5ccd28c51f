#include "import/repository/paths.h"

#include "engine/text.h"

#include <string.h>

#define PRODUCTION_NAMES "prod", "production", "prd"
#define DEVELOPMENT_NAMES "dev", "development", "local", "test"

bool path_is_within(const char *path, const char *folder)
{
    const size_t length = strlen(folder);
    return strcmp(folder, ".") == 0 || strcmp(folder, "/") == 0 ||
           (strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0'));
}

const char *path_below(const char *path, const char *folder)
{
    g_assert(path_is_within(path, folder));
    const char *rest = strcmp(folder, ".") == 0 ? path : path + strlen(folder);
    return rest[0] == '\0' ? "." : rest + (rest[0] == '/');
}

char *path_resolve(const char *folder, const char *relative)
{
    /* No file has this name, so a path that climbs above it cannot come back. */
    static const char root[] = "/\n";
    g_autofree char *joined = g_build_filename(folder, relative, NULL);
    g_autofree char *whole = g_canonicalize_filename(joined, root);
    return !g_path_is_absolute(relative) && path_is_within(whole, root) ? g_strdup(path_below(whole, root))
                                                                        : NULL;
}

int path_shared_depth(const char *one, const char *other)
{
    int depth = 0;
    for (; *one != '\0' && *one == *other; one++, other++)
        depth += *one == '/';
    return depth;
}

char *path_stem(const char *path)
{
    const char *name = text_last_part(path, '/');
    const char *dot = strrchr(name, '.');
    return dot != NULL && dot != name ? g_strndup(name, (size_t)(dot - name)) : g_strdup(name);
}

const char *path_environment(const char *path)
{
    static const char *const ENVIRONMENTS[] = {
        PRODUCTION_NAMES, DEVELOPMENT_NAMES, "staging", "stage", "stg", "preprod", "uat", "qa", "sandbox"};
    /* A folder must have the very name, since dev-tools is no environment. A file may end in it. */
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *stem = g_strdelimit(path_stem(path), "-_", '.');
    g_autofree char *joined = g_strconcat(folder, "/", text_last_part(stem, '.'), NULL);
    g_auto(GStrv) words = g_strsplit(joined, "/", -1);
    for (guint i = g_strv_length(words); i > 0; i--)
        for (size_t j = 0; j < G_N_ELEMENTS(ENVIRONMENTS); j++)
            if (g_ascii_strcasecmp(words[i - 1], ENVIRONMENTS[j]) == 0)
                return ENVIRONMENTS[j];
    return NULL;
}

bool name_is_production(const char *name)
{
    return text_is_one_of(name, (const char *const[]){PRODUCTION_NAMES, NULL});
}

bool name_is_development(const char *name)
{
    return text_is_one_of(name, (const char *const[]){DEVELOPMENT_NAMES, "localhost", "tests", "testing",
                                                      "it", "ci", "e2e", "example", "sample", NULL});
}

bool name_is_structural(const char *name)
{
    static const char *const STRUCTURAL[] = {
        "base",     "chart",      "charts",      "conf",       "config",       "configs", "configuration",
        "deploy",   "deployment", "deployments", "docker",     "environments", "envs",    "etc",
        "helm",     "k8s",        "kube",        "kubernetes", "kustomize",    "main",    "manifests",
        "META-INF", "overlays",   "properties",  "resources",  "settings",     "src",     NULL};
    return text_is_one_of(name, STRUCTURAL);
}

bool name_is_generic(const char *name)
{
    static const char *const GENERIC[] = {".",        "app",   "application",    "client", "connector",
                                          "consumer", "kafka", "kafka-consumer", NULL};
    return name_is_structural(name) || text_is_one_of(name, GENERIC);
}

bool text_has_word(const char *text, const char *word)
{
    const size_t length = strlen(word);
    for (const char *at = length > 0 ? strstr(text, word) : NULL; at != NULL; at = strstr(at + 1, word))
        if ((at == text || strchr(TEXT_NAME, at[-1]) == NULL) &&
            (at[length] == '\0' || strchr(TEXT_NAME, at[length]) == NULL))
            return true;
    return false;
}

bool text_is_template(const char *text)
{
    return text_matches("(?<!\\$){{|{%|<%", text);
}
