/* Converts the value of a typed key as Spring does, to the text that Kafka gets. */
#pragma once

#include "import/settings/property.h"

typedef enum SpringType {
    SPRING_TEXT,
    SPRING_INTEGER,
    SPRING_BOOLEAN,
    SPRING_DURATION,
    SPRING_SIZE,
    SPRING_WORD, /* an enum's constant, which comes out in lower case with underscores */
} SpringType;

/* `text` is the property's value with its placeholders filled. Returns a new text, or NULL where Spring
 * fails. */
char *spring_convert(SpringType type, const Property *property, const char *text);
