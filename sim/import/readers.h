/* The readers of what is not a file of settings. Each cuts up the text of the files that it reads. */
#pragma once

#include "import/yaml/tree.h"

/* What the files of settings come to, before any is bound. */
typedef struct Sources {
    GPtrArray *store;       /* YAML nodes */
    GPtrArray *objects;     /* Kubernetes objects */
    GPtrArray *plain;       /* sheets that go straight to the client */
    GPtrArray *spring;      /* sheets: Spring's documents, none of them empty */
    GPtrArray *environment; /* one sheet, lowest first */
    const Yaml *container;  /* the consumer's; may be NULL */
} Sources;

/* The variable of exactly that name which holds so far; NULL if there is none. */
const Entry *sources_variable(const Sources *sources, const char *name);

/* Properties, YAML and the environment. */
bool sources_read(Import *import, GError **error);

/* Adds a file that another holds, such as one in a ConfigMap. Its lines count from `first_line`. */
bool import_add_inner(Import *import, const char *name, const char *own_name, const char *text,
                      int first_line, GError **error);

/* The workload's pods, deploy, autoscaler and environment. */
bool manifests_read(Import *import, Sources *sources, GError **error);

/* Adds system properties and arguments to the environment, once that has all its variables. */
bool command_line_read(Import *import, Sources *sources, GError **error);

bool client_log_read(Import *import, const InputFile *file, GError **error);

/* What follows "Kafka version:". */
void version_take(Import *import, const char *text, Origin origin);

/* These read all files of their form together. */
bool describes_read(Import *import, GError **error);
bool gc_logs_read(Import *import, GError **error);
