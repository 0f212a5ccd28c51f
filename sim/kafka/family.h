/* A client family is a client library, with the bindings that bundle it. All that rebalsim knows of one is in
 * its descriptor, which lives with its driver in a folder of model/client/. No other code names a family: it
 * reads the descriptor for the fact that it needs. */
#pragma once

#include "kafka/behaviour.h"
#include "kafka/client_log.h"
#include "kafka/settings.h"

/* Which brokers its versions speak to. A zero sets no limit. */
typedef struct BrokerSupport {
    Version oldest_served_by_4;    /* its oldest version that brokers from 4.0 serve (KIP-896) */
    Version drops_old_since;       /* from this version of its own, it needs brokers from `oldest_kept` */
    Version oldest_kept;           /* a version of the brokers */
    Version speaks_to_older_since; /* before it, it needs brokers as new as itself (KIP-97) */
} BrokerSupport;

/* How its files of properties are recognised and written. */
typedef struct ConfigFiles {
    const char *name_pattern;  /* a regular expression for the name of such a file, or NULL */
    const char *text_pattern;  /* a regular expression for what only such a file holds, or NULL */
    const char *assignor_rule; /* what a list of assignors must be, as a phrase of a message */
    bool has_escapes;          /* the syntax is that of java.util.Properties, and not one KEY=VALUE a line */
    bool reads_leading_digits; /* it reads a number as far as it goes, so that "10s" is 10 */
    bool takes_empty_instance_id;
} ConfigFiles;

/* What a leader does about a subscription that is cut short (kafka/subscription.h). */
typedef enum ShortSubscription { SHORT_IS_READ, SHORT_IS_FATAL, SHORT_IS_LEFT_OUT } ShortSubscription;

/* How it writes its subscription, and as leader reads those of other families. */
typedef struct SubscriptionWire {
    Version extends_since;         /* 0 if it writes no version after 0 */
    Version reads_extension_since; /* before it, or with 0, it does not notice that one is cut short */
    ShortSubscription short_one;
    bool cuts_short; /* it knows nothing of the extension, and as leader refuses a subscription that has it */
} SubscriptionWire;

/* How long it takes to make its client and open a first connection, once its code is loaded. Each names a
 * measured row of model/jitter.c. */
typedef enum StartUp { START_UP_VARIED, START_UP_QUICK, START_UP_SLOW } StartUp;

struct ClientFamily {
    const char *id;   /* one word in small letters, which begins keys of JSON such as ID_config */
    const char *name; /* as it stands in a sentence, with its article if it has one */

    /* What a release's name begins with: the library's own name, then each binding's, then NULL. A binding is
     * numbered like the library that it bundles. The default family has no spellings, only numbers. */
    const char *const *spellings;
    const VersionHistory *versions;
    const char *example_version;    /* for messages that show how to write a release, such as "2.6" */
    Version line_of_bindings_alone; /* a line that the bindings have and the library has not, or 0 */
    BrokerSupport brokers;
    StartUp start_up;

    const SettingTable *settings;
    const AssignorTable *assignors;
    SubscriptionWire wire;
    const char *batch_key; /* the setting, or the key of an entry, that limits the records of one poll */

    /* The keys of a consumer entry that it takes and some other family does not, and then NULL. */
    const char *const *entry_keys;

    const BehaviourSpan *behaviours;     /* these raise the flags of ClientBehaviour */
    const BehaviourSpan *own_behaviours; /* these raise flags that only its folder knows; it may be NULL */
    const ClientLog *log;
    ConfigFiles files;

    /* The rest is opaque here. The last three belong to higher layers. */
    const struct ClientPitfalls *pitfalls; /* kafka/pitfalls.h; NULL if none is known */
    const struct EntryRules *entry_rules;  /* scenario/read/entry_rules.h */
    const struct Driver *driver;           /* model/client/driver.h */
    const void *driver_rules;              /* for a driver that serves several families; it may be NULL */
};

/* Every family, and then NULL. The first is the default, and goes by Kafka's versions. The array is alone in
 * its library (model/client/families), so a program that defines it replaces it at link time. */
extern const ClientFamily *const CLIENT_FAMILIES[];

static inline const ClientFamily *family_default(void)
{
    return CLIENT_FAMILIES[0];
}

/* Whether any of its releases has that assignor. */
static inline bool family_has_assignor(const ClientFamily *family, Assignor assignor)
{
    return family->assignors->rows[assignor].name != NULL;
}

int family_count(void);

/* A release of it as a user might write one, such as "3.9" or "NAME-2.6". */
Text family_example(const ClientFamily *family);

/* The first family that models the setting, or NULL. `except`, which may be NULL, is passed over. */
const ClientFamily *family_with_setting(const char *name, const ClientFamily *except);

/* The first family that accepts the setting, modelled or not, or NULL. */
const ClientFamily *family_accepting_setting(const char *name);

/* What `family` has in place of another family's setting, as a phrase of a message. It is NULL if the family
 * has nothing like it. */
const char *family_counterpart(const ClientFamily *family, const char *name);

/* The first release of `family` that takes another family's setting for its share groups, and so starts with
 * it and ignores it in a consumer group. It is none if no release does. */
Release family_share_only_since(const ClientFamily *family, const char *name);

/* Whether a consumer entry of this family may have `key`, which is one of the format's keys of an entry. */
bool family_takes_entry_key(const ClientFamily *family, const char *key);

/* The first family that has `key` among its `entry_keys`. It is NULL for a key that all families take. */
const ClientFamily *family_with_entry_key(const char *key);
