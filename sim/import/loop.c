#include "import/loop.h"

#include "import/core/facts.h"
#include "import/core/notes.h"
#include "import/core/state.h"
#include "import/spring/listener.h"
#include "kafka/framework_release.h"

/* A framework's loop is modelled for newer Java clients only. The plain loop lets others be compared all the
 * same. */
static void fall_back_on_plain_loop(Import *import, FrameworkKind kind, Release client)
{
    note_add(import, WARNING("not-modelled", fact_find(import, "framework")->origin, NULL),
             IMPORT_NOT_MODELLED "the loop of %s on the client %s, so the scenario has the plain loop",
             framework_facts(kind)->name, release_name(client).text);
    fact_drop(import, "framework");
    for (const Setting *setting = framework_facts(kind)->settings->rows; setting->name != NULL; setting++)
        fact_drop(import, setting->name);
    const Fact *automatic = fact_find(import, "enable.auto.commit");
    if (automatic == NULL || !cJSON_IsTrue(automatic->value))
        fact_assume(import, "commit", cJSON_CreateString("sync"));
}

void import_settle_loop(Import *import)
{
    const char *name = fact_text(import, "framework");
    const char *stated =
        import->options->client != NULL ? import->options->client : fact_text(import, "client");
    FrameworkSpec framework;
    Release client = release_default_client();
    if (name == NULL || !framework_parse(name, &framework, &client, NULL))
        return;
    spring_settle_commits(import);
    if (stated != NULL && release_parse(stated, &client, NULL) &&
        !framework_check_client(&framework, client, NULL))
        fall_back_on_plain_loop(import, framework.kind, client);
}
