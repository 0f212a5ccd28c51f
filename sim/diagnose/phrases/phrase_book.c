#include "diagnose/phrases/phrase_book.h"

#include "diagnose/phrases/sieve.h"
#include "engine/text.h"
#include "import/gc/log.h"
#include "kafka/partitions.h"

#include <string.h>

/* A list of topics in Java, or a tuple or a set of them in Python. */
#define NEXT_TOPIC "(?:^(?:frozenset|set|dict_keys)?[\\[({']*+|'?, '?)([\\w.-]++)"

enum { LONGEST_SETTING = 500 };

/* A vocabulary, ready for use. */
typedef struct Speaker {
    const LogVocabulary *vocabulary;
    const ClientFamily *family;
    LineTemplate *context;
    GPtrArray *details; /* of LineTemplate */
    GRegex *partitions;
} Speaker;

/* What a sign in the sieve stands for: a known line, a setting, or with neither a GC pause. */
typedef struct Phrase {
    Speaker *speaker;
    const KnownLine *known;
    LineTemplate *template;
    const char *setting;
} Phrase;

struct PhraseBook {
    GPtrArray *speakers;
    GArray *phrases; /* in the order in which they are tried */
    Sieve *sieve;
    GArray *found; /* the numbers of the phrases whose signs the last text had */
    GRegex *topics;
};

static const KnownLine SETTING_LINE = {CLUE_SETTING, "", .meaning = "a setting, as it was in force"};

static void add_phrase(PhraseBook *book, Phrase phrase, const char *sign)
{
    sieve_add(book->sieve, sign, strlen(sign), (int)book->phrases->len);
    g_array_append_val(book->phrases, phrase);
}

static void add_speaker(PhraseBook *book, const LogVocabulary *vocabulary, const ClientFamily *family)
{
    Speaker *speaker = g_new(Speaker, 1);
    *speaker = (Speaker){vocabulary, family, .details = g_ptr_array_new_with_free_func(line_template_free)};
    g_ptr_array_add(book->speakers, speaker);
    if (vocabulary->context != NULL)
        speaker->context = line_template_new(vocabulary->context);
    for (const char *const *detail = vocabulary->details; detail != NULL && *detail != NULL; detail++)
        g_ptr_array_add(speaker->details, line_template_new(*detail));
    for (const KnownLine *known = vocabulary->lines; known->words != NULL; known++) {
        LineTemplate *template = line_template_new(known->words);
        add_phrase(book, (Phrase){speaker, known, .template = template}, line_template_sign(template));
    }
    /* Only modelled settings are ever read, and none of those is a secret. */
    const SettingTable *table = family != NULL ? family->settings : &BROKER_SETTINGS;
    for (const Setting *row = table->rows; vocabulary->dumps_settings && row->name != NULL; row++) {
        g_autofree char *sign = g_strconcat(row->name, " =", NULL);
        g_autofree char *escaped = g_strconcat(row->name, " \\u003d", NULL);
        sieve_add(book->sieve, escaped, strlen(escaped), (int)book->phrases->len);
        add_phrase(book, (Phrase){speaker, &SETTING_LINE, .setting = row->name}, sign);
    }
}

static void free_speaker(void *data)
{
    Speaker *speaker = data;
    g_ptr_array_unref(speaker->details);
    g_clear_pointer(&speaker->context, line_template_free);
    g_clear_pointer(&speaker->partitions, g_regex_unref);
    g_free(speaker);
}

PhraseBook *phrase_book_new(void)
{
    PhraseBook *book = g_new(PhraseBook, 1);
    *book = (PhraseBook){
        g_ptr_array_new_with_free_func(free_speaker), g_array_new(FALSE, FALSE, sizeof(Phrase)), sieve_new(),
        g_array_new(FALSE, FALSE, sizeof(int)), g_regex_new(NEXT_TOPIC, G_REGEX_RAW, 0, NULL)};
    add_speaker(book, &BROKER_LINES, NULL);
    for (const LogVocabulary *const *host = HOST_LINES; *host != NULL; host++)
        add_speaker(book, *host, NULL);
    for (const ClientFamily *const *family = CLIENT_FAMILIES; *family != NULL; family++)
        if ((*family)->log->lines != NULL)
            add_speaker(book, (*family)->log->lines, *family);
    for (const char *const *sign = GC_PAUSE_SIGNS; *sign != NULL; sign++)
        add_phrase(book, (Phrase){0}, *sign);
    return book;
}

void phrase_book_free(PhraseBook *book)
{
    for (guint i = 0; i < book->phrases->len; i++)
        g_clear_pointer(&g_array_index(book->phrases, Phrase, i).template, line_template_free);
    g_ptr_array_unref(book->speakers);
    g_array_unref(book->phrases);
    sieve_free(book->sieve);
    g_array_unref(book->found);
    g_regex_unref(book->topics);
    g_free(book);
}

static const Phrase *found_phrase(const PhraseBook *book, guint index)
{
    return &g_array_index(book->phrases, Phrase, g_array_index(book->found, int, index));
}

bool phrase_book_may_know(PhraseBook *book, char *text, size_t length)
{
    if (book->found->len > 0)
        g_array_set_size(book->found, 0);
    sieve_search(book->sieve, text, length, book->found);
    if (book->found->len == 0)
        return false;
    for (char *hole = text + strlen(text); hole < text + length; hole += strlen(hole))
        *hole = ' ';
    for (guint i = 0; i < book->found->len; i++)
        if (found_phrase(book, i)->template == NULL ||
            line_template_may_match(found_phrase(book, i)->template, text))
            return true;
    return false;
}

/* Reads "name = value", where the name is all that follows the last blank. */
static bool match_setting(const Phrase *phrase, const char *line, PhraseMatch *match)
{
    const char *equals = strstr(line, " =");
    const size_t length = strlen(phrase->setting);
    const char *name = equals != NULL && (size_t)(equals - line) >= length ? equals - length : NULL;
    if (name == NULL || strncmp(name, phrase->setting, length) != 0 ||
        (name > line && !g_ascii_isspace(name[-1])))
        return false;
    const char *value = equals + 2 + strspn(equals + 2, " ");
    match->setting = phrase->setting;
    match->parts[PART_WORD] = (LineSlice){value, strcspn(value, "\t\r")};
    return match->parts[PART_WORD].length <= LONGEST_SETTING;
}

static bool match_phrase(const Phrase *phrase, const char *line, PhraseMatch *match)
{
    const Speaker *speaker = phrase->speaker;
    *match =
        (PhraseMatch){phrase->known, speaker->vocabulary, speaker->family, .motive = phrase->known->motive};
    if (phrase->setting != NULL)
        return match_setting(phrase, line, match);
    if (speaker->context != NULL && line_template_may_match(phrase->template, line))
        line_template_match(speaker->context, line, match->parts);
    if (!line_template_match(phrase->template, line, match->parts))
        return false;
    for (guint i = 0; i < speaker->details->len; i++)
        line_template_match(speaker->details->pdata[i], line, match->parts);
    return true;
}

/* The family whose mark the line has, or NULL. */
static const ClientFamily *marked_family(const char *line)
{
    for (const ClientFamily *const *family = CLIENT_FAMILIES; *family != NULL; family++) {
        const LogVocabulary *vocabulary = (*family)->log->lines;
        if (vocabulary != NULL && vocabulary->marks != NULL && text_contains_any(line, vocabulary->marks))
            return *family;
    }
    return NULL;
}

/* A coordinator repeats the words of any family. */
static Motive find_motive(const PhraseBook *book, const PhraseMatch *match, const char *line)
{
    const ClueKind kind = match->known->kind;
    if (kind != CLUE_LEAVING && kind != CLUE_MEMBER_LEFT && kind != CLUE_PREPARING)
        return MOTIVE_NONE;
    for (guint i = 0; i < book->speakers->len; i++) {
        const Speaker *speaker = book->speakers->pdata[i];
        for (const MotiveWords *row = speaker->vocabulary->motives; row != NULL && row->words != NULL; row++)
            if ((match->family == NULL || match->family == speaker->family) &&
                strstr(line, row->words) != NULL)
                return row->motive;
    }
    return MOTIVE_NONE;
}

bool phrase_book_read(PhraseBook *book, const char *line, PhraseMatch *match)
{
    g_array_set_size(book->found, 0);
    sieve_search(book->sieve, line, strlen(line), book->found);
    g_array_sort(book->found, compare_ints);
    const ClientFamily *marked = book->found->len > 0 ? marked_family(line) : NULL;
    *match = (PhraseMatch){0};
    for (guint i = 0; i < book->found->len && (match->known == NULL || match->family != NULL); i++) {
        const Phrase *phrase = found_phrase(book, i);
        const ClientFamily *family = phrase->speaker != NULL ? phrase->speaker->family : NULL;
        PhraseMatch other;
        if (phrase->speaker == NULL || (match->known != NULL && family == match->family) ||
            (family != NULL && marked != NULL && family != marked) || !match_phrase(phrase, line, &other))
            continue;
        if (match->known == NULL)
            *match = other;
        match->is_family_sure = match->family == family;
    }
    if (match->known == NULL ||
        (match->vocabulary->foreign != NULL && text_contains_any(line, match->vocabulary->foreign)))
        return false;
    match->is_marked = match->vocabulary->marks != NULL && text_contains_any(line, match->vocabulary->marks);
    if (match->motive == MOTIVE_NONE)
        match->motive = find_motive(book, match, line);
    return true;
}

static void read_items(const GRegex *item, LineSlice list, TakePartition take, void *context)
{
    for (int next = 0; list.start != NULL && (size_t)next < list.length;) {
        g_autoptr(GMatchInfo) match = NULL;
        int start = 0;
        int end = 0;
        if (!g_regex_match_full(item, list.start, (gssize)list.length, next, G_REGEX_MATCH_ANCHORED, &match,
                                NULL))
            return;
        g_match_info_fetch_pos(match, 0, NULL, &next);
        g_match_info_fetch_pos(match, 1, &start, &end);
        const LineSlice topic = {list.start + start, (size_t)(end - start)};
        if (g_regex_get_capture_count(item) == 1) {
            take(context, topic, -1);
            continue;
        }
        g_match_info_fetch_pos(match, 2, &start, &end);
        for (const char *c = list.start + start; c < list.start + end; c++) {
            if (g_ascii_isdigit(*c))
                take(context, topic, g_ascii_strtoll(c, NULL, 10));
            c += strspn(c, G_CSET_DIGITS);
        }
    }
}

void phrase_book_read_partitions(PhraseBook *book, const PhraseMatch *match, TakePartition take,
                                 void *context)
{
    read_items(book->topics, match->parts[PART_TOPICS], take, context);
    for (guint i = 0; i < book->speakers->len && match->parts[PART_PARTITIONS].start != NULL; i++) {
        Speaker *speaker = book->speakers->pdata[i];
        if (speaker->vocabulary != match->vocabulary)
            continue;
        if (speaker->partitions == NULL)
            speaker->partitions = g_regex_new(speaker->vocabulary->partitions, G_REGEX_RAW, 0, NULL);
        read_items(speaker->partitions, match->parts[PART_PARTITIONS], take, context);
    }
}
