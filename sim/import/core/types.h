/* The types that an import shares with its callers. */
#pragma once

#include "import/core/origin.h"

#define IMPORT_ENTRY "app"

enum {
    LIMIT_IMPORT_FILES = 100,
    LIMIT_IMPORT_BYTES = 32 << 20, /* of all files together; files of settings also share LIMIT_FILE_BYTES */
};

typedef enum NoteLevel {
    NOTE_REMARK,
    NOTE_WARNING, /* the file does not do what it seems to, or the scenario misses something */
    NOTE_REFUSAL, /* the real application would not start */
} NoteLevel;

/* The words with which a "not-modelled" note leads up to what is missed. */
#define IMPORT_NOT_MODELLED "rebalsim does not model "

typedef struct ImportNote {
    const char *id; /* stable; docs/import.md lists them */
    NoteLevel level;
    Origin origin;
    const char *setting; /* the key that it is about, or that the user seems to have meant; may be NULL */
    const char *value;   /* the value that the user seems to have meant; may be NULL */
    const char *text;
} ImportNote;

/* A consumer that the files hold. Each text is safe to show. */
typedef struct ImportConsumer {
    const char *name;      /* as --group takes it */
    const char *group;     /* NULL if it is not known */
    const char *framework; /* as it stands in a sentence */
    Origin origin;
} ImportConsumer;

/* What one file holds, read by itself. */
typedef struct ImportSurvey {
    Form form;                  /* FORM_ASSUMED for a file of no known kind, and for a scenario */
    bool has_consumer;          /* settings of one, also in a container's variables */
    bool has_inactive_consumer; /* it has none, but a profile that is not active seems to have one */
    char *cause; /* a new text that says where and why there is no consumer; NULL if there is one, and after a
                    failure */
} ImportSurvey;

/* What the flags of the same names give. Each may be NULL. */
typedef struct ImportOptions {
    char **profiles;
    char **environment;
    char *group;
    char *workload;
    char *interval;
    char *gc;
    bool has_all_profiles;    /* a search found the files, so a lone application-dev.yml does not activate its
                                 profile */
    const char *client;       /* from --set: it says whose properties a file holds */
    const char *framework;    /* from --set: it may have a default of its own for the next */
    const char *offset_reset; /* from --set: it decides the backlog where no offset is committed */
    const char
        *tree; /* a file that a given one names, such as an env_file, is opened if it lies in this folder */
} ImportOptions;

typedef struct Import Import;
