#include "diagnose/phrases/template.h"

#include "engine/text.h"

#include <string.h>

#define UNESCAPED TEXT_NAME " ,:;()[]#"
#define ID "[^\\x00-\\x20\\x7f\\[\\](){}<>,;'\"\\\\|=]{1,255}"
#define NUMBER "(-?\\d{1,10})"

/* A member id begins with its client's id, which may have a remark in brackets. Under the consumer protocol
 * it is in Base64, with or without padding. */
#define MEMBER_ID ID "(?: \\(" ID "\\)-" ID "|==?)?"

static const struct PartPattern {
    const char *name;
    const char *pattern;
} PART_PATTERNS[] = {
    [PART_GROUP] = {"{group}", "(" ID "(?: " ID "){0,3}?)"},
    [PART_CLIENT] = {"{client}", "(" ID "(?: " ID "){0,3}?)"},
    [PART_INSTANCE] = {"{instance}", "(" ID ")"},
    [PART_MEMBER] = {"{member}", "(" MEMBER_ID ")"},
    [PART_MEMBERS] = {"{members}", "(" MEMBER_ID "(?:, " MEMBER_ID ")*+)"},
    [PART_GENERATION] = {"{generation}", NUMBER},
    [PART_COUNT] = {"{count}", NUMBER},
    [PART_SESSION] = {"{session}", NUMBER},
    [PART_INTERVAL] = {"{interval}", NUMBER},
    [PART_ELAPSED] = {"{elapsed}", NUMBER},
    [PART_PROTOCOL] = {"{protocol}", "([\\w-]{1,40})"},
    [PART_WORD] = {"{word}", "([\\w.-]{1,60})"},
    [PART_TOPICS] = {"{topics}", "([^\\t]*+)"},
    [PART_PARTITIONS] = {"{partitions}", "([^\\t]*+)"},
    [LINE_PART_COUNT] = {"{*}", ".*?"},
    {"{=}", "\"? ?[:=] ?[\"']?"},
};

struct LineTemplate {
    GString *pattern;
    GRegex *regex; /* it is compiled when a text first may match */
    GPtrArray *runs;
    const char *sign;
    int part_count;
    LinePart parts[LINE_PART_COUNT];
};

static void add_words(LineTemplate *template, const char *words, size_t length)
{
    g_autofree char *escaped = g_regex_escape_string(words, (int)length);
    g_string_append(template->pattern, escaped);
    for (const char *c = words; c < words + length; c++) {
        const size_t run = strspn(c, UNESCAPED);
        if (run > 2)
            g_ptr_array_add(template->runs, g_strndup(c, run));
        if (run > 2 && run > strlen(template->sign))
            template->sign = template->runs->pdata[template->runs->len - 1];
        c += run;
    }
}

LineTemplate *line_template_new(const char *words)
{
    LineTemplate *template = g_new(LineTemplate, 1);
    *template = (LineTemplate){g_string_new(""), .runs = g_ptr_array_new_with_free_func(g_free), .sign = ""};
    for (const char *c = words; *c != '\0';) {
        add_words(template, c, strcspn(c, "{"));
        c += strcspn(c, "{");
        if (*c == '\0')
            break;
        size_t row = 0;
        while (row < G_N_ELEMENTS(PART_PATTERNS) && !g_str_has_prefix(c, PART_PATTERNS[row].name))
            row++;
        g_assert(row < G_N_ELEMENTS(PART_PATTERNS));
        /* With no words before it, nothing shows where an id of several words would begin. */
        g_string_append(template->pattern,
                        c == words ? "(?<![^ \\]\"])(" ID ")" : PART_PATTERNS[row].pattern);
        if (row < LINE_PART_COUNT)
            template->parts[template->part_count++] = (LinePart)row;
        c += strlen(PART_PATTERNS[row].name);
    }
    return template;
}

void line_template_free(void *data)
{
    LineTemplate *template = data;
    g_string_free(template->pattern, TRUE);
    g_clear_pointer(&template->regex, g_regex_unref);
    g_ptr_array_unref(template->runs);
    g_free(template);
}

const char *line_template_sign(const LineTemplate *template)
{
    return template->sign;
}

bool line_template_may_match(const LineTemplate *template, const char *text)
{
    for (guint i = 0; i < template->runs->len; i++)
        if (strstr(text, template->runs->pdata[i]) == NULL)
            return false;
    return true;
}

bool line_template_match(LineTemplate *template, const char *text, LineSlice parts[LINE_PART_COUNT])
{
    if (!line_template_may_match(template, text))
        return false;
    if (template->regex == NULL)
        template->regex = g_regex_new(template->pattern->str, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(template->regex, text, 0, &match))
        return false;
    for (int i = 0; i < template->part_count; i++) {
        int start = 0;
        int end = 0;
        g_match_info_fetch_pos(match, i + 1, &start, &end);
        /* An id at the end of a template takes the sentence's full stop with it. */
        while (template->parts[i] < PART_TOPICS && end > start &&
               (text[end - 1] == '.' || text[end - 1] == ':'))
            end--;
        if (parts[template->parts[i]].start == NULL)
            parts[template->parts[i]] = (LineSlice){text + start, (size_t)(end - start)};
    }
    return true;
}
