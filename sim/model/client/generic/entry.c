/* The keys of a consumer entry that say how an application uses one of these libraries. */
#include "model/client/generic/library.h"

/* These follow the order of the words of "handler". */
enum { HANDLER_AWAITS, HANDLER_BLOCKS, HANDLER_PER_PARTITION };

static const Library *library_of(const ConsumerSpec *spec)
{
    return spec->release.family->driver_rules;
}

Node library_setting(const Node *config, const ConsumerSpec *spec, size_t field)
{
    return setting_node(config, spec->release, settings_name_of(spec->release.family->settings, field));
}

void library_require_below(const Node *config, const ConsumerSpec *spec, size_t shorter, size_t longer,
                           bool may_equal)
{
    const Micros low = G_STRUCT_MEMBER(Micros, &spec->settings, shorter);
    const Micros high = G_STRUCT_MEMBER(Micros, &spec->settings, longer);
    const Node setting = library_setting(config, spec, shorter);
    const Node rival = library_setting(config, spec, longer);
    if (low > high || (low == high && !may_equal))
        node_reject(
            config, (Remedy){&setting, remedy_number(MAX(high / 3 / MILLISECOND, 1)).text, &rival, false},
            "the client refuses to start: %s (%s) must be %s %s (%s)", setting.key, units_exact(low).text,
            may_equal ? "at most" : "less than", rival.key, units_exact(high).text);
}

static void read_handler(const Node *node, ConsumerSpec *spec)
{
    const Library *library = library_of(spec);
    const char *name = spec->release.family->name;
    const int handler = node_choice(node);
    if (!node_present(node))
        return;
    if (handler == HANDLER_PER_PARTITION && !library->has_handler_each)
        node_refuse(node, "with %s a handler \"awaits\" or \"blocks\"", name);
    if (handler != HANDLER_PER_PARTITION && !library->has_event_loop)
        node_refuse(node, "%s has no event loop, so its heartbeats go on whatever a handler does", name);
    spec->handler_blocks = handler == HANDLER_BLOCKS;
    spec->handlers = handler == HANDLER_PER_PARTITION ? HANDLER_FOR_EACH_PARTITION : 0;
    spec->behaviour.has_heartbeat_thread &= !spec->handler_blocks;
}

static void warn_of_both_spellings(const Node *config, const ClientFamily *family)
{
    for (const Setting *setting = family->settings->rows; setting->name != NULL; setting++)
        if (setting->alias != NULL && node_present(MEMBER(config, setting->name)) &&
            node_present(MEMBER(config, setting->alias)))
            node_warn(MEMBER(config, setting->alias), "this is another name for %s; the later of them counts",
                      setting->name);
}

static void refuse_what_it_lacks(const Node *entry, const ConsumerSpec *spec)
{
    const Library *library = library_of(spec);
    const char *name = spec->release.family->name;
    const Node client = node_member(entry, "client");
    if (!library->has_patterns && node_present(MEMBER(entry, "pattern")))
        node_refuse_clash(MEMBER(entry, "pattern"), &client,
                          "%s cannot subscribe by pattern; list \"topics\"", name);
    for (const char *const *key = (const char *const[]){"on_assigned", "on_revoked", NULL}; *key != NULL;
         key++)
        if (!library->has_callbacks && node_present(MEMBER(entry, *key)))
            node_refuse_clash(MEMBER(entry, *key), &client, "%s has no callback that a rebalance waits for",
                              name);
    if (spec->commit == COMMIT_ASYNC && (!library->has_async_commit || spec->handlers > 0))
        node_refuse_clash(MEMBER(entry, "commit"), &client,
                          "with %s the handler waits for its commit; use \"sync\" or \"auto\"", name);
}

static void read_library_entry(const Node *entry, ConsumerSpec *spec)
{
    ClientSettings *settings = &spec->settings;
    warn_of_both_spellings(MEMBER(entry, "config"), spec->release.family);
    if (settings->max_poll_records == 0)
        settings->max_poll_records = node_integer(MEMBER(entry, "batch"));
    if (family_takes_entry_key(spec->release.family, "handler"))
        read_handler(MEMBER(entry, "handler"), spec);
    library_of(spec)->read(entry, spec);
    refuse_what_it_lacks(entry, spec);
    const Traits traits = library_of(spec)->traits(spec);
    /* Without a poll timeout, the rebalance timeout is the only limit that a handler can meet. */
    if (spec->behaviour.has_no_poll_timeout)
        settings->max_poll_interval = settings->rebalance_timeout;
    settings->auto_commit &= spec->auto_commit_time == AUTO_COMMIT_BY_CLOCK;
    settings->auto_offset_store = traits.committable != COMMITTABLE_WHEN_FINISHED;
    spec->behaviour.auto_commits_outside_poll &= traits.committable == COMMITTABLE_AT_HANDOVER;
    spec->rebalance_callback = traits.rejoin != REJOINS_AT_ONCE;
}

static void check_library_loop(const Node *entry, const ConsumerSpec *spec)
{
    const char *name = spec->release.family->name;
    const Node client = node_member(entry, "client");
    const Node workers = node_member(entry, "workers");
    const Node retry = node_member(entry, "retry");
    if (spec->workers > 0 && spec->handlers > 0)
        node_refuse_clash(&workers, &client, "a pool of workers behind the handlers of %s is not modelled",
                          name);
    if (spec->workers > 0 && spec->handler_blocks)
        node_refuse_clash(&workers, MEMBER(entry, "handler"),
                          "a handler that leaves the work to a pool does not block");
    if (spec->workers > 0 && spec->auto_commit_time == AUTO_COMMIT_BEFORE_WORK)
        node_refuse_clash(
            &workers, MEMBER(entry, "commit"),
            "a pool of workers behind a commit of each record is not modelled; use \"sync\", or "
            "commit at intervals");
    if (spec->retry.pauses && spec->workers == 0 && (library_of(spec)->cannot_pause || spec->handlers > 1))
        node_refuse_clash(MEMBER(&retry, "wait"), &client,
                          "with %s the handler keeps a record that has failed; use \"sleep\"", name);
}

const EntryRules GENERIC_ENTRY_RULES = {.read = read_library_entry,
                                        .check_loop = check_library_loop,
                                        .ignores_remote_assignor = true,
                                        .takes_either_protocols_settings = true};
