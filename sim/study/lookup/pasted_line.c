#include "study/lookup/pasted_line.h"

#include "diagnose/phrases/phrase_book.h"

#include <string.h>

/* Shorter texts occur by chance. */
enum { SHORTEST_ERROR_NAME = 11, SHORTEST_PART = 16 };

static bool read_whole_line(const char *text, PastedLine *line)
{
    g_autoptr(PhraseBook) book = phrase_book_new();
    PhraseMatch match;
    if (!phrase_book_read(book, text, &match) || match.known->meaning == NULL)
        return false;
    *line = (PastedLine){*match.known, match.is_family_sure ? match.family : NULL,
                         match.vocabulary == &BROKER_LINES};
    /* A member's leaving is routine unless the line gives this reason. */
    if (match.motive == MOTIVE_POLL_TIMEOUT)
        line->known = (KnownLine){CLUE_POLL_TIMEOUT, match.known->words, .meaning = MEANS_POLL_TIMEOUT};
    return true;
}

/* These go by the names of Java's own exceptions, which any code may throw. */
static bool has_common_name(KafkaError error)
{
    return error == ERROR_TIMED_OUT || error == ERROR_ASSIGNOR_FAILED ||
           error == ERROR_HEARTBEAT_THREAD_FAILED;
}

static bool read_error_name(const char *lowered, PastedLine *line)
{
    size_t longest = SHORTEST_ERROR_NAME - 1;
    for (const ClientFamily *const *family = CLIENT_FAMILIES; *family != NULL; family++) {
        for (KafkaError error = ERROR_NONE + 1; error < ERROR_COUNT; error++) {
            const char *usual = log_phrase_of_error(family_default(), error).meaning;
            const char *meaning =
                usual != NULL ? usual : log_phrase_of_failed_commit(family_default(), error).meaning;
            const char *const names[] = {(*family)->log->logged_name(error),
                                         (*family)->log->error_name(error), error_code_name(error)};
            for (size_t i = 0; i < G_N_ELEMENTS(names) && meaning != NULL && !has_common_name(error); i++) {
                g_autofree char *name = g_ascii_strdown(names[i], -1);
                if (strlen(name) > longest && strstr(lowered, name) != NULL) {
                    longest = strlen(name);
                    *line = (PastedLine){.known = {.meaning = meaning, .error = error}};
                }
            }
        }
    }
    return longest >= SHORTEST_ERROR_NAME;
}

static bool read_remark_of(const LogVocabulary *vocabulary, const char *lowered, PastedLine *line)
{
    for (const KnownLine *remark = vocabulary != NULL ? vocabulary->remarks : NULL;
         remark != NULL && remark->words != NULL; remark++) {
        g_autofree char *words = g_ascii_strdown(remark->words, -1);
        if (strstr(lowered, words) != NULL) {
            *line = (PastedLine){*remark, NULL, vocabulary == &BROKER_LINES};
            return true;
        }
    }
    return false;
}

static bool read_remark(const char *lowered, PastedLine *line)
{
    for (const ClientFamily *const *family = CLIENT_FAMILIES; *family != NULL; family++)
        if (read_remark_of((*family)->log->lines, lowered, line))
            return true;
    return read_remark_of(&BROKER_LINES, lowered, line);
}

/* Counts the meanings of the lines that hold the text, as far as 2. */
static void find_part(const LogVocabulary *vocabulary, const char *lowered, PastedLine *line, int *meanings)
{
    for (const KnownLine *known = vocabulary != NULL ? vocabulary->lines : NULL;
         known != NULL && known->words != NULL; known++) {
        g_autofree char *words = g_ascii_strdown(known->words, -1);
        if (known->meaning == NULL || strstr(words, lowered) == NULL)
            continue;
        if (*meanings == 0)
            *line = (PastedLine){*known, NULL, vocabulary == &BROKER_LINES};
        *meanings = *meanings == 2 || known->kind != line->known.kind || known->trigger != line->known.trigger
                        ? 2
                        : 1;
    }
}

/* A part of a line counts only if every line that has it shows the same. */
static bool read_part_of_line(const char *lowered, PastedLine *line)
{
    int meanings = 0;
    for (const ClientFamily *const *family = CLIENT_FAMILIES; *family != NULL; family++)
        find_part((*family)->log->lines, lowered, line, &meanings);
    for (const LogVocabulary *const *host = HOST_LINES; *host != NULL; host++)
        find_part(*host, lowered, line, &meanings);
    find_part(&BROKER_LINES, lowered, line, &meanings);
    return meanings == 1;
}

bool pasted_line_read(const char *text, PastedLine *line)
{
    g_autofree char *lowered = g_strstrip(g_ascii_strdown(text, -1));
    return read_whole_line(text, line) || read_error_name(lowered, line) || read_remark(lowered, line) ||
           (strlen(lowered) >= SHORTEST_PART && read_part_of_line(lowered, line));
}
