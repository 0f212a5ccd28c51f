/* The hold model of kernels.c on another event queue, which prints the events it fires in a second. With
 * -DWITH_CIMBA the queue is Cimba's, and otherwise a bare binary heap. Both draw their gaps as kernels.c
 * does, so that only the queues differ. scripts/bench compiles this. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

#include "engine/random.h"

enum { PENDING_EVENTS = 1000, EVENTS = 10000000 };

static RandomStream gaps = {.key = 1};

static double next_gap(void)
{
    return -log(1 - random_next_uniform(&gaps));
}

#ifdef WITH_CIMBA
#include <cimba.h>

static void hold(void *subject, void *object)
{
    cmb_event_schedule(hold, subject, object, cmb_time() + next_gap(), 0);
}

static void fill_queue(void)
{
    cmb_event_queue_initialize(0);
    for (int i = 0; i < PENDING_EVENTS; i++)
        hold(NULL, NULL);
}

static void fire_next(void)
{
    cmb_event_execute_next();
}
#else
/* Only times, with no owners, no order among equals and no way to cancel. The first is at index 1. */
static double heap[PENDING_EVENTS + 2];

static void fire_next(void)
{
    const double due = heap[1] + next_gap();
    int index = 1;
    for (int child = 2; child <= PENDING_EVENTS; child = 2 * index) {
        child += heap[child + 1] < heap[child];
        if (heap[child] >= due)
            break;
        heap[index] = heap[child];
        index = child;
    }
    heap[index] = due;
}

static void fill_queue(void)
{
    heap[PENDING_EVENTS + 1] = HUGE_VAL;
    for (int i = 0; i < PENDING_EVENTS; i++)
        fire_next();
}
#endif

int main(void)
{
    fill_queue();
    const clock_t began = clock();
    for (int i = 0; i < EVENTS; i++)
        fire_next();
    printf("%g\n", EVENTS / ((double)(clock() - began) / CLOCKS_PER_SEC));
    return 0;
}
