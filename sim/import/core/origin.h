/* Where a value came from: its file and line, and the form in which it is written there. */
#pragma once

#include "engine/failure.h"

#include <glib.h>
#include <stdbool.h>

/* The form of a file, or of one value inside a file. Each has a row of traits in origin.c, and each that a
 * whole file can have has a row in file_kinds.c. */
typedef enum Form {
    FORM_ASSUMED,         /* no file says it */
    FORM_JAVA_PROPERTIES, /* the client's own keys, in the syntax of java.util.Properties */
    FORM_LINE_PROPERTIES, /* the client's own keys, as one KEY=VALUE a line with no escapes */
    FORM_SPRING_PROPERTIES,
    FORM_SPRING_YAML,
    FORM_ENVIRONMENT, /* --env, or a file of NAME=VALUE */
    FORM_MANIFEST,
    FORM_MANIFEST_ENVIRONMENT, /* a container's variable */
    FORM_MANIFEST_CONFIG_MAP,  /* a variable that a ConfigMap gives the container */
    FORM_MANIFEST_ARGUMENT,    /* --key=value or -Dkey=value in a container */
    FORM_GENERATOR_LITERAL,    /* a variable among the `literals` of kustomize's configMapGenerator */
    FORM_GENERATOR_LINE,       /* a variable in one of that generator's `envs` */
    FORM_COMPOSE_MAP,          /* a variable in a Compose service's `environment`, written as a map */
    FORM_COMPOSE_LIST,         /* a variable in a Compose service's `environment`, written as a list */
    FORM_INLINE_JSON,          /* in the variable SPRING_APPLICATION_JSON */
    FORM_HOCON,
    FORM_APPSETTINGS, /* .NET's JSON */
    FORM_CONNECTOR_JSON,
    FORM_LOGSTASH,
    FORM_VECTOR_TOML,
    FORM_VECTOR_JSON,
    FORM_CLIENT_LOG,
    FORM_DESCRIBE,
    FORM_GC_LOG,
    FORM_COUNT,
} Form;

/* How a key and its value are written: `before`, the key, `between`, the value, `after`. */
typedef struct PairSyntax {
    const char *before;
    const char *between;
    const char *after;
} PairSyntax;

typedef struct FormTraits {
    const char *name;       /* for import_form_name */
    const PairSyntax *pair; /* NULL where the user cannot write a value, as in a log */
    bool holds_settings;    /* a Kafka setting can be changed there */
    bool is_plain;          /* its keys go straight to the client */
    bool is_variable;       /* its keys are environment variables, in which _ stands for a dot */
    bool is_yaml;           /* a new key is written under its parent */
    int precedence;         /* in the environment, a value of a higher form hides one of a lower */
} FormTraits;

const FormTraits *form_traits(Form form);

typedef struct Origin {
    Form form;
    const char *file; /* NULL if assumed; "--env" for that flag */
    int line;         /* 0 where the value follows from the file as a whole, as a tool's default does */
    const char *key;  /* in full, as the user spelt it; NULL where there is none, or it is not safe to show */
    const char *leaf; /* the part of `key` that stands on that line */
} Origin;

/* Returns a new text: "application.yml:7", "application.yml" or "assumed". */
char *origin_place(const Origin *origin);

/* The place alone, for a note on a key that may not be shown. */
static inline Origin origin_without_key(const Origin *origin)
{
    return (Origin){.form = origin->form, .file = origin->file, .line = origin->line};
}

/* Each sets a BAD_INPUT error that begins with the place, and returns false. */
bool refuse_in(GError **error, const Origin *origin, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool refuse_in_as(GError **error, FailureKind kind, const Origin *origin, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
