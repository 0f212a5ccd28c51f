/* The generic driver's part in fast-forward (model/client/skip_driver.h). */
#include "model/client/generic/generic.h"

static bool can_go_on_skipping(const Client *client)
{
    return phase_of(client) == PHASE_STEADY && !standing_of(client)->wants_rejoin;
}

static bool can_begin_skip(const Client *client)
{
    const Generic *generic = generic_of(client);
    for (guint i = 0; i < client->fetcher.holdings->len; i++)
        if (generic_holding(client, i)->fetchable_at > client_now(client))
            return false;
    return can_go_on_skipping(client) && generic->desk.put_off == NULL &&
           client->membership.identity.member_id != NO_MEMBER_ID;
}

static Micros quiet_until(const Client *client)
{
    const Generic *generic = generic_of(client);
    const Micros interval = client->settings->auto_commit_interval;
    if (!can_go_on_skipping(client) || generic->traits.commit.threshold > 0)
        return 0;
    if (generic_starves_loop(client))
        return NEVER;
    const bool commits_between_records =
        client->spec->auto_commit_time == AUTO_COMMIT_AFTER_FETCH && interval > 0;
    const Micros commit_due =
        commits_between_records ? generic->desk.last_sent + interval : generic->desk.clock_due;
    return generic->pulse.in_flight ? 0 : MIN(generic->pulse.due, commit_due);
}

/* At either end of a skip all that has been handed over counts as finished. */
static void skip_changed(Client *client)
{
    const bool leaves_out_commits = !client->settings->auto_commit;
    delivery_drop(client, NULL);
    fetching_abandon(client);
    for (guint i = 0; i < client->fetcher.holdings->len; i++) {
        GenericHolding *holding = generic_holding(client, i);
        handlers_free(client, holding);
        holding->finished = holding->holding.position;
        if (leaves_out_commits && !client->skip.is_on)
            holding->committed = holding->finished;
    }
    if (leaves_out_commits && client->skip.is_on && client->spec->handlers > 0)
        commits_flush(client);
    generic_of(client)->delivery.resumes_fetches = !client->skip.is_on;
    generic_wake_at(client, client_now(client));
}

const DriverFastForward GENERIC_FAST_FORWARD = {.can_begin_skip = can_begin_skip,
                                                .can_go_on_skipping = can_go_on_skipping,
                                                .skip_changed = skip_changed,
                                                .quiet_until = quiet_until,
                                                .give_back = delivery_give_back};
