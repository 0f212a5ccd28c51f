#include "import/loop.h"

#include "engine/text.h"
#include "import/core/facts.h"
#include "import/core/files.h"
#include "import/core/notes.h"
#include "import/core/state.h"
#include "import/spring/listener.h"
#include "import/spring/release.h"
#include "kafka/framework_release.h"

void import_find_loop_in_logs(Import *import)
{
    for (guint i = 0; i < import->files->len && fact_find(import, "framework") == NULL; i++) {
        const InputFile *file = files_at(import, i);
        if (file->form != FORM_CLIENT_LOG || text_matches("-StreamThread-\\d", file->text))
            continue;
        if (text_matches("KafkaMessageListenerContainer|ntainer#\\d+-\\d+-C-\\d", file->text))
            spring_state_framework(import, origin_at(file, 0));
        else if (text_matches("client\\.id = connector-consumer-", file->text))
            fact_state(import, "framework", cJSON_CreateString(framework_facts(FRAMEWORK_CONNECT)->id),
                       origin_at(file, 0), TRUST_IMPLIED);
    }
}

static bool commits_by_itself(const Import *import)
{
    const Fact *automatic = fact_find(import, "enable.auto.commit");
    return automatic != NULL && cJSON_IsTrue(automatic->value);
}

/* `circumstance` follows the framework's name. */
static void fall_back_on_plain_loop(Import *import, FrameworkKind kind, const char *circumstance)
{
    note_add(import, WARNING("not-modelled", fact_find(import, "framework")->origin, NULL),
             IMPORT_NOT_MODELLED "the loop of %s %s, so the scenario has the plain loop",
             framework_facts(kind)->name, circumstance);
    fact_drop(import, "framework");
    if (g_strcmp0(fact_text(import, "retry/exhausted"), "rethrow") == 0)
        fact_drop(import, "retry/exhausted");
    for (const Setting *setting = framework_facts(kind)->settings->rows; setting->name != NULL; setting++)
        fact_drop(import, setting->name);
    if (!commits_by_itself(import))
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
        fall_back_on_plain_loop(import, framework.kind,
                                import_format(import, "on the client %s", release_name(client).text));
    else if (framework.kind == FRAMEWORK_CONNECT && commits_by_itself(import))
        fall_back_on_plain_loop(import, framework.kind, "with automatic commits");
    else if (fact_find(import, "workers") != NULL)
        fall_back_on_plain_loop(import, framework.kind, "around the consumer of Kafka Streams");
}
