#include "model/app/loop.h"

#include "engine/assertion.h"

const Loop *loop_for(const ConsumerSpec *spec)
{
    const Loop *const *loop = LOOPS;
    while (*loop != NULL && !(*loop)->takes(spec))
        loop++;
    RUN_ASSERT(*loop != NULL);
    return *loop;
}
