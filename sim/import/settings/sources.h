/* What the files of settings and the manifests hold, before any of it is bound. */
#pragma once

#include "import/settings/property.h"

typedef struct Sources {
    GPtrArray *yaml_nodes;  /* it owns every node of every YAML file */
    GPtrArray *objects;     /* the nodes that are Kubernetes objects */
    GPtrArray *plain;       /* a list of properties for each file that goes straight to the client */
    GPtrArray *spring;      /* a list of properties for each of Spring's documents */
    GPtrArray *environment; /* one list, of variables and arguments; a later one hides an earlier */
    GPtrArray *compose;     /* the nodes that are the roots of Compose files */
    GPtrArray *command;     /* one list, with a property for each word of the container's command */
} Sources;

Sources sources_new(void);
void sources_clear(Sources *sources);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sources, sources_clear)

/* Adds a reference to the list of properties to `documents`, unless the list is empty. */
void sources_add_document(GPtrArray *documents, GPtrArray *properties);

/* The variable of exactly that name which holds so far; NULL if there is none. */
const Property *sources_variable(const Sources *sources, const char *name);
