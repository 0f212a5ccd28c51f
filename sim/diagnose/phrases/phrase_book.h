/* Recognises a line by the vocabularies of the brokers, of every client family, and of what they run in. */
#pragma once

#include "diagnose/phrases/template.h"
#include "kafka/family.h"

typedef struct PhraseMatch {
    const KnownLine *known;
    const LogVocabulary *vocabulary;
    const ClientFamily *family; /* NULL for a line that is no client's */
    bool is_family_sure;        /* no other family has such a line */
    bool is_marked;             /* the line has a mark of that vocabulary */
    Motive motive;
    const char *setting; /* of a CLUE_SETTING, as a table spells it; PART_WORD is then its value */
    LineSlice parts[LINE_PART_COUNT];
} PhraseMatch;

/* It is for one thread at a time. */
typedef struct PhraseBook PhraseBook;

PhraseBook *phrase_book_new(void);
void phrase_book_free(PhraseBook *book);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PhraseBook, phrase_book_free)

/* Whether the text, however it is wrapped, may hold a known line or a GC pause. This is fast. NULs in it may
 * be turned into spaces. */
bool phrase_book_may_know(PhraseBook *book, char *text, size_t length);

/* Reads one line, with whatever its layout puts around the message. The match points into the line. */
bool phrase_book_read(PhraseBook *book, const char *line, PhraseMatch *match);

/* Calls `take` for each partition of the match's PART_PARTITIONS, and with -1 for each of its PART_TOPICS. */
typedef void (*TakePartition)(void *context, LineSlice topic, int64_t number);
void phrase_book_read_partitions(PhraseBook *book, const PhraseMatch *match, TakePartition take,
                                 void *context);
