#include "cli/cli.h"
#include "cli/signals.h"
#include "engine/failure.h"
#include "engine/visible.h"

#include <errno.h>
#include <gsl/gsl_errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static const Command COMMANDS[] = {
    {"check", "FILE...", "Find what will go wrong with your settings or a scenario, and the fix.",
     "rebalsim check application.yml deployment.yaml --set rate=800 --set processing=20ms", command_check},
    {"list", "[WORD...]", "List the built-in scenarios, or those that mention every word.",
     "rebalsim list CommitFailedException", command_list},
    {"show", "NAME", "Print a built-in scenario, to copy and edit.",
     "rebalsim show sticky-duplicate > mine.json", command_show},
    {"run", "SCENARIO", "Play a scenario once, and tell what happened and why.",
     "rebalsim run sticky-duplicate --set client=2.3.0 --out out", command_run},
    {"compare", "SCENARIO", "Play variants side by side, on the same traffic and faults.",
     "rebalsim compare sticky-duplicate --case 'old: client=2.2.2' --case 'fixed: client=2.3.0'",
     command_compare},
    {"protocols", "SCENARIO", "Compare your settings with cooperative, static and KIP-848.",
     "rebalsim protocols deploy --set count=12 --set partitions=48 --set rate=150 --runs 3",
     command_protocols},
    {"sweep", "SCENARIO", "Play a grid of settings, many times each.",
     "rebalsim sweep crash --vary session.timeout.ms=6s:30s:6s --runs 10 --out out", command_sweep},
    {"merge", "DIR...", "Join the shards of a sweep, or judge a finished sweep afresh.",
     "rebalsim merge shard-0 shard-1 --out out", command_merge},
    {"plan", "SCENARIO", "Find the range of a setting that meets your targets.",
     "rebalsim plan poll-timeout-livelock --find max.poll.records=50:500:50 --slo 'poll_timeouts<=0' --runs "
     "5",
     command_plan},
    {"hunt", "SCENARIO", "Search for faults that break a guarantee, and shrink them to a scenario.",
     "rebalsim hunt sound-group --set client=2.2.2 --set partition.assignment.strategy=StickyAssignor --out "
     "out",
     command_hunt},
    {"import", "FILE...", "Make a scenario from your own settings, manifests and logs.",
     "rebalsim import application.yml deployment.yaml --profile prod --set rate=800 > mine.json",
     command_import},
    {"schema", "", "Print the JSON Schema of scenarios, for an editor to complete and check them.",
     "rebalsim schema > scenario.schema.json", command_schema},
};

void cli_print_to(FILE *stream, const char *text)
{
    g_autofree char *shown = visible_text(text);
    fputs(shown, stream);
}

/* GLib's own would recode for a locale that is never set: numbers must print the same everywhere. */
static void print_out(const char *text)
{
    cli_print_to(stdout, text);
}

/* A message is one line, or goes on in lines that are indented or begin with the program's name. Any other
 * line break has come in with a name or a value. */
static void print_error(const char *text)
{
    g_autoptr(GString) message = g_string_new("");
    for (const char *c = text; *c != '\0'; c++) {
        if (*c == '\n' && c[1] != '\0' && !g_str_has_prefix(c, "\n  ") &&
            !g_str_has_prefix(c, "\nrebalsim: "))
            g_string_append(message, "\\u000a");
        else
            g_string_append_c(message, *c);
    }
    cli_print_to(stderr, message->str);
}

static void print_usage(FILE *stream)
{
    g_autoptr(GString) usage =
        g_string_new("rebalsim simulates Kafka consumer-group rebalancing.\n\nUsage:\n");
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        g_string_append_printf(usage, "  rebalsim %-9s %-10s %s\n", COMMANDS[i].name, COMMANDS[i].arguments,
                               COMMANDS[i].summary);
    g_string_append(
        usage,
        "  rebalsim COMMAND --help\n  rebalsim --version\n\n"
        "A SCENARIO is a JSON file, a file that import reads, - for standard input, or a built-in name.\n"
        "Exit status: 0 done, 1 an expectation or target is not met, 2 bad input, 3 anything else.\n\n"
        "Example:\n  rebalsim run sticky-duplicate --out out\n");
    cli_print_to(stream, usage->str);
}

static ExitStatus dispatch(char ***arguments, GError **error)
{
    Nearest nearest = {.typed = (*arguments)[0]};
    if (nearest.typed == NULL) {
        print_usage(stderr);
        return EXIT_BAD_INPUT;
    }
    if (g_strv_contains((const char *const[]){"--help", "-h", "help", NULL}, nearest.typed)) {
        print_usage(stdout);
        return EXIT_DONE;
    }
    if (strcmp(nearest.typed, "--version") == 0) {
        g_print("rebalsim %s\n", REBALSIM_VERSION);
        return EXIT_DONE;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
        if (strcmp(nearest.typed, COMMANDS[i].name) == 0)
            return COMMANDS[i].run(&COMMANDS[i], arguments, error);
        nearest_offer(&nearest, COMMANDS[i].name);
    }
    nearest_offer_all(&nearest, (const char *const[]){"--help", "--version", NULL});
    refuse_unknown(error, "command", &nearest);
    return EXIT_BAD_INPUT;
}

int main(int argc, char **argv)
{
    signal(SIGXFSZ, SIG_IGN);    /* past a limit on file size, a write then fails as on a full disk */
    gsl_set_error_handler_off(); /* GSL's own handler aborts, and would lose a study's results */
    g_set_print_handler(print_out);
    g_set_printerr_handler(print_error);
    g_auto(GStrv) arguments = g_strdupv(argv + (argc > 0));
    cli_withhold_misplaced_secrets(arguments);
    g_autoptr(GError) error = NULL;
    const ExitStatus status = dispatch(&arguments, &error);
    if (error != NULL) {
        g_printerr("rebalsim: %s\n", error->message);
        return error->domain == BAD_INPUT || error->domain == G_OPTION_ERROR ? EXIT_BAD_INPUT : EXIT_TROUBLE;
    }
    if (fflush(stdout) != 0 || ferror(stdout)) {
        signals_finish();
        g_printerr("rebalsim: cannot write to standard output: %s\n", g_strerror(errno));
        return EXIT_TROUBLE;
    }
    return (int)status;
}
