#include "report/out/shapes.h"

#include "engine/csv_cell.h"

#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

/* Patterns for the file's name and for its lines. NULL matches any line, and blank lines are passed over. */
typedef struct FileShape {
    const char *name;
    const char *first;
    const char *later;
    const char *some;
    const char *last;
} FileShape;

#define JSON_SHAPE(name, key)                                                                                \
    {                                                                                                        \
        "^" name "\\.json$", "^\\{$", "^(  |\\}$)", "^  \"" key "\": ", "^\\}$"                              \
    }

static const FileShape SHAPES[] = {
    {"^report\\.html$", "^<!DOCTYPE html>$", NULL, "^<title>rebalsim [a-z]+: ", "^</html>$"},
    JSON_SHAPE("summary", "fingerprint"),
    JSON_SHAPE("compare", "cases"),
    JSON_SHAPE("protocols", "drills"),
    JSON_SHAPE("plan", "feasible"),
    JSON_SHAPE("hunt", "guarantees"),
    JSON_SHAPE("check", "findings"),
    {"^story\\.txt$", "^[A-Z]{4}|^NO ", NULL, "^  run  +", "^  "},
    {"^check\\.txt$", ": (no errors|\\d+ error)", NULL, NULL, "^  "},
    {"^trace\\.jsonl$", "^\\{\"at_s\":", "^\\{\"at_s\":.*\\}$", NULL, NULL},
    {"^series(-\\d+)?\\.csv$", "^time_s,produced,processed,unprocessed,lag,", "^[-+0-9.e,: ]+$", NULL, NULL},
    {"^runs\\.csv$", "^case,seed,rebalances,session_expiries,", NULL, NULL, NULL},
    {"^differences\\.csv$", "^case,against,metric,pairs,mean,low,high$", NULL, NULL, NULL},
    {"^(cases|values|points)\\.csv$", "(^|,)verdict,refusal,runs,share_passing,", NULL, NULL, NULL},
    {"\\.gp$", "^# Run `gnuplot \\S+` in this folder to draw ", "^[^#]", "^unset output$", "^\\}$"},
    {"\\.dat$", "^# ", "^(# |[-0-9]|NaN )", "^NaN NaN ", "^[^#]"},
    {"\\.svg$", "^<\\?xml ", NULL, "^<desc>Produced by GNUPLOT ", "^</svg>$"},
};

static GRegex *compile(const char *pattern)
{
    return g_regex_new(pattern != NULL ? pattern : "", G_REGEX_RAW, 0, NULL);
}

static int count_cells(const char *line)
{
    g_autoptr(GString) cell = g_string_new("");
    int count = 0;
    for (; line != NULL; count++)
        line = csv_read_cell(line, ',', cell);
    return count;
}

/* Line by line, since a trace may be larger than memory. */
static bool lines_fit(FILE *file, const FileShape *shape, bool is_table)
{
    g_autoptr(GRegex) first = compile(shape->first);
    g_autoptr(GRegex) later = compile(shape->later);
    g_autoptr(GRegex) some = compile(shape->some);
    g_autoptr(GRegex) last = compile(shape->last);
    char *line = NULL;
    size_t room = 0;
    int columns = 0;
    bool fits = true;
    bool has_some = false;
    bool ends_well = false;
    for (ssize_t length; fits && (length = getline(&line, &room, file)) > 0;) {
        if (strcmp(line, "\n") == 0)
            continue;
        const int cells = is_table ? count_cells(line) : 1;
        fits = line[length - 1] == '\n' && strchr(line, '\r') == NULL &&
               g_regex_match(columns == 0 ? first : later, line, 0, NULL) &&
               (columns == 0 || cells == columns);
        columns = cells;
        has_some = has_some || g_regex_match(some, line, 0, NULL);
        ends_well = g_regex_match(last, line, 0, NULL);
    }
    free(line);
    return fits && has_some && ends_well && !ferror(file);
}

static bool is_whole_png(FILE *file)
{
    static const char start[] = "\x89PNG";
    static const char end[] = "IEND\xae\x42\x60\x82";
    char bytes[sizeof end] = "";
    return fread(bytes, sizeof start - 1, 1, file) == 1 && strcmp(bytes, start) == 0 &&
           fseek(file, 1 - (long)sizeof end, SEEK_END) == 0 && fread(bytes, sizeof end - 1, 1, file) == 1 &&
           strcmp(bytes, end) == 0;
}

bool out_file_has_shape(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    GStatBuf status;
    FILE *file = g_lstat(path, &status) == 0 && S_ISREG(status.st_mode) ? g_fopen(path, "rb") : NULL;
    if (file == NULL)
        return false;
    bool fits = g_str_has_suffix(name, ".png") && is_whole_png(file);
    for (const FileShape *shape = SHAPES; shape < SHAPES + G_N_ELEMENTS(SHAPES); shape++)
        if (g_regex_match_simple(shape->name, name, G_REGEX_RAW, 0))
            fits = lines_fit(file, shape, g_str_has_suffix(name, ".csv"));
    fclose(file);
    return fits;
}
