/* Finds the command that was typed, runs it, and turns its outcome into a message and an exit status. */
#include "cli/command.h"
#include "cli/options.h"
#include "cli/print.h"
#include "cli/signals.h"
#include "engine/failure.h"

#include <errno.h>
#include <gsl/gsl_errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static void print_usage(FILE *stream)
{
    g_autoptr(GString) usage = g_string_new("rebalsim simulates Kafka consumer-group rebalancing.\n");
    command_append_list(usage);
    g_string_append(
        usage,
        "\nUsage:\n  rebalsim COMMAND [OPTION...] OPERAND...\n  rebalsim COMMAND --help\n  rebalsim "
        "--version\n\n"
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
    for (size_t i = 0; COMMANDS[i] != NULL; i++) {
        if (strcmp(nearest.typed, COMMANDS[i]->name) == 0)
            return COMMANDS[i]->run(COMMANDS[i], arguments, error);
        nearest_offer(&nearest, COMMANDS[i]->name);
    }
    nearest_offer_all(&nearest, (const char *const[]){"--help", "--version", NULL});
    refuse_unknown(error, "command", &nearest);
    return EXIT_BAD_INPUT;
}

int main(int argc, char **argv)
{
    signal(SIGXFSZ, SIG_IGN);    /* past a limit on file size, a write then fails as on a full disk */
    gsl_set_error_handler_off(); /* GSL's own handler aborts, and would lose a study's results */
    cli_install_print_handlers();
    g_auto(GStrv) arguments = g_strdupv(argv + (argc > 0));
    cli_withhold_misplaced_secrets(arguments);
    g_autoptr(GError) error = NULL;
    const ExitStatus status = dispatch(&arguments, &error);
    if (error != NULL) {
        g_printerr("rebalsim: %s\n", error->message);
        signals_end_if_stopped();
        return error->domain == BAD_INPUT || error->domain == G_OPTION_ERROR ? EXIT_BAD_INPUT : EXIT_TROUBLE;
    }
    if (fflush(stdout) != 0 || ferror(stdout)) {
        signals_finish();
        g_printerr("rebalsim: cannot write to standard output: %s\n", g_strerror(errno));
        return EXIT_TROUBLE;
    }
    signals_end_if_stopped();
    return (int)status;
}
