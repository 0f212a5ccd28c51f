/* The one file in which a team records its services' real traffic, the findings that it accepts, and what
 * the search for services must leave out or pair otherwise. docs/repository.md describes its keys. */
#pragma once

#include "import/repository/parsed_yaml.h"

#define TEAM_FILE_NAME ".rebalsim.yml"

typedef struct TeamValue {
    const char *text;
    int line;
    bool is_matched; /* for a pattern of paths: the search has met such a path */
} TeamValue;

/* An entry under `services`. What it lacks is NULL, or an empty array. */
typedef struct TeamService {
    const char *pattern; /* see service_name_matches */
    int line;
    GArray *sets;        /* of TeamValue, each KEY=VALUE */
    GArray *environment; /* of TeamValue, each NAME=VALUE */
    GArray *files;       /* of TeamValue, each a path from the repository's root */
    const char *profile;
    const char *workload;
    const char *group;
} TeamService;

typedef struct Acceptance {
    const char *id;
    const char *service; /* a pattern; NULL for every service */
    const char *setting; /* NULL for every setting */
    const char *reason;
    int line;
} Acceptance;

typedef struct TeamFile {
    const char *path;   /* from the repository's root */
    const char *folder; /* its own paths and patterns begin there */
    GArray *services;   /* of TeamService */
    GArray *accepted;   /* of Acceptance */
    GArray *excluded;   /* of TeamValue, each a pattern of paths */
    GArray *included;   /* the same, for what the search would leave out by its name */
    ParsedYaml *yaml;   /* owns the texts */
} TeamFile;

/* An error names the line of the first mistake. The ids of findings and the keys under `set` are not checked
 * here. */
TeamFile *team_file_parse(const char *path, const char *text, size_t length, GError **error);
void team_file_free(TeamFile *team);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TeamFile, team_file_free)

/* Whether one of `patterns`, which are the team's own, matches the path. Each that does is marked. */
bool team_file_matches_path(const TeamFile *team, GArray *patterns, const char *path);

/* Returns a new array of the TeamService entries that apply to a service, with the narrower ones last so that
 * they win. `team` may be NULL. */
GPtrArray *team_file_entries(const TeamFile *team, const char *service_name);

/* A service is named NAME, then @TAG for each environment, workload or profile that sets it apart, and then
 * :CONSUMER if its files hold several. A pattern has the same form, may leave out any part after the first,
 * and may have * in each. */
bool service_name_matches(const char *pattern, const char *name);
