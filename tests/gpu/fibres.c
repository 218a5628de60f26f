/*
 * A wave runs all the way to the next barrier before the next wave starts, and every other group
 * runs backwards, so that a missing barrier gives wrong sums in either direction.
 */
#include "fibres.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "../support/aligned.h"

/* Not a multiple of the page size, so that the stacks' tops spread over the cache. */
#define STACK_BYTES (((size_t)128 << 10) + 320)

typedef enum Stop { STOP_WAVE, STOP_BARRIER, STOP_END } Stop;

#ifdef __x86_64__
typedef void *Context;                     /* the stack pointer */
#define SWITCHED __attribute__((sysv_abi)) /* as the switch assumes, also on Windows */
#else
#define SWITCHED
#include <ucontext.h>
typedef ucontext_t Context;
#endif

typedef struct Fibre {
    Context context;
    Fibres *owner;
    int position; /* in the order of running */
    int lane;
    unsigned exchanges;
} Fibre;

struct Fibres {
    Context host;
    Fibre fibre[GPU_MAX_THREADS];
    int started;
    uint8_t *stacks;
    int lanes;

    const GpuKernel *kernel;
    const void *arguments;
    void *local;
    GpuGrid group;
    unsigned groups_run;
    Stop wave_stop, group_stop;
    EmulatedExchange exchange[2];
    uint64_t scratch[GPU_MAX_THREADS / 16 * GPU_MAX_GROUP_SUMS];
};

SWITCHED static void fibre_main(Fibre *fibre);

#ifdef __x86_64__

/* swapcontext makes a system call, which would be most of the emulator's time. */
SWITCHED void fibre_switch(Context *from, Context *to);
void fibre_start(void);
__asm__(".text\n"
        "fibre_switch:\n"
        "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "  mov %rsp, (%rdi); mov (%rsi), %rsp\n"
        "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "  ret\n"
        "fibre_start:\n"
        "  mov %r12, %rdi; call *%rbx\n");

static void prepare(Fibre *fibre, uint8_t *stack)
{
    const uintptr_t frame[] = {
        0, 0, 0, (uintptr_t)fibre, (uintptr_t)fibre_main, 0, (uintptr_t)fibre_start, 0, 0};
    fibre->context = memcpy(stack + STACK_BYTES - sizeof frame, frame, sizeof frame);
}

#else

#define fibre_switch swapcontext

static void fibre_start(unsigned high, unsigned low)
{
    fibre_main((Fibre *)(uintptr_t)((uint64_t)high << 32 | low));
}

static void prepare(Fibre *fibre, uint8_t *stack)
{
    getcontext(&fibre->context);
    fibre->context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    const uint64_t address = (uintptr_t)fibre;
    makecontext(&fibre->context, (void (*)(void))fibre_start, 2, (unsigned)(address >> 32),
                (unsigned)address);
}

#endif

/* The first to arrive says where the others must stop too. */
static void agree(const Fibres *all, Stop *expected, Stop stop, bool first)
{
    static const char *const names[] = {"a wave operation", "a barrier", "the end"};
    if (first)
        *expected = stop;
    if (*expected == stop)
        return;
    fprintf(stderr, "kernel %s, group %d,%d,%d: some threads reached %s and others %s\n",
            all->kernel->name, all->group.x, all->group.y, all->group.z, names[*expected],
            names[stop]);
    abort();
}

static void yield(Fibre *fibre, Stop stop)
{
    Fibres *all = fibre->owner;
    const int wave_start = fibre->position & -all->lanes;
    int next = fibre->position + 1;
    agree(all, &all->wave_stop, stop, fibre->position == wave_start);
    if (next == wave_start + all->lanes) {
        if (stop == STOP_WAVE)
            next = wave_start;
        else
            agree(all, &all->group_stop, stop, wave_start == 0);
    }
    if (next < all->kernel->threads)
        fibre_switch(&fibre->context, &all->fibre[next].context);
    else
        fibre_switch(&fibre->context, stop == STOP_END ? &all->host : &all->fibre[0].context);
}

SWITCHED static void fibre_main(Fibre *fibre)
{
    Fibres *all = fibre->owner;
    while (all->kernel) {
        const int size = all->kernel->threads;
        const int index = all->groups_run % 2 ? size - 1 - fibre->position : fibre->position;
        fibre->lane = index & (all->lanes - 1);
        fibre->exchanges = 0;
        const GpuThread t = {index,       size,       all->group.x, all->group.y, all->group.z,
                             fibre->lane, all->lanes, all->scratch, fibre};
        ((EmulatedKernel *)all->kernel->code)(&t, all->arguments, all->local);
        yield(fibre, STOP_END);
    }
}

void vx_emulator_barrier(void *fibre)
{
    yield(fibre, STOP_BARRIER);
}

const EmulatedExchange *vx_emulator_exchange(void *fibre, uint64_t value)
{
    Fibre *self = fibre;
    Fibres *all = self->owner;
    /* Two in turn: an early lane offers its next value before a late one has read this one. */
    EmulatedExchange *exchange = &all->exchange[self->exchanges++ % 2];
    exchange->value[self->lane] = value;
    exchange->total = (self->position & (all->lanes - 1) ? exchange->total : 0) + value;
    yield(self, STOP_WAVE);
    return exchange;
}

Fibres *fibres_create(int lanes)
{
    Fibres *all = calloc(1, sizeof *all);
    if (!all)
        abort();
    all->lanes = lanes;
    all->stacks = mmap(NULL, STACK_BYTES * GPU_MAX_THREADS, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (all->stacks == MAP_FAILED)
        abort();
#ifdef MADV_NOHUGEPAGE
    madvise(all->stacks, STACK_BYTES * GPU_MAX_THREADS, MADV_NOHUGEPAGE);
#endif
    return all;
}

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>

#else
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)(address))
#endif

void fibres_destroy(Fibres *all)
{
    /* The parked fibres' frames are still marked, which would haunt the next mapping here. */
    for (int i = 1; i <= all->started; i++)
        ASAN_UNPOISON_MEMORY_REGION(all->stacks + i * STACK_BYTES - 2048, 2048);
    munmap(all->stacks, STACK_BYTES * GPU_MAX_THREADS);
    free(all);
}

void fibres_run(Fibres *all, const GpuKernel *kernel, GpuGrid grid, const void *arguments)
{
    for (; all->started < kernel->threads; all->started++) {
        Fibre *fibre = &all->fibre[all->started];
        fibre->owner = all;
        fibre->position = all->started;
        prepare(fibre, all->stacks + all->started * STACK_BYTES);
    }
    all->kernel = kernel;
    all->arguments = arguments;
    if (posix_memalign(&all->local, 16, kernel->local_size) != 0)
        abort();
    const bool backwards = all->groups_run % 2;
    const int64_t count = (int64_t)grid.x * grid.y * grid.z;
    for (int64_t i = 0; i < count; i++, all->groups_run++) {
        const int64_t at = backwards ? count - 1 - i : i;
        all->group = (GpuGrid){at % grid.x, at / grid.x % grid.y, at / grid.x / grid.y};
        memset(all->local, (int)(0xa5 + 37 * all->groups_run), kernel->local_size);
        fibre_switch(&all->host, &all->fibre[0].context);
    }
    free_aligned(all->local);
}
