#include "observe/budget.h"

static const struct {
    const char *name;
    const char *words;
} BUDGET_CAUSES[BUDGET_CAUSE_COUNT] = {
    [BUDGET_QUEUEING] = {"queueing", "plain queueing"},
    [BUDGET_DEPLOY] = {"deploy", "deploys"},
    [BUDGET_CRASH] = {"crash", "crashes"},
    [BUDGET_PAUSE] = {"pause", "pauses"},
    [BUDGET_AUTOSCALER] = {"autoscaler", "the autoscaler"},
    [BUDGET_TRAFFIC] = {"traffic", "peaks of traffic"},
    [BUDGET_OVERLOAD] = {"overload", "overload at ordinary traffic"},
    [BUDGET_STARTUP] = {"startup", "the start and its backlog"},
    [BUDGET_STOP] = {"stop", "stops and starts"},
    [BUDGET_SCALING] = {"scaling", "scale events"},
    [BUDGET_NODE] = {"node_loss", "lost nodes"},
    [BUDGET_SPOT] = {"spot_notice", "spot nodes"},
    [BUDGET_ZONE] = {"zone_loss", "lost zones"},
    [BUDGET_BROKER] = {"broker", "brokers"},
    [BUDGET_NETWORK] = {"network", "the network"},
    [BUDGET_SLOW] = {"slow", "slow records and slowdowns"},
    [BUDGET_FAILURE] = {"failure", "failing records"},
    [BUDGET_DEPENDENCY] = {"dependency", "a dependency"},
    [BUDGET_TOPIC] = {"topic_change", "new partitions or topics"},
    [BUDGET_REBALANCE] = {"rebalance", "poll timeouts and other rebalances"},
    [BUDGET_LOST] = {"lost", "lost records"},
};

const char *budget_cause_name(BudgetCause cause)
{
    return BUDGET_CAUSES[cause].name;
}

const char *budget_cause_words(BudgetCause cause)
{
    return BUDGET_CAUSES[cause].words;
}

int budget_rank_causes(const Budget *budget, BudgetCause ranked[BUDGET_CAUSE_COUNT])
{
    int count = 0;
    for (BudgetCause cause = 0; cause < BUDGET_CAUSE_COUNT; cause++) {
        if (budget->spent[cause] <= 0)
            continue;
        int place = count++;
        for (; place > 0 && budget->spent[ranked[place - 1]] < budget->spent[cause]; place--)
            ranked[place] = ranked[place - 1];
        ranked[place] = cause;
    }
    return count;
}
