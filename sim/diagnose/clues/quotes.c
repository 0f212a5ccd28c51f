#include "diagnose/clues/quotes.h"

/* How many of one writer's lines about groups have each form. */
typedef struct LineForms {
    int in_context; /* of a client that opens each line with its ids */
    int unmarked;   /* of any client */
    int brokers;    /* with a broker's mark */
} LineForms;

static bool has_context(const Clue *clue)
{
    return clue->family != NULL && clue->family->log->lines->context != NULL;
}

/* What is logged as a consumer is made or closed has no context. */
static bool is_judged(const Clue *clue)
{
    return clue_is_coordinators(clue->kind) ||
           (clue->family != NULL && clue->kind >= CLUE_STARTED && clue->kind < CLUE_CLOSED);
}

/* Poll timeouts and fencing are younger than the context, so no release logs them without it. */
static bool is_quote(const Clue *clue, const LineForms *forms)
{
    if (!is_judged(clue) || clue->is_marked)
        return false;
    if (has_context(clue) && clue->is_family_sure &&
        (clue->kind == CLUE_POLL_TIMEOUT || clue->kind == CLUE_FENCED))
        return true;
    return forms->in_context > forms->unmarked && (clue->family != NULL || forms->brokers == 0);
}

void quotes_drop(LogEvidence *evidence)
{
    g_autoptr(GHashTable) writers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree LineForms **forms = g_new(LineForms *, evidence->streams->len);
    for (int i = 0; i < (int)evidence->streams->len; i++) {
        const LogStream *stream = evidence_stream(evidence, i);
        g_autofree char *name = g_strconcat(stream->file->path, "\n", stream->source, NULL);
        if (!g_hash_table_contains(writers, name))
            g_hash_table_insert(writers, g_strdup(name), g_new0(LineForms, 1));
        forms[i] = g_hash_table_lookup(writers, name);
    }
    for (guint i = 0; i < evidence->clues->len; i++) {
        const Clue *clue = evidence_clue(evidence, i);
        if (!is_judged(clue))
            continue;
        forms[clue->stream]->in_context += clue->is_marked && has_context(clue);
        forms[clue->stream]->unmarked += !clue->is_marked && clue->family != NULL;
        forms[clue->stream]->brokers += clue->is_marked && clue->family == NULL;
    }
    bool is_told = false;
    for (guint i = 0; i < evidence->clues->len; i++) {
        Clue *clue = evidence_clue(evidence, i);
        if (!is_quote(clue, forms[clue->stream]))
            continue;
        if (!is_told)
            g_ptr_array_add(evidence->warnings,
                            g_strdup_printf("%s:%" G_GINT64_FORMAT
                                            " has Kafka's words but not the form of its lines, so it and any "
                                            "like it are taken for the application's own",
                                            evidence_stream(evidence, clue->stream)->file->name, clue->line));
        is_told = true;
        clue->stream = NO_STREAM;
    }
    evidence_drop_clues(evidence);
}
