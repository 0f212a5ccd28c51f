/* Fuzzes the reading of a team's file, and the matching of its patterns. */
#include "fuzz.h"
#include "import/repository/team_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(TeamFile) team = team_file_parse(TEAM_FILE_NAME, text, size, &error);
    fuzz_check(team != NULL, error);
    if (team == NULL)
        return 0;
    g_ptr_array_unref(team_file_entries(team, "orders@prod:in"));
    team_file_matches_path(team, team->excluded, "samples/orders/application.yml");
    team_file_matches_path(team, team->included, "build/orders");
    return 0;
}
