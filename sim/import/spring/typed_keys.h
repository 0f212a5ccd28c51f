/* The keys of spring.kafka.consumer that Spring Boot converts before it hands them to Kafka. */
#pragma once

#include "import/spring/convert.h"

typedef struct TypedKey {
    const char *key; /* after spring.kafka.consumer. */
    const char *setting;
    SpringType type;
} TypedKey;

/* A row of zeros ends it. */
extern const TypedKey TYPED_KEYS[];

/* NULL if Boot has no key of its own for the setting. */
const TypedKey *typed_key_of(const char *setting);
