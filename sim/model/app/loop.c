#include "model/app/loop.h"

const Loop *loop_for(const ConsumerSpec *spec)
{
    const Loop *const *loop = LOOPS;
    while (*loop != NULL && !(*loop)->takes(spec))
        loop++;
    g_assert(*loop != NULL);
    return *loop;
}
