/* The table of frameworks. A row says where one framework looks for a consumer's settings, and what it does
 * where it finds none. Each row lives in a file of its own, and has one line in table.c.
 *
 * A row reads properties, whatever syntax they were loaded from. Its keys are templates, in which "{}" stands
 * for the consumer's name and "{scope}" for its scope. In a row with a `client_setting`, "{client}" stands
 * for the id of that family. A key of the files matches a template if it has the same letters and digits, so
 * one template finds `max-attempts`, `maxAttempts` and `MAX_ATTEMPTS`. */
#pragma once

#include "import/core/types.h"
#include "import/settings/lookup.h"
#include "import/spring/convert.h"
#include "kafka/family.h"

/* How the name of a Kafka setting is written after a prefix. */
typedef enum KeySpelling {
    SPELT_AS_KAFKA,    /* max.poll.records; in a file no other spelling reaches the client */
    SPELT_WITH_DASHES, /* max-poll-records; this and the next two are read in any spelling */
    SPELT_WITH_UNDERSCORES,
    SPELT_IN_PASCAL_CASE,
    SPELT_AS_VARIABLE, /* MAX_POLL_RECORDS; only a variable matches */
    SPELT_AS_BOOT,     /* one of Spring Boot's typed keys, whose value is converted */
} KeySpelling;

/* A place in which settings may stand: a prefix for all of them, or one of the framework's own keys. */
typedef struct KeyLevel {
    const char *key; /* a template; a prefix ends with its separator, or is empty */
    const char
        *means; /* NULL for a prefix; else a Kafka setting, "threads", "count", "topics" or "pattern" */
    KeySpelling spelling;
    const char *except; /* a pattern for the settings that a prefix does not hand on, or NULL */
    SpringType type;    /* how Spring converts the value of a key that `means` a setting */
} KeyLevel;

/* A further name under which each prefix holds a setting, or "threads" or "topics". */
typedef struct KeyAlias {
    const char *setting;
    const char *name; /* with dots, like a Kafka setting */
} KeyAlias;

/* What the framework gives the client where no level has the setting. */
typedef struct FrameworkDefault {
    const char *setting; /* as a level's `means` */
    const char *value;   /* a template */
    bool is_forced;      /* it holds whatever the levels say */
} FrameworkDefault;

/* One of the framework's own keys that bears on the group, and that the scenario leaves out. */
typedef struct UnmodelledKey {
    const char *key;        /* a template */
    const char *idle_value; /* a pattern for the values that change nothing, or NULL */
    const char *effect;     /* it follows IMPORT_NOT_MODELLED */
} UnmodelledKey;

/* One consumer that a framework would start, such as a binding, a channel or a connector. */
typedef struct FoundConsumer {
    Import *import;
    PropertyLookup *lookup; /* all the files of settings, under the environment */
    const struct Framework *framework;
    const char *name;  /* it may be empty, and is not known to be safe to show */
    const char *scope; /* NULL unless `examine` sets it; a template that needs it then finds nothing */
    Origin origin;     /* of the first key that showed it */
    /* `examine` may set these three. */
    const ClientFamily *family; /* NULL leaves it to the row */
    bool comes_last;            /* it is less likely to be the one that is meant */
    bool topics_are_pattern;    /* what stands for its topics is a regular expression */
} FoundConsumer;

/* Each array ends with a row of zeros. Only the first four members must be set. */
typedef struct Framework {
    const char *name; /* as it stands in a sentence */
    const char *noun; /* what it calls one consumer, such as "binding" */

    /* A pattern for KEY=VALUE, matched without regard to case. The key has dots for brackets, and a
     * variable's has dots for underscores. Each text that the first group captures names one consumer. */
    const char *sign;
    const char *variable_sign; /* it replaces `sign` for variables, in which a name has no clear end */

    const KeyLevel
        *levels; /* from the highest precedence; a fix adds its key to the first that can hold it */
    const FrameworkDefault *defaults;
    const UnmodelledKey *unmodelled;
    const UnmodelledKey
        *ineffective; /* keys that seem to reach the consumer; each `effect` says why it does not */
    const KeyAlias *aliases;
    const char *const *prefixes; /* templates, then NULL; under these a key that looks like a setting and is
                                    not read gets a warning */
    const char *caveat;          /* a sentence that every import of it gets as a warning */
    const char *client_setting;  /* a setting that only its client has, if that is not the default family */
    bool is_convention;          /* it is tried only if no other file has settings, and says what it took */
    bool reads_variables;        /* a variable may stand for any of its keys */
    bool has_shell_defaults;     /* a placeholder's default is written ${NAME:-default} */
    bool drops_empty_values; /* an empty value counts as absent under a prefix too, as it does in its own keys
                              */
    bool reads_underscores;  /* in a file too, an underscore stands for a dot in a setting's name */
    bool leaves_boot_listeners; /* Spring Boot's own listeners may run beside it, and --group may name their
                                   group */
    bool numbers_instance_ids;  /* it appends each thread's number to group.instance.id */

    /* Returns NULL for a consumer, and otherwise the cause why it is none, which must be safe to show. An
     * empty cause means that the sign has misled. It may change the name and the scope. */
    const char *(*examine)(FoundConsumer *consumer);

    /* These two turn a value of the files into Kafka's, and back for a fix. `setting` is as a level's
     * `means`. Each returns a new text, or NULL to leave the value as it is. `place` is the key that the fix
     * writes. */
    char *(*read_value)(const char *setting, const char *text);
    char *(*write_value)(const char *setting, const char *text, const Origin *place);

    /* For a fix to a key that has no counterpart of the same meaning in the files. It returns the new text to
     * write, or NULL to leave that to `write_value`. `value` is written as in a scenario. */
    char *(*restate_value)(const Import *import, const char *key, const char *value);

    /* States what the columns above cannot, such as "commit". It runs after them. */
    bool (*finish)(const FoundConsumer *consumer, GError **error);
} Framework;

/* Every row, and then NULL. The first whose sign shows a consumer takes the files. */
extern const Framework *const FRAMEWORKS[];
