/* What the fakes share: calls, objects, memory and queues. One lock guards all of it, and
 * everything here but fake_enter and fake_exports expects it to be held. */
#ifndef FAKE_COMMON_H
#define FAKE_COMMON_H

#include "fake/fake.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>

typedef struct fake_state {
  fake_fault fault;
  size_t faults_met, call_count, pending, live[FAKE_KIND_COUNT];
  struct {
    char name[48];
    size_t count;
  } calls[128];
  uint64_t memory_used[FAKE_MAX_DEVICES];
  bool is_lost[FAKE_MAX_DEVICES];
  fake_launch last_launch;
  pid_t process;
} fake_state;

/* ---- Calls ---- */

void fake_lock(void);
void fake_unlock(void);

/* Locks, counts a call of the function "fake_NAME", and returns the code it is to fail with. */
int fake_enter(fake_driver *driver, const char *function);
void fake_leave(const int *fault);
/* Opens a driver function: it holds the lock until it returns, and has `fault` in scope. */
#define FAKE_ENTER(driver) \
  __attribute__((cleanup(fake_leave))) int fault = fake_enter(driver, __func__)

/* Records a misuse by the present call. */
void fake_violation(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define FAKE_REFUSE(code, ...) (fake_violation(__VA_ARGS__), code)

/* Overwrites the present call's answer, if the driver is to lie about it. */
static inline void fake_tell(const fake_driver *driver, const char *function, unsigned what,
                             void *answer, size_t size) {
  const fake_lie *lie = &driver->lie;
  if (!lie->call || strcmp(lie->call, function + strlen("fake_")) != 0 || lie->what != what) return;
  for (size_t i = 0; i < size; i++)
    ((unsigned char *)answer)[i] = (unsigned char)(lie->value >> i % 8 * 8);
}
#define FAKE_TELL(driver, ...) fake_tell(driver, __func__, __VA_ARGS__)

/* Exports fake_NAME as NAME. An indirect function is chosen at each dlsym, and may choose NULL:
 * so one build can play a driver that lacks any symbol. */
bool fake_exports(const fake_driver *driver, const char *name);
#ifdef __GLIBC__
#define FAKE_EXPORT(driver, name)                                           \
  __attribute__((used)) static __typeof__(fake_##name) *pick_##name(void) { \
    return fake_exports(driver, #name) ? fake_##name : NULL;                \
  }                                                                         \
  __typeof__(fake_##name)(name) __attribute__((ifunc("pick_" #name), visibility("default")));
#else /* There are none, so it is always there, as a jump for x86-64. */
#define FAKE_EXPORT(driver, name)                                                        \
  __attribute__((used)) static __typeof__(fake_##name) *const keep_##name = fake_##name; \
  __attribute__((naked, visibility("default"))) void jump_##name(void) __asm__(#name);   \
  void jump_##name(void) {                                                               \
    __asm__("jmp fake_" #name);                                                          \
  }
#endif

/* Zeroed, and never freed: a stale handle is recognized, and never names a newer object. */
void *fake_keep(size_t size) __attribute__((returns_nonnull));

/* ---- Objects ---- */

/* The first member of whatever a handle points to. */
typedef struct fake_object {
  fake_kind kind;
  fake_driver *driver;
  size_t device;
  struct fake_object *context; /* a context's is itself */
  size_t references;           /* by the caller */
  size_t uses;                 /* by queued commands */
} fake_object;

fake_object *fake_context_create(fake_driver *driver, size_t device, size_t size);
void *fake_create(fake_object *context, fake_kind kind, size_t size);
/* Whether this is a live object of the kind, and of `context` unless that is NULL. If not, that is
 * a violation. */
bool fake_check(const void *handle, fake_kind kind, const fake_object *context);
void fake_release(void *handle);
void fake_end_use(fake_object *object);
bool fake_is_lost(const fake_object *object);

uint64_t fake_device_memory(const fake_driver *driver, size_t device);

/* ---- Memory ---- */

typedef struct fake_buffer {
  fake_object object;
  unsigned char *bytes;
  size_t size;
  bool is_committed; /* counted against its device's memory */
  bool is_pinned;
  unsigned char *mirror; /* the caller's copy, which agrees only after a map or an unmap */
  size_t maps;
} fake_buffer;

fake_buffer *fake_buffer_create(fake_object *context, size_t size, size_t object_size);
/* False if the device has no room. */
bool fake_buffer_commit(fake_buffer *buffer);

/* Where a command reads or writes. Ordinary host memory has no buffer. */
typedef struct fake_place {
  fake_buffer *buffer;
  unsigned char *bytes;
  size_t pitch;
} fake_place;

/* ---- Kernels ---- */

/* False if the launch cannot hold another argument. A NULL value leaves zeros. */
bool fake_launch_add(fake_launch *launch, const void *value, size_t size);

/* ---- Queues ---- */

typedef struct fake_queue {
  fake_object object;
  struct fake_command *first, *last;
  uint64_t queued, flushed, done; /* serial numbers, which all queues draw from one count */
  bool needs_flush, is_timed;
  unsigned polls;
  struct fake_queue *next;
} fake_queue;

/* Reached when the queue has run the command with this serial number. */
typedef struct fake_point {
  fake_queue *queue;
  uint64_t serial;
} fake_point;

typedef struct fake_event {
  fake_object object;
  fake_point point;
  bool is_timed;
  bool fails;
  bool is_only_polled; /* OpenCL: seen to be complete, and not waited for since */
} fake_event;

typedef enum fake_action {
  FAKE_MARK,
  FAKE_COPY,
  FAKE_FILL,
  FAKE_LAUNCH,
  FAKE_MAP,
  FAKE_UNMAP
} fake_action;

typedef struct fake_command {
  fake_action action;
  fake_point after; /* of another queue, or all zero */
  fake_place to, from;
  size_t width, rows;
  unsigned char pattern[128];
  size_t pattern_size;
  fake_launch launch;
  void (*call)(const struct fake_command *self, bool is_lost); /* it runs after a loss too */
  void (*function)(void);                                      /* these two are for it */
  void *user;
  fake_object *program;
  fake_place pointers[FAKE_MAX_PARAMS]; /* for each argument that points into a buffer */
  uint64_t serial;
  struct fake_command *next;
} fake_command;

fake_queue *fake_queue_create(fake_object *context);
/* Checks the command's ranges and copies it. False after a violation. */
bool fake_enqueue(fake_queue *queue, const fake_command *command);
/* Reached only once the queue's `done` is set to it. */
fake_point fake_gate(void);
fake_point fake_queue_end(fake_queue *queue);
/* Runs what the point needs, and nothing else. */
void fake_wait(fake_point point);
/* Whether the point is reached. Flushed work runs once it has been asked about a few times. */
bool fake_poll(fake_point point);

/* Completes a launch of "add" with what it reads and writes, then checks every range. */
bool fake_command_prepare(fake_command *command);
/* Calls `visit` with each object that the command needs alive. */
void fake_command_each_use(const fake_command *command, void (*visit)(fake_object *));
/* Whether one writes bytes that the other reads or writes. */
bool fake_commands_conflict(const fake_command *a, const fake_command *b);
void fake_command_run(const fake_command *command, const fake_object *queue);

#endif
