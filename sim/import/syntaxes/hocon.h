/* Parses HOCON, the syntax of Akka's and Pekko's application.conf, into a list of assignments. What they
 * come to is known only once all files are parsed, which hocon_values.h works out. */
#pragma once

#include "import/core/files.h"
#include "import/core/types.h"

typedef enum HoconPieceKind {
    HOCON_TEXT,
    HOCON_GAP,      /* the blanks between two other pieces */
    HOCON_REQUIRED, /* ${path} */
    HOCON_OPTIONAL, /* ${?path} */
} HoconPieceKind;

typedef struct HoconPiece {
    HoconPieceKind kind;
    const char *text; /* a substitution's is its path */
} HoconPiece;

/* One `path = pieces`. An object is not one itself, but gives one for each of its members. The texts of a
 * list are joined with commas, and an object in a list gets its number as a step of the path. */
typedef struct HoconAssignment {
    const char *path;
    const char *root; /* the path of the object that included its file; it is empty at the top */
    Origin origin;
    GArray *pieces; /* of HoconPiece; none stands for null */
} HoconAssignment;

typedef struct HoconDocument {
    Import *import;
    GArray *assignments; /* of HoconAssignment, in the order in which they take effect */
    int piece_count;
    int include_count;

    /* Sets `found` to the file that `from` includes as `name`, or to NULL if it is not at hand. */
    bool (*find_include)(void *context, const InputFile *from, const char *name, const InputFile **found,
                         GError **error);
    void *context;
} HoconDocument;

GArray *hocon_assignments_new(void);

/* Appends the file's assignments. An include that is not found gets a warning. */
bool hocon_parse(HoconDocument *document, const InputFile *file, GError **error);
