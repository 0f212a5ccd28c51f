#include "report/compare/verdicts.h"

char *verdicts_of_cases(const Comparison *comparison)
{
    GString *text = g_string_new("");
    for (VerdictCode code = 0; verdict_is_notable(code); code++) {
        int told = 0;
        for (const ComparedCase *one = comparison->cases; one < comparison->cases + comparison->case_count;
             one++) {
            const int64_t runs = one->summary.by_verdict[code];
            if (runs == 0)
                continue;
            g_string_append_printf(text, "%s%s \"%s\"", told == 0 ? verdict_word(code) : "",
                                   told == 0 ? ":" : ",", one->label);
            if (runs < one->summary.runs)
                g_string_append_printf(text, " (%.0f of %.0f runs)", (double)runs, (double)one->summary.runs);
            told++;
        }
        g_string_append(text, told > 0 ? ". " : "");
    }
    return g_string_free(text, FALSE);
}
