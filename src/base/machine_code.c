/* Finds the fault of base/recursion.h in code that has been assembled already.
 *
 * Nothing in a cubin's tables tells of it, so this reads the instructions. NVIDIA does not document
 * them: these facts are what its disassembler shows, from sm_70 to sm_121. A kernel that was
 * assembled as a whole has its functions behind it, in its own section. */
#include "base/recursion.h"

enum { INSTRUCTION_BYTES = 16, VOLTA = 70, HOPPER = 90 };

/* An instruction's low nine bits. The next three tell the forms of its operands. */
enum {
  VOTE = 0x006,
  FIRST_UNIFORM = 0x080, /* these work on registers that a warp has only once */
  UNIFORM_MOVE = 0x082,
  UNIFORM_LOAD = 0x0b9,
  LAST_UNIFORM = 0x0bf,
  NOTHING = 0x118, /* what a __syncwarp becomes where the warp is taken to be whole */
  BARRIER = 0x11d,
  CALL = 0x144,
  BRANCH = 0x147,
  WARP_SYNC = 0x148,
  SAVE_MEETING = 0x155, /* sets aside the record of the lanes that wait for this one */
  SHUFFLE = 0x189,
  MATCH = 0x1a1,
  REDUCE = 0x1c4
};

typedef struct code {
  dlg_bytes bytes;
  size_t count;
  unsigned arch;
} code;

static uint64_t word_at(const code *all, size_t at) {
  return dlg_field(all->bytes, at * INSTRUCTION_BYTES, 8);
}

static unsigned operation_at(const code *all, size_t at) {
  return word_at(all, at) & 0x1ff;
}

/* Where a call or a branch leads, or SIZE_MAX if the instruction is not one to a fixed place. */
static size_t target_of(const code *all, size_t at, unsigned operation) {
  enum { THROUGH_REGISTER = 0x344 };
  uint64_t word = word_at(all, at);
  if (operation_at(all, at) != operation || (word & 0xfff) == THROUGH_REGISTER) return SIZE_MAX;
  int64_t quarters = (int64_t)word >> 34;
  if (all->arch >= HOPPER) quarters = quarters * 256 + (int64_t)(word >> 16 & 0xff);
  size_t target = at + 1 + (size_t)(quarters / 4);
  return target < all->count ? target : SIZE_MAX;
}

/* The lanes that wait can get away only while their record is set aside. */
static bool sets_lanes_aside(const code *all) {
  enum { NO_REGISTER = 0xff };
  for (size_t at = 0; at < all->count; at++)
    if (operation_at(all, at) == SAVE_MEETING && (word_at(all, at) >> 16 & 0xff) != NO_REGISTER)
      return true;
  return false;
}

/* What is known of each instruction. A function reaches up to the next one that is called. */
enum { INSIDE, UNSEEN, ENTERED, LEFT };

/* The first call in the function at `start` that leads to a circle, or SIZE_MAX. */
static size_t call_to_circle(const code *all, unsigned char *states, size_t start, size_t chain) {
  states[start] = ENTERED;
  for (size_t at = start; at == start || (at < all->count && states[at] == INSIDE); at++) {
    size_t callee = target_of(all, at, CALL);
    if (callee == SIZE_MAX || states[callee] == LEFT) continue;
    if (states[callee] == ENTERED || chain > DLG_LONGEST_CHAIN ||
        call_to_circle(all, states, callee, chain + 1) != SIZE_MAX)
      return at;
  }
  states[start] = LEFT;
  return SIZE_MAX;
}

static dlgpu_status find_recursive_call(dlg_arena *arena, const code *all, size_t *out) {
  unsigned char *states = dlg_arena_alloc(arena, all->count);
  if (!states) return dlg_no_memory();
  for (size_t at = 0; at < all->count; at++)
    if (target_of(all, at, CALL) != SIZE_MAX) states[target_of(all, at, CALL)] = UNSEEN;
  *out = call_to_circle(all, states, 0, 0);
  return DLGPU_OK;
}

static size_t start_of_loops_around(const code *all, size_t first) {
  for (size_t at = all->count; at-- > first;)
    first = dlg_min(first, target_of(all, at, BRANCH));
  return first;
}

static size_t start_of_padding(const code *all) {
  size_t end = all->count;
  while (end && operation_at(all, end - 1) == NOTHING)
    end--;
  return end;
}

/* Constants are put in the uniform registers in any code, also where the warp may be in parts. */
static bool needs_whole_warp(unsigned operation) {
  if (operation >= FIRST_UNIFORM && operation <= LAST_UNIFORM)
    return operation != UNIFORM_MOVE && operation != UNIFORM_LOAD;
  return operation == VOTE || operation == NOTHING || operation == BARRIER ||
         operation == SHUFFLE || operation == MATCH || operation == REDUCE;
}

/* To be safe, all that lies behind the call counts as running after it. */
static bool trusts_warp_after(const code *all, size_t call) {
  bool has_met = false;
  for (size_t at = start_of_loops_around(all, call), end = start_of_padding(all); at < end; at++) {
    unsigned operation = operation_at(all, at);
    if (!has_met && needs_whole_warp(operation)) return true;
    has_met = operation == WARP_SYNC || (has_met && operation != CALL && operation != BRANCH);
  }
  return false;
}

dlgpu_status dlg_cubin_find_unsound(dlg_arena *arena, dlg_bytes cubin, const char **kernel) {
  *kernel = NULL;
  unsigned arch = dlg_cubin_arch(cubin);
  for (size_t i = 0; arch >= VOLTA && !*kernel && i < dlg_cubin_sections(cubin); i++) {
    const char *name = dlg_cubin_section_named(cubin, i, ".text.");
    dlg_bytes content = dlg_cubin_section(cubin, i);
    code all = {content, content.size / INSTRUCTION_BYTES, arch};
    size_t call = SIZE_MAX;
    if (name && sets_lanes_aside(&all)) DLG_TRY(find_recursive_call(arena, &all, &call));
    if (call != SIZE_MAX && trusts_warp_after(&all, call)) *kernel = name;
  }
  return DLGPU_OK;
}
