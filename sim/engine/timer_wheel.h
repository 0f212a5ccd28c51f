/* The timers that are due within the next few milliseconds, which under --exact are nearly all that fire.
 * Each microsecond has a slot, with a ring of timers in the order in which they were added. So nothing is
 * compared, and adding or removing a timer costs the same however many there are. Only engine.c uses this.
 *
 * What must hold: every timer is due less than WHEEL_SLOTS after the clock, and not before it. */
#pragma once

#include "engine/engine.h"

enum { WHEEL_WORD_BITS = 64, WHEEL_GROUPS = 4 };
enum { WHEEL_WORDS = WHEEL_GROUPS * WHEEL_WORD_BITS, WHEEL_SLOTS = WHEEL_WORDS * WHEEL_WORD_BITS };

struct TimerWheel {
    uint64_t count;
    uint64_t used_words[WHEEL_GROUPS]; /* a bit for each word of `used_slots` that is not 0 */
    uint64_t used_slots[WHEEL_WORDS];
    Timer *first[WHEEL_SLOTS]; /* only those of used slots have a value */
};

static inline uint64_t wheel_slot_of(Micros time)
{
    return (uint64_t)time % WHEEL_SLOTS;
}

static inline uint64_t wheel_bit(uint64_t number)
{
    return (uint64_t)1 << number % WHEEL_WORD_BITS;
}

static inline void wheel_add(TimerWheel *wheel, Timer *timer)
{
    const uint64_t slot = wheel_slot_of(timer->due);
    const uint64_t word = slot / WHEEL_WORD_BITS;
    wheel->count++;
    if (wheel->used_slots[word] & wheel_bit(slot)) {
        timer->next = wheel->first[slot];
        timer->previous = timer->next->previous;
        timer->previous->next = timer->next->previous = timer;
        return;
    }
    wheel->first[slot] = timer->next = timer->previous = timer;
    wheel->used_slots[word] |= wheel_bit(slot);
    wheel->used_words[word / WHEEL_WORD_BITS] |= wheel_bit(word);
}

static inline void wheel_remove(TimerWheel *wheel, Timer *timer)
{
    const uint64_t slot = wheel_slot_of(timer->due);
    const uint64_t word = slot / WHEEL_WORD_BITS;
    wheel->count--;
    if (timer->next != timer) {
        timer->previous->next = timer->next;
        timer->next->previous = timer->previous;
        if (wheel->first[slot] == timer)
            wheel->first[slot] = timer->next;
        return;
    }
    wheel->used_slots[word] &= ~wheel_bit(slot);
    wheel->used_words[word / WHEEL_WORD_BITS] &=
        ~((uint64_t)(wheel->used_slots[word] == 0) << word % WHEEL_WORD_BITS);
}

/* The first timer in the slot of `time` or, going round, in a later one. The wheel is not empty. */
static inline Timer *wheel_first_from(const TimerWheel *wheel, Micros time)
{
    const uint64_t slot = wheel_slot_of(time);
    const uint64_t near = wheel->used_slots[slot / WHEEL_WORD_BITS] >> slot % WHEEL_WORD_BITS;
    if (near != 0)
        return wheel->first[slot + (uint64_t)__builtin_ctzll(near)];
    uint64_t word = (slot / WHEEL_WORD_BITS + 1) % WHEEL_WORDS;
    uint64_t words;
    while ((words = wheel->used_words[word / WHEEL_WORD_BITS] >> word % WHEEL_WORD_BITS) == 0)
        word = (word / WHEEL_WORD_BITS + 1) % WHEEL_GROUPS * WHEEL_WORD_BITS;
    word += (uint64_t)__builtin_ctzll(words);
    return wheel->first[word * WHEEL_WORD_BITS + (uint64_t)__builtin_ctzll(wheel->used_slots[word])];
}

/* The timer that fires after this one of the wheel's, or the earliest if this is the last. */
static inline Timer *wheel_after(const TimerWheel *wheel, const Timer *timer)
{
    return timer->next != wheel->first[wheel_slot_of(timer->due)] ? timer->next
                                                                  : wheel_first_from(wheel, timer->due + 1);
}
