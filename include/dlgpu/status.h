/* Results, messages, logging and settings.
 *
 * Every call that can fail returns a dlgpu_status and leaves a sentence for dlgpu_last_error().
 * A failed call zeroes the handles and values that it would have returned. What a failed copy has
 * left in its destination is undefined, unless the status is DLGPU_ERR_INVALID.
 *
 * With DLGPU_WARN_IGNORED_STATUS defined, a status that is ignored draws a warning from Clang, from
 * GCC 11 on, and from any compiler for C++17. A cast to void silences it. */
#ifndef DLGPU_STATUS_H
#define DLGPU_STATUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DLGPU_VERSION_MAJOR 0
#define DLGPU_VERSION_MINOR 2
#define DLGPU_VERSION_PATCH 0

/* Windows needs no mark: the same declarations serve the DLL and the static library. */
#if defined(__GNUC__) && !defined(_WIN32)
#define DLGPU_VISIBLE __attribute__((visibility("default")))
#else
#define DLGPU_VISIBLE
#endif

#ifdef __cplusplus
#define DLGPU_API extern "C" DLGPU_VISIBLE
#else
#define DLGPU_API DLGPU_VISIBLE
#endif

/* Inline for speed, and exported all the same, for bindings. */
#if defined(_WIN32) && defined(__cplusplus)
#define DLGPU_INLINE static inline /* MinGW's linker refuses C++'s copy beside the library's */
#else
#define DLGPU_INLINE DLGPU_API inline
#endif

#if !defined(DLGPU_WARN_IGNORED_STATUS)
#define DLGPU_NODISCARD
#elif defined(__clang__)
#define DLGPU_NODISCARD __attribute__((warn_unused_result))
#elif defined(__cplusplus) || (defined(__GNUC__) && __GNUC__ >= 11)
#define DLGPU_NODISCARD [[nodiscard]]
#else
#define DLGPU_NODISCARD
#endif

/* To GCC, that mark is an extension before C23. */
#if defined(DLGPU_WARN_IGNORED_STATUS) && defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpedantic"
#endif
typedef enum DLGPU_NODISCARD dlgpu_status {
  DLGPU_OK,
  DLGPU_ERR_UNAVAILABLE,   /* no such device, driver, compiler or library here */
  DLGPU_ERR_INVALID,       /* the caller's mistake; nothing was done */
  DLGPU_ERR_OUT_OF_MEMORY, /* host or device */
  DLGPU_ERR_UNSUPPORTED,   /* valid, but not on this device or back end */
  DLGPU_ERR_COMPILE,       /* the message holds the whole log */
  DLGPU_ERR_NOT_FOUND,     /* kernel, global, symbol or file */
  DLGPU_ERR_LIMIT,         /* past a limit of the device or a documented one of dlgpu */
  DLGPU_ERR_DEVICE_LOST,   /* lasting: only releasing still works */
  DLGPU_ERR_FORKED,        /* a driver was started before fork() */
  DLGPU_ERR_DRIVER         /* any other driver failure */
} dlgpu_status;
#if defined(DLGPU_WARN_IGNORED_STATUS) && defined(__GNUC__)
#pragma GCC diagnostic pop
#endif

/* The library's version, as "major.minor.patch". That of the headers is in the macros
 * DLGPU_VERSION_MAJOR, DLGPU_VERSION_MINOR and DLGPU_VERSION_PATCH. */
DLGPU_API const char *dlgpu_version(void);

/* The enumerator's name, such as "DLGPU_ERR_INVALID". Never NULL. */
DLGPU_API const char *dlgpu_status_name(dlgpu_status status);

/* This thread's last failure: the call, the cause and, where there is one, the remedy. Never NULL.
 * It stays valid until the thread's next failure; successes and destroy calls leave it alone. */
DLGPU_API const char *dlgpu_last_error(void);

/* The driver's own code behind dlgpu_last_error(), or 0 if no driver call failed. */
DLGPU_API int dlgpu_last_native_error(void);

/* Whether dlgpu_last_error() tells of a device that was lost to a failed assert in a kernel. */
DLGPU_API bool dlgpu_last_error_is_assertion(void);

typedef enum dlgpu_log_level {
  DLGPU_LOG_ERROR, /* every failed call */
  DLGPU_LOG_WARN,  /* something was worked around */
  DLGPU_LOG_INFO,  /* what was loaded, chosen and built */
  DLGPU_LOG_DEBUG  /* each step of discovery, before it is taken */
} dlgpu_log_level;

typedef void (*dlgpu_logger)(dlgpu_log_level level, const char *message, void *user);

/* Sends log messages to `log`, which may run on any thread and must not call dlgpu. It gets the
 * levels that the "log" setting asks for, or all of them if that is not set. With NULL, messages
 * go to standard error if "log" is set, and otherwise nowhere. */
DLGPU_API void dlgpu_set_logger(dlgpu_logger log, void *user);

/* Sets from code what the variable DLGPU_<KEY> sets from outside; the variable wins. A NULL value
 * restores the default. docs/settings.md lists the keys. Fails with DLGPU_ERR_INVALID for an
 * unknown key, a malformed value, or a setting that is read once and has been read. */
DLGPU_API dlgpu_status dlgpu_configure(const char *key, const char *value);

#endif
