/* What differs between C compilers. */
#ifndef RHI_COMPILER_H
#define RHI_COMPILER_H

#if defined(__MINGW32__)
#define RHI_PRINTF(format_at) __attribute__((format(gnu_printf, format_at, (format_at) + 1)))
#elif defined(__GNUC__)
#define RHI_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#else
#define RHI_PRINTF(format_at)
#endif

#ifdef __GNUC__
#define RHI_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define RHI_PREFETCH(address, to_write) __builtin_prefetch((const void *)(address), to_write)
#define RHI_COLD __attribute__((cold, noinline)) /* keeps a failure's frame out of hot paths */
#else
#define RHI_UNLIKELY(condition) (condition)
#define RHI_PREFETCH(address, to_write) ((void)(address))
#define RHI_COLD
#endif

/* For a word that one thread writes while others read it without a lock. Elsewhere than with GCC
 * and Clang these rely on x86's own ordering. */
#ifdef __GNUC__
#define RHI_LOAD_ACQUIRE(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define RHI_STORE_RELEASE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)
#else
#define RHI_LOAD_ACQUIRE(place) (place)
#define RHI_STORE_RELEASE(place, value) ((place) = (value))
#endif

#endif
