/* Matches the templates of kafka/known_lines.h against text. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum LinePart {
    PART_GROUP,
    PART_CLIENT,
    PART_INSTANCE,
    PART_MEMBER,
    PART_MEMBERS,
    PART_GENERATION,
    PART_COUNT,
    PART_SESSION,
    PART_INTERVAL,
    PART_ELAPSED,
    PART_PROTOCOL,
    PART_WORD,
    PART_TOPICS,
    PART_PARTITIONS,
    LINE_PART_COUNT,
} LinePart;

/* A stretch of the text that was matched. It has no start if the line lacks that part. */
typedef struct LineSlice {
    const char *start;
    size_t length;
} LineSlice;

typedef struct LineTemplate LineTemplate;

LineTemplate *line_template_new(const char *words);
void line_template_free(void *data);

/* The longest run of its characters that no wrapper would escape. */
const char *line_template_sign(const LineTemplate *template);

/* A quick test, which also holds for a text that is still wrapped. */
bool line_template_may_match(const LineTemplate *template, const char *text);

/* On a match it fills those of `parts` that it has and that are still empty. */
bool line_template_match(LineTemplate *template, const char *text, LineSlice parts[LINE_PART_COUNT]);
