/* Paths inside a repository, and what their words mean by convention. A path leads from the repository's root
 * and has no "." or ".." in it. The root itself is ".". */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* A folder is within itself. This also holds for two absolute paths. */
bool path_is_within(const char *path, const char *folder);

/* Points at the part of `path` below `folder`, within which it must be. */
const char *path_below(const char *path, const char *folder);

/* Returns a new path for `relative` as seen from `folder`; NULL if it leads out of the repository. */
char *path_resolve(const char *folder, const char *relative);

/* The number of folders that both paths begin with. */
int path_shared_depth(const char *one, const char *other);

/* Returns a new copy of the file's name without its last extension. */
char *path_stem(const char *path);

/* The environment that the path names, such as "prod" or "staging"; NULL if it names none. */
const char *path_environment(const char *path);

bool name_is_production(const char *name);

/* Whether a profile of that name is for a developer's machine or for tests. */
bool name_is_development(const char *name);

/* Whether a folder of that name, such as "src" or "k8s", is a part of a project and never one itself. */
bool name_is_structural(const char *name);

/* Whether a name, such as "config" or "consumer", tells what a thing is and not which service it is of. */
bool name_is_generic(const char *name);

/* Whether `word` stands in the text with no character of a name beside it. */
bool text_has_word(const char *text, const char *word);

/* Whether the text has the marks of Helm's, Jinja's or Ruby's templates. */
bool text_is_template(const char *text);

/* Keeps the first item with the highest score above 0. Start with {0}. */
typedef struct Best {
    void *item;
    int score;
    bool is_tied;
} Best;

static inline void best_offer(Best *best, void *item, int score)
{
    if (score > best->score)
        *best = (Best){item, score, false};
    else if (score > 0 && score == best->score && item != best->item)
        best->is_tied = true;
}
