/* What the libFuzzer targets share. scripts/fuzz builds and runs them. */
#pragma once

#include "engine/failure.h"

#include <glib/gstdio.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A line of this form, with a name after it, begins the input's next part. */
#define FUZZ_SEPARATOR "\n=== "

static inline char *fuzz_text(const uint8_t *data, size_t size)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    char *text = g_malloc(size + 1);
    memcpy(text, data, size);
    text[size] = '\0';
    return text;
}

/* A reader either succeeds, or blames its input and says why. */
static inline void fuzz_check(bool succeeded, const GError *error)
{
    g_assert(succeeded == (error == NULL));
    g_assert(succeeded || (error->domain == BAD_INPUT && error->message[0] != '\0'));
}

/* Writes a file in the present folder, which scripts/fuzz makes for the purpose. */
static inline void fuzz_write(const char *name, const char *text, size_t length)
{
    FILE *file = fopen(name, "wb");
    const bool written = file != NULL && fwrite(text, 1, length, file) == length && fclose(file) == 0;
    g_assert(written);
}
