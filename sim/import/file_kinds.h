/* The kinds of file that can be imported: how each is recognised, and which reader takes it.
 *
 * A kind is one row of the table in file_kinds.c. A file is recognised when it is added, by its name or else
 * by its text. Files of settings are read in two steps. First each is loaded into Sources, and at that point
 * a variant may claim it, as Spring claims some files of properties. Then all of them are bound together,
 * since one may override another. Any other kind has one function, which reads all its files after the
 * settings. */
#pragma once

#include "import/core/files.h"
#include "import/core/origin.h"
#include "import/core/types.h"
#include "import/settings/sources.h"

typedef struct FileKind {
    Form form;
    const char *description; /* for the list of what can be imported */

    /* How a file is recognised. A name counts first, then a phrase, then `recognises`, and last a sign. */
    const char *name_pattern;
    const char *phrase;                                     /* it may stand anywhere in a long file */
    bool (*recognises)(const char *name, const char *text); /* for a name that other kinds have too */
    const char *sign;                                       /* a pattern for the file's beginning */
    int sign_rank;    /* from 0; where the signs of several kinds match, the lowest rank wins */
    bool may_be_json; /* otherwise a text that looks like JSON is left to the scenario reader */

    /* A variant is not recognised by itself. The first variant whose `claims` holds takes over a file that
     * was recognised as `variant_of`. */
    Form variant_of;
    bool (*claims)(const Import *import, const InputFile *file);

    /* A file of the form `mixed_into` that matches `mixed_sign` is read as this kind too. */
    Form mixed_into;
    const char *mixed_sign;

    /* At most one of these two is set. `read` is called even if there is no such file, to check its flags. */
    bool (*load)(Import *import, const InputFile *file, Sources *sources, GError **error);
    bool (*read)(Import *import, GError **error);
    /* It is called once all files are loaded and the variables are known, even if there is no such file. */
    bool (*gather)(Import *import, Sources *sources, GError **error);
    bool shows_groups; /* --group can choose among those in it */
} FileKind;

/* The table, in the order in which the kinds are read. A row of FORM_ASSUMED ends it. */
const FileKind *file_kinds(void);

/* `form` must be one that a whole file can have. */
const FileKind *file_kind_of_form(Form form);

/* NULL for a file of no known kind, and for a scenario. `text` is what text_clean gives. */
const FileKind *file_kind_recognise(const char *name, const char *text);

/* The variant that claims the file, or else the kind that it has. */
const FileKind *file_kind_refine(const Import *import, const InputFile *file);

/* Sets the error for a file that was not recognised, and returns false. */
bool file_kind_refuse(const char *name, const char *text, GError **error);
