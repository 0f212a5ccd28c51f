/* Finds the keys of one consumer, by its framework's templates and levels. */
#pragma once

#include "import/frameworks/framework.h"

/* The template with the consumer's name and scope in it. It is NULL if it needs a scope and there is none, or
 * has an empty name between two dots. */
const char *consumer_fill(const FoundConsumer *consumer, const char *template);

/* The highest property that matches the template, or NULL. It is marked as referred to. */
Property *consumer_find(const FoundConsumer *consumer, const char *template);

/* The property of the first template that has one. `templates` ends with NULL. */
Property *consumer_find_first(const FoundConsumer *consumer, const char *const *templates);

/* The lowest property whose key begins like the template, or NULL. */
const Property *consumer_first_under(const FoundConsumer *consumer, const char *template);

/* The truth of a property, which may be NULL, or `fallback` if it has none. */
bool consumer_flag(const FoundConsumer *consumer, const Property *property, bool fallback);

/* The value of a property, which may be NULL, with its placeholders filled. It is NULL if it is not known,
 * and is not known to be safe to show. */
const char *consumer_value(const FoundConsumer *consumer, const Property *property);

/* The value of the property that matches the template. */
const char *consumer_text(const FoundConsumer *consumer, const char *template);

/* The first property that matches a pattern like a framework's `sign`, or NULL. */
const Property *consumer_match(const FoundConsumer *consumer, const char *pattern);

/* The property of the highest level that has the setting, or NULL. For a list it is the first item. */
Property *consumer_setting(const FoundConsumer *consumer, const char *setting);

/* The same, and sets `type` to the way in which Spring converts the property's value. */
Property *consumer_typed_setting(const FoundConsumer *consumer, const char *setting, SpringType *type);

/* The whole key under which the level holds the setting, or NULL if it cannot hold it. */
const char *consumer_key_at(const FoundConsumer *consumer, const KeyLevel *level, const char *setting);

/* The place of a property for a note or a fact, without its key if that may not be shown. */
Origin consumer_origin(const FoundConsumer *consumer, const Property *property);

/* The consumer's file as a whole, which is the origin of a framework's default. */
Origin consumer_file(const FoundConsumer *consumer);
