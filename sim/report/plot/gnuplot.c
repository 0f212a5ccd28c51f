#include "report/plot/gnuplot.h"

#include "engine/visible.h"
#include "report/plot/fonts.h"

#include <string.h>

static char *quote(const char *text)
{
    /* A line break would end the string. A doubled quote right after the opening one is misread. */
    GString *quoted = g_string_new(text[0] == '\'' ? "' " : "'");
    for (const char *c = text; *c != '\0'; c++) {
        if (*c == '\'')
            g_string_append(quoted, c[1] == '\'' ? "'' " : "''");
        else
            g_string_append_c(quoted, g_ascii_iscntrl(*c) ? ' ' : *c);
    }
    return g_string_free(g_string_append_c(quoted, '\''), FALSE);
}

char *gnuplot_quote(const char *text)
{
    g_autofree char *shown = visible_text(text);
    g_autofree char *drawable = fonts_replace_missing(shown);
    g_autofree char *for_svg = quote(shown);
    g_autofree char *for_png = quote(drawable);
    return strcmp(shown, drawable) == 0 ? g_steal_pointer(&for_svg)
                                        : g_strdup_printf("''.(ending eq 'svg' ? %s : %s)", for_svg, for_png);
}

static char *whole_script(const Picture *picture)
{
    return g_strdup_printf(
        "# Run `gnuplot %s.gp` in this folder to draw %s.svg and %s.png again.\n"
        "set encoding utf8\n"
        "do for [ending in 'svg png'] {\n"
        "reset\n"
        "if (ending eq 'svg') {\n"
        "  set terminal svg size %d,%d dynamic noenhanced font 'sans-serif,13' background 'white'\n"
        "  bold = 'sans-serif Bold,13'\n"
        "} else {\n"
        "  bold = 'sans:Bold,10'\n"
        "  set terminal pngcairo size %d,%d noenhanced font 'sans,10' background 'white'\n"
        "}\n"
        "set output '%s.'.ending\n"
        "%s"
        "unset output\n"
        "}\n",
        picture->name, picture->name, picture->name, picture->width, picture->height, picture->width,
        picture->height, picture->name, picture->commands->str);
}

static void explain_absence(OutDir *out, const Picture *picture)
{
    if (!out->gnuplot_missed)
        g_printerr("rebalsim: gnuplot is not installed, so no picture was drawn. Install it with\n"
                   "    sudo apt install gnuplot-nox    (Debian, Ubuntu)\n"
                   "    brew install gnuplot            (macOS)\n"
                   "  and run the command again, or `gnuplot %s.gp` in %s.\n",
                   picture->name, out->path);
    out->gnuplot_missed = true;
}

/* gnuplot does not notice a full disk: it leaves the picture cut short, and reports success. */
static bool check_whole(const OutDir *out, const Picture *picture, GError **error)
{
    static const struct {
        const char *suffix;
        const char *mark;
        size_t within_last_bytes;
    } endings[] = {{".svg", "</svg>", 16}, {".png", "IEND", 8}};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        g_autofree char *name = g_strconcat(picture->name, endings[i].suffix, NULL);
        g_autofree char *path = g_build_filename(out->staging, name, NULL);
        g_autofree char *bytes = NULL;
        gsize length = 0;
        if (g_file_get_contents(path, &bytes, &length, NULL) && length > endings[i].within_last_bytes &&
            strstr(bytes + length - endings[i].within_last_bytes, endings[i].mark) != NULL)
            continue;
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOSPC,
                    "cannot write %s/%s: gnuplot left it unfinished; is the disk full?", out->path, name);
        return false;
    }
    return true;
}

bool gnuplot_draw(OutDir *out, const Picture *picture, GError **error)
{
    g_autofree char *script = whole_script(picture);
    g_autofree char *script_name = g_strconcat(picture->name, ".gp", NULL);
    g_autofree char *program = g_find_program_in_path("gnuplot");
    if (!out_dir_write(out, script_name, script, error))
        return false;
    if (program == NULL) {
        explain_absence(out, picture);
        return true;
    }
    char defaults_only[] = "-d";
    g_autofree char *complaints = NULL;
    int status = 0;
    if (!g_spawn_sync(out->staging, (char *[]){program, defaults_only, script_name, NULL}, NULL,
                      G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL, &complaints, &status, error))
        return false;
    if (status != 0)
        g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, "gnuplot failed on %s: %s", script_name,
                    g_strstrip(complaints));
    return status == 0 && check_whole(out, picture, error);
}
