#include "picture/windows.h"

enum { PICK_ZERO = 0x80 };

typedef struct WindowPlan {
    Windows windows;
    const ScaleTaps *taps;
    bool deep;
    int blocks;
    int turns;
} WindowPlan;

static int pairs_needed(const ScaleTaps *taps)
{
    int count = 1;
    for (int output = 0; output < taps->outputs; output++) {
        for (int tap = count; tap < taps->count; tap++)
            count = vx_tap_of(taps, output, tap).weight ? tap + 1 : count;
    }
    return VX_CEIL_DIV(count, 2);
}

/* Returns false if the window's samples lie too far apart. */
static bool fill_window(const WindowPlan *plan, int vector, int block)
{
    const Windows *windows = &plan->windows;
    const int side = WINDOW_BYTES >> plan->deep;
    const int turn = vector % plan->turns;
    const int left = ((vector - turn) * plan->blocks + plan->turns * block + turn) * WINDOW_OUTPUTS;
    const int lanes = 2 * WINDOW_OUTPUTS;
    const int pairs = windows->pairs;
    Tap taps[MOST_WINDOW_PAIRS * 2 * WINDOW_OUTPUTS];
    int start = plan->taps->inputs - side;
    for (int i = 0; i < pairs * lanes; i++) {
        taps[i] = vx_tap_of(plan->taps, left + i % lanes / 2, i / lanes * 2 + i % 2);
        start = taps[i].weight ? VX_MIN(start, taps[i].input) : start;
    }
    windows->at[vector * plan->blocks + block] = start << plan->deep;
    for (int i = 0; i < pairs * lanes; i++) {
        const int sample = taps[i].weight ? taps[i].input - start : 0;
        if (sample >= side)
            return false;
        const int pair = vector * windows->pairs + i / lanes;
        const ptrdiff_t lane = (pair * plan->blocks + block) * lanes + i % lanes;
        windows->weight[lane] = taps[i].weight;
        windows->picks[2 * lane] = (uint8_t)(sample << plan->deep);
        windows->picks[2 * lane + 1] = plan->deep ? (uint8_t)(2 * sample + 1) : PICK_ZERO;
    }
    return true;
}

bool vx_plan_windows(Windows *windows, const ScaleTaps *taps, int depth, int blocks, int turns,
                     Arena *arena)
{
    *windows = (Windows){0};
    const bool deep = depth > 8;
    const int pairs = pairs_needed(taps);
    if (!blocks || depth == 16 || pairs > MOST_WINDOW_PAIRS || taps->inputs << deep < WINDOW_BYTES)
        return true;
    const int vectors = turns * VX_CEIL_DIV(taps->outputs, turns * blocks * WINDOW_OUTPUTS);
    const size_t count = (size_t)vectors * (size_t)blocks;
    const WindowPlan plan = {{pairs, vx_arena_alloc(arena, count * sizeof *windows->at),
                              vx_arena_alloc(arena, count * pairs * WINDOW_BYTES),
                              vx_arena_alloc(arena, count * pairs * WINDOW_BYTES)},
                             taps,
                             deep,
                             blocks,
                             turns};
    if (!plan.windows.at || !plan.windows.picks || !plan.windows.weight)
        return false;
    for (int i = 0; i < vectors * blocks; i++) {
        if (!fill_window(&plan, i / blocks, i % blocks))
            return true;
    }
    *windows = plan.windows;
    return true;
}
