/* A list that the linker gathers from all of a binary's files, in each system's own words. */
#pragma once

#if defined(_WIN32)
/* The pieces are sorted by what follows the dollar sign. */
#define VX_SECTION(name) section(#name "$m")
#define VX_SECTION_BOUNDS(Type, name)                                                              \
    __attribute__((selectany, section(#name "$a"))) Type name##_before[1] = {0};                   \
    __attribute__((selectany, section(#name "$z"))) Type name##_end[1] = {0};
#define VX_SECTION_START(name) ((uintptr_t)name##_before + sizeof name##_before)
#elif defined(__APPLE__)
#define VX_SECTION(name) section("__DATA," #name)
#define VX_SECTION_BOUNDS(Type, name)                                                              \
    extern Type name##_start[] __asm__("section$start$__DATA$" #name);                             \
    extern Type name##_end[] __asm__("section$end$__DATA$" #name);
#define VX_SECTION_START(name) ((uintptr_t)name##_start)
#else
#define VX_SECTION(name) section(#name)
#define VX_SECTION_BOUNDS(Type, name)                                                              \
    extern Type name##_start[] __asm__("__start_" #name) __attribute__((visibility("hidden")));    \
    extern Type name##_end[] __asm__("__stop_" #name) __attribute__((visibility("hidden")));
#define VX_SECTION_START(name) ((uintptr_t)name##_start)
#endif
#define VX_SECTION_END(name) ((uintptr_t)name##_end)
