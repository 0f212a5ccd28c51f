/* States the facts of one consumer, as its framework's row says. */
#pragma once

#include "import/frameworks/framework.h"

bool framework_take(const FoundConsumer *consumer, GError **error);

/* Says where a fix adds `setting`, which is as for import_fix. It replaces what the levels say. */
void framework_set_home(const FoundConsumer *consumer, const char *setting, const char *template);

/* The same for a whole key, of which the last `leaf` bytes are written on its own line. */
void framework_set_home_at(const FoundConsumer *consumer, const char *setting, const char *key, size_t leaf);

/* Warns that the property's `effect`, which follows IMPORT_NOT_MODELLED, is missed. */
void framework_warn_unmodelled(const FoundConsumer *consumer, const Property *property, const char *effect);

/* The framework's own value for the setting, or NULL. */
const FrameworkDefault *framework_default(const Framework *framework, const char *setting);

/* Warns that no key shows the consumer's broker. `part` is the framework's word for what would name it. */
void framework_guess_kafka(const FoundConsumer *consumer, const char *part);

/* The name, in small letters and dots, under which a setting is looked for. It is Kafka's, unless the keys
 * have only the library's own. */
const char *framework_name_of(const FoundConsumer *consumer, const Setting *setting);
