/* Most libraries have their own names for Kafka's settings, and their own words for some values. A scenario
 * takes either. Code that is shared speaks Kafka's, and these turn that into what the user would write. */
#pragma once

#include "kafka/family.h"

/* Whether the row's name is the library's own, and its alias Kafka's. `setting` may be NULL. */
bool spelling_is_own(const Setting *setting);

/* Both take either name of a setting. Any other key comes back as it is. */
const char *spelling_own(const ClientFamily *family, const char *key);
const char *spelling_kafkas(const ClientFamily *family, const char *key);

/* Whether `name` is Kafka's name `kafkas`, or any library's own name for that setting. */
bool spelling_means(const char *name, const char *kafkas);

/* These two translate a value of the setting with that name, such as "earliest". */
const char *spelling_own_value(const ClientFamily *family, const char *key, const char *value);
const char *spelling_kafkas_value(const ClientFamily *family, const char *key, const char *value);

/* Returns a new text in which each NAME and NAME=VALUE of Kafka's is spelt as the family does. */
char *spelling_translate(const ClientFamily *family, const char *text);
