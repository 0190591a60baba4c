/* Running a launch. The stream's own thread starts on the blocks, and hires others only if they
 * would be done sooner for it. */
#include "host/driver.h"

enum { WORTH_SHARING_NS = 20000, CHUNKS_FOR_EACH_CORE = 16, PAGE = 4096 };
/* Of blocks that run as one. What their threads keep should stay in the cache. */
enum { WIDE_ENOUGH = 256, WIDEST_JOINED = 1024, MOST_JOINED_BYTES = 128 << 10 };

typedef struct kernel_state {
  const dlg_host_kernel *code;
  atomic_size_t holds;            /* the kernel's, and each queued launch's */
  atomic_uint_least64_t block_ns; /* how long a block took last time; 0 if none has run */
} kernel_state;

struct dlg_host_launch {
  atomic_size_t *users;
  kernel_state *kernel;
  dlg_host_kernel code;
  dlg_host_block block; /* but for the group and the memory */
  dlg_checks *checks;   /* NULL unless it is checked */
  size_t cores;
  size_t block_count, chunk;
  unsigned most_joined;     /* blocks that run as one: a power of two */
  atomic_size_t next, done; /* blocks */
  atomic_size_t holds;      /* the stream's, and each helper's */
  dlg_host_stalls stalls;
  dlg_mutex lock;
  dlg_condition finished;
  void *args[]; /* and after them, their values */
};

static const dlg_host_calls CALLS = {dlg_host_take_turns, dlg_host_waits_in_vain, dlg_check_tag,
                                     dlg_check_access, dlg_check_arrive};

static bool may_wait(const dlg_host_launch *launch) {
  return launch->code.flags & DLG_MAY_WAIT_FOR_BLOCKS;
}

/* ---- Kernels ---- */

dlgpu_status dlg_host_kernel_open(const dlg_driver_context *context, void *module,
                                  const char *entry, size_t arg_count, dlg_driver_kernel *kernel) {
  enum { USUAL_BLOCK = 256 };
  (void)arg_count;
  const dlgpu_device *device = &context->device->info;
  const dlg_host_kernel *code = dlg_host_module_find(module, entry);
  if (!code) return dlg_fail(DLGPU_ERR_NOT_FOUND, "the compiled code lacks it");
  if (code->shared_bytes > device->max_shared_bytes)
    return dlg_fail(DLGPU_ERR_LIMIT, "its %llu bytes of shared memory are past the limit of %zu",
                    code->shared_bytes, device->max_shared_bytes);
  kernel_state *state = kernel->state = dlg_alloc(sizeof *state);
  if (!state) return dlg_no_memory();
  state->code = kernel->handle = (void *)code;
  atomic_init(&state->holds, 1);
  kernel->max_block_threads = device->max_block_threads;
  kernel->best_block_threads = USUAL_BLOCK;
  kernel->shared_bytes = (size_t)code->shared_bytes;
  kernel->private_bytes = (size_t)code->kept_bytes;
  return DLGPU_OK;
}

static void release_kernel(kernel_state *state) {
  if (atomic_fetch_sub(&state->holds, 1) == 1) dlg_release(state);
}

void dlg_host_kernel_close(dlg_driver_kernel *kernel) {
  release_kernel(kernel->state);
}

/* ---- A launch's own copy ---- */

/* Long rows are read in the order of memory, and take fewer starts of a loop. */
static unsigned count_most_joined(const dlg_host_launch *launch) {
  const dlg_host_block *block = &launch->block;
  if (!(launch->code.flags & DLG_JOINS_BLOCKS) || block->size[0] >= WIDE_ENOUGH) return 1;
  size_t most = dlg_min(dlg_min(launch->chunk, block->groups[0]), WIDEST_JOINED / block->size[0]);
  most = dlg_min(most,
                 MOST_JOINED_BYTES / dlg_max((size_t)launch->code.kept_bytes, 1) / block->threads);
  unsigned count = 1;
  while (count <= most / 2)
    count *= 2;
  return count;
}

static void keep_shape(const dlg_launch *given, dlg_host_launch *launch) {
  dlg_host_block *block = &launch->block;
  block->rank = given->rank;
  block->threads = 1;
  launch->block_count = 1;
  for (int axis = 0; axis < 3; axis++) {
    block->offset[axis] = given->offset[axis];
    block->groups[axis] = (unsigned)given->groups[axis];
    block->threads *= block->size[axis] = (unsigned)given->block[axis];
    /* No machine would live to see the end of so many. */
    if (__builtin_mul_overflow(launch->block_count, given->groups[axis], &launch->block_count))
      launch->block_count = SIZE_MAX / 2;
  }
  block->is_first = true;
  block->calls = &CALLS;
  block->dynamic_bytes = given->shared_bytes;
  launch->chunk = may_wait(launch)
                      ? 1
                      : dlg_max(launch->block_count / (CHUNKS_FOR_EACH_CORE * launch->cores), 1);
  launch->most_joined = count_most_joined(launch);
  launch->chunk -= launch->chunk % launch->most_joined;
  /* The extra warp keeps the arrays of a usual block from all falling into one set of the cache. */
  block->pitch =
      (unsigned)dlg_round_up((size_t)block->threads * launch->most_joined, DLG_LANES) + DLG_LANES;
}

dlg_host_launch *dlg_host_launch_new(const dlg_device *device, const dlg_launch *given,
                                     atomic_size_t *users) {
  size_t size = given->count * sizeof(void *);
  for (size_t i = 0; i < given->count; i++)
    size += dlg_round_up(given->sizes[i], sizeof(void *));
  dlg_host_launch *launch = dlg_alloc(sizeof *launch + size);
  if (!launch) return NULL;
  char *values = (char *)(launch->args + given->count);
  for (size_t i = 0; i < given->count; values += dlg_round_up(given->sizes[i++], sizeof(void *)))
    launch->args[i] = memcpy(values, given->values[i], given->sizes[i]);
  launch->kernel = given->kernel->state;
  launch->code = *launch->kernel->code;
  launch->cores = launch->code.flags & DLG_IS_CHECKED ? 1 : device->info.compute_units;
  launch->block.args = launch->args;
  keep_shape(given, launch);
  atomic_fetch_add(&launch->kernel->holds, 1);
  atomic_fetch_add(launch->users = users, 1);
  atomic_init(&launch->holds, 1);
  dlg_mutex_init(&launch->lock);
  dlg_condition_init(&launch->finished);
  if (!(launch->code.flags & DLG_IS_CHECKED)) return launch;
  launch->checks = dlg_checks_new(&launch->code, launch->block_count);
  if (launch->checks && (launch->block.checker = dlg_checker_new(launch->checks))) return launch;
  dlg_host_launch_release(launch);
  return NULL;
}

void dlg_host_launch_release(dlg_host_launch *launch) {
  if (atomic_fetch_sub(&launch->holds, 1) != 1) return;
  release_kernel(launch->kernel);
  dlg_release(launch->block.checker);
  dlg_checks_release(launch->checks);
  atomic_size_t *users = launch->users;
  dlg_release(launch);
  atomic_fetch_sub(users, 1);
}

/* Points the block into `scratch`, and returns how much of it that takes. */
static size_t share_out(const dlg_host_launch *launch, uintptr_t scratch, dlg_host_block *block) {
  unsigned char **const areas[] = {&block->shared, &block->dynamic, &block->kept, &block->large};
  const uint64_t sizes[] = {launch->code.shared_bytes, launch->block.dynamic_bytes,
                            launch->code.kept_bytes * launch->block.pitch,
                            launch->code.large_bytes};
  size_t used = 0;
  for (size_t i = 0; i < DLG_COUNT(areas); used += dlg_round_up((size_t)sizes[i++], PAGE))
    *areas[i] = (unsigned char *)(scratch + used);
  return used;
}

size_t dlg_host_scratch_bytes(const dlg_host_launch *launch) {
  return share_out(launch, 0, &(dlg_host_block){0});
}

/* ---- How floats are rounded ---- */

/* A thread inherits its mode, and a program that was linked with -ffast-math flushes denormals. */
#ifdef __x86_64__
enum { USUAL_MODE = 0x1f80, FLUSH = 0x8040 };

static uint64_t swap_float_mode(uint64_t mode) {
  uint64_t before = __builtin_ia32_stmxcsr();
  __builtin_ia32_ldmxcsr((unsigned)mode);
  return before;
}
#else
enum { USUAL_MODE = 0, FLUSH = 1 << 24 };

static uint64_t swap_float_mode(uint64_t mode) {
  uint64_t before;
  __asm__ volatile("mrs %0, fpcr\n\tmsr fpcr, %1" : "=&r"(before) : "r"(mode));
  return before;
}
#endif

static uint64_t float_mode_for(const dlg_host_kernel *code) {
  return USUAL_MODE | (code->flags & DLG_FLUSHES_DENORMALS ? FLUSH : 0);
}

/* ---- Running ---- */

static bool has_failed(const dlg_host_launch *launch) {
  return __atomic_load_n(launch->block.failure, __ATOMIC_RELAXED);
}

/* Runs this block, and those that can join it, of `left` in all. Returns how many that is. */
static unsigned run_joined(const dlg_host_launch *launch, const dlg_host_block *block,
                           size_t left) {
  unsigned count = launch->most_joined, x = block->group[0];
  while (x & (count - 1) || count > dlg_min(left, block->groups[0] - x))
    count /= 2;
  if (count == 1) {
    launch->code.run(block);
    return 1;
  }
  dlg_host_block wide = *block;
  wide.group[0] /= count;
  wide.size[0] *= count;
  wide.threads *= count;
  launch->code.run(&wide);
  return count;
}

static void run_blocks(const dlg_host_launch *launch, dlg_host_block *block, size_t first,
                       size_t end) {
  size_t row = first / block->groups[0];
  unsigned *group = block->group;
  group[0] = (unsigned)(first % block->groups[0]);
  group[1] = (unsigned)(row % block->groups[1]);
  group[2] = (unsigned)(row / block->groups[1]);
  for (unsigned count = 1; first < end && !has_failed(launch); first += count) {
    if (block->checker)
      dlg_check_block(block, first);
    else
      count = run_joined(launch, block, end - first);
    block->is_first = false;
    group[0] += count - 1;
    for (int axis = 0; axis < 3 && ++group[axis] == block->groups[axis]; axis++)
      group[axis] = 0;
  }
}

static size_t take_the_rest(dlg_host_launch *launch) {
  size_t first = atomic_exchange(&launch->next, launch->block_count);
  return launch->block_count - dlg_min(first, launch->block_count);
}

/* Returns how many blocks it took, which is 0 once there are none left. Only who holds a block may
 * look at the failure record, since the stream may be gone when all are done. */
static size_t run_chunk(dlg_host_launch *launch, dlg_host_block *block) {
  size_t first = atomic_fetch_add(&launch->next, launch->chunk);
  if (first >= launch->block_count) return 0;
  size_t count = dlg_min(launch->chunk, launch->block_count - first);
  dlg_host_worker self = {.stalls = &launch->stalls, .checker = block->checker};
  block->worker = &self;
  if (may_wait(launch)) atomic_fetch_add(&launch->stalls.running, 1);
  uint64_t callers_mode = swap_float_mode(float_mode_for(&launch->code));
  run_blocks(launch, block, first, first + count);
  swap_float_mode(callers_mode);
  if (may_wait(launch)) atomic_fetch_sub(&launch->stalls.running, 1);
  block->worker = NULL;
  if (has_failed(launch)) count += take_the_rest(launch);
  atomic_fetch_add(&launch->done, count);
  return count;
}

/* One that finds no memory leaves the blocks to the others. */
static void help(void *argument) {
  dlg_host_launch *launch = argument;
  dlg_host_block block = launch->block;
  size_t size = dlg_host_scratch_bytes(launch);
  void *scratch = size ? dlg_pages_alloc(size) : NULL;
  share_out(launch, (uintptr_t)scratch, &block);
  if (launch->checks) block.checker = dlg_checker_new(launch->checks);
  while ((scratch || !size) && (block.checker || !launch->checks) && run_chunk(launch, &block)) {
  }
  dlg_lock(&launch->lock);
  dlg_wake_all(&launch->finished);
  dlg_unlock(&launch->lock);
  dlg_release(block.checker);
  dlg_pages_release(scratch);
  dlg_host_launch_release(launch);
}

static void hire_helpers(dlg_host_launch *launch) {
  size_t wanted = dlg_min(may_wait(launch) ? DLG_RESIDENT_BLOCKS : launch->cores,
                          dlg_divide_up(launch->block_count, launch->chunk));
  for (size_t i = 1; i < wanted && atomic_load(&launch->next) < launch->block_count; i++) {
    atomic_fetch_add(&launch->holds, 1);
    if (dlg_host_hire(help, launch)) continue;
    atomic_fetch_sub(&launch->holds, 1);
    return;
  }
}

static void await_helpers(dlg_host_launch *launch) {
  if (dlg_host_spin_until(&launch->done, launch->block_count)) return;
  dlg_lock(&launch->lock);
  while (atomic_load(&launch->done) < launch->block_count)
    dlg_wait(&launch->finished, &launch->lock);
  dlg_unlock(&launch->lock);
}

void dlg_host_launch_run(dlg_host_launch *launch, void *scratch, dlg_failure_record *record) {
  launch->block.failure = (unsigned *)record;
  dlg_host_block block = launch->block;
  share_out(launch, (uintptr_t)scratch, &block);
  uint64_t start = dlg_now_ns(),
           block_ns = atomic_load_explicit(&launch->kernel->block_ns, memory_order_relaxed);
  bool has_hired =
      may_wait(launch) || !block_ns || launch->block_count > WORTH_SHARING_NS / block_ns;
  if (has_hired) hire_helpers(launch);
  size_t own = 0;
  for (size_t count; (count = run_chunk(launch, &block)); own += count) {
    if (has_hired || dlg_now_ns() - start < WORTH_SHARING_NS) continue;
    has_hired = true;
    hire_helpers(launch);
  }
  if (own)
    atomic_store_explicit(&launch->kernel->block_ns, (dlg_now_ns() - start) / own + 1,
                          memory_order_relaxed);
  await_helpers(launch);
}
