#include "assign/assign.h"

#include "assign/positional.h"
#include "assign/sticky.h"
#include "assign/uniform.h"
#include "engine/assertion.h"

static bool run_assignor(Assignor assignor, Draft *draft)
{
    switch (assignor) {
    case ASSIGNOR_RANGE:
        assign_range(draft);
        break;
    case ASSIGNOR_ROUND_ROBIN:
        if (!assign_round_robin(draft))
            return false;
        break;
    case ASSIGNOR_OVER_LEADERS_TOPICS:
        assign_over_leaders_topics(draft);
        return true;
    case ASSIGNOR_UNIFORM:
        assign_uniform(draft);
        break;
    case ASSIGNOR_STICKY:
    case ASSIGNOR_COOPERATIVE_STICKY:
        return assign_sticky(draft, assignor == ASSIGNOR_COOPERATIVE_STICKY);
    }
    RUN_ASSERT(draft_total_size(draft) == draft->partition_count);
    return true;
}

GPtrArray *assign(Assignor assignor, const AssignInput *input)
{
    RUN_ASSERT(input->member_count > 0 && input->topic_count > 0);
    Draft draft;
    draft_init(&draft, input);
    GPtrArray *result = NULL;
    if (run_assignor(assignor, &draft)) {
        result = partition_lists_new();
        for (int member = 0; member < draft.member_count; member++)
            g_ptr_array_add(result, draft_share(&draft, member));
    }
    draft_clear(&draft);
    return result;
}
