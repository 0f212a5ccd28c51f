/* Java's hashing, where it decides what Kafka does. */
#pragma once

#include <stdint.h>

/* String.hashCode of UTF-8 text. */
uint32_t java_string_hash(const char *text);

/* A HashMap of `size` entries is iterated by rising bucket, and within a bucket in order of insertion. */
uint32_t java_hash_bucket(uint32_t hash, int size);

/* The partition of __consumer_offsets whose leader coordinates the group. */
int64_t offsets_partition_of(const char *group_id, int64_t partition_count);
