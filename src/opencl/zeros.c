/* Keeps a driver from knowing, while it compiles, that an operand of real arithmetic is zero.
 *
 *     y = a * b;            y = (work_dim > 3 ? -a : a) * (work_dim > 4 ? -b : b);
 *
 * Such a driver takes 0 * x for 0, and x + 0 for x. A zero may come of any folding or unrolling, so
 * no edit of the text can find them all. But the driver's binary holds the program as SPIR-V, from
 * before it is optimised, and there every operation and its types are plain to see. */
#include "opencl/driver.h"

/* From the specifications of SPIR-V and of its instructions for OpenCL. */
enum { MAGIC = 0x07230203, HEADER_WORDS = 5, BOUND_WORD = 3, MOST_WORDS = 0xFFFF };
enum { INPUT_STORAGE = 1, BUILT_IN = 11, WORK_DIM = 30, LAST_REAL_FUNCTION = 110 };
enum {
  OP_EXT_INST = 12,
  OP_ENTRY_POINT = 15,
  OP_TYPE_VOID = 19,
  OP_TYPE_BOOL = 20,
  OP_TYPE_INT = 21,
  OP_TYPE_FLOAT = 22,
  OP_TYPE_VECTOR = 23,
  OP_TYPE_POINTER = 32,
  OP_LAST_TYPE = 39,
  OP_CONSTANT = 43,
  OP_FUNCTION = 54,
  OP_VARIABLE = 59,
  OP_LOAD = 61,
  OP_DECORATE = 71,
  OP_F_NEGATE = 127,
  OP_F_ADD = 129,
  OP_F_SUB = 131,
  OP_F_MUL = 133,
  OP_F_DIV = 136,
  OP_F_REM = 140,
  OP_F_MOD = 141,
  OP_VECTOR_TIMES_SCALAR = 142,
  OP_DOT = 148,
  OP_SELECT = 169,
  OP_U_GREATER_THAN = 172
};

/* Each operand has a test of its own, or the driver would move the operation into the choice. */
enum { MOST_OPERANDS = 3, LONGEST_OPERATION = 5 + MOST_OPERANDS };

/* What we declare. Their ids follow the module's own. */
enum { BOOL, UINT, UINT_POINTER, DIMENSIONS, FIRST_LIMIT, OWN_IDS = FIRST_LIMIT + MOST_OPERANDS };

typedef struct editor {
  dlg_text out;
  uint32_t bound, next_id;
  uint32_t *real_type; /* by id: of a real value its type, of a real type itself, and else 0 */
  bool has_decorated, has_declared;
} editor;

static void put(editor *e, const uint32_t *words, size_t count) {
  dlg_text_append(&e->out, (const char *)words, count * sizeof *words);
}

static void emit(editor *e, uint32_t *words, size_t count) {
  words[0] |= (uint32_t)count << 16;
  put(e, words, count);
}

#define EMIT(e, ...) \
  emit(e, (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))

static uint32_t real_type_of(const editor *e, uint32_t id) {
  return id < e->bound ? e->real_type[id] : 0;
}

/* An instruction that gives a value starts with its type and its id. */
static void note_reals(editor *e, unsigned op, const uint32_t *words, size_t count) {
  if (count < 3 || words[1] >= e->bound) return;
  if (op == OP_TYPE_FLOAT || (op == OP_TYPE_VECTOR && real_type_of(e, words[2])))
    e->real_type[words[1]] = words[1];
  else if (words[1] && real_type_of(e, words[1]) == words[1] && words[2] < e->bound)
    e->real_type[words[2]] = words[1];
}

/* The driver's linker merges a type that the module has already. */
static void declare(editor *e) {
  uint32_t own = e->bound;
  EMIT(e, OP_TYPE_BOOL, own + BOOL);
  EMIT(e, OP_TYPE_INT, own + UINT, 32, 0);
  EMIT(e, OP_TYPE_POINTER, own + UINT_POINTER, INPUT_STORAGE, own + UINT);
  EMIT(e, OP_VARIABLE, own + UINT_POINTER, own + DIMENSIONS, INPUT_STORAGE);
  for (uint32_t i = 0; i < MOST_OPERANDS; i++)
    EMIT(e, OP_CONSTANT, own + UINT, own + FIRST_LIMIT + i, 3 + i);
}

static uint32_t hidden(editor *e, uint32_t value, uint32_t position) {
  uint32_t own = e->bound, type = real_type_of(e, value);
  if (!type) return value;
  uint32_t dimensions = e->next_id++, never = e->next_id++, other = e->next_id++;
  EMIT(e, OP_LOAD, own + UINT, dimensions, own + DIMENSIONS);
  EMIT(e, OP_U_GREATER_THAN, own + BOOL, never, dimensions, own + FIRST_LIMIT + position);
  EMIT(e, OP_F_NEGATE, type, other, value);
  EMIT(e, OP_SELECT, type, e->next_id, never, other, value);
  return e->next_id++;
}

/* Where the operands of real arithmetic start, or 0 for any other instruction. */
static size_t first_operand(const editor *e, unsigned op, const uint32_t *words, size_t count) {
  switch (op) {
  case OP_F_ADD:
  case OP_F_SUB:
  case OP_F_MUL:
  case OP_F_DIV:
  case OP_F_REM:
  case OP_F_MOD:
  case OP_VECTOR_TIMES_SCALAR:
  case OP_DOT: return 3;
  case OP_EXT_INST:
    return count > 5 && real_type_of(e, words[1]) && words[4] <= LAST_REAL_FUNCTION ? 5 : 0;
  default: return 0;
  }
}

static void copy_instruction(editor *e, unsigned op, const uint32_t *words, size_t count) {
  size_t first = first_operand(e, op, words, count);
  if (first && count <= first + MOST_OPERANDS) {
    uint32_t changed[LONGEST_OPERATION];
    for (size_t i = 0; i < count; i++)
      changed[i] = i < first ? words[i] : hidden(e, words[i], (uint32_t)(i - first));
    put(e, changed, count);
  } else if (op == OP_ENTRY_POINT && count < MOST_WORDS) {
    /* It lists the inputs that its kernel reads. */
    put(e, &(uint32_t){words[0] + (1U << 16)}, 1);
    put(e, words + 1, count - 1);
    put(e, &(uint32_t){e->bound + DIMENSIONS}, 1);
  } else {
    put(e, words, count);
  }
}

/* False if they are not whole instructions. */
static bool copy_instructions(editor *e, const uint32_t *words, const uint32_t *end) {
  for (size_t count; words < end; words += count) {
    unsigned op = words[0] & 0xFFFF;
    count = words[0] >> 16;
    if (!count || count > (size_t)(end - words)) return false;
    if (!e->has_decorated && op >= OP_TYPE_VOID && op <= OP_LAST_TYPE) {
      EMIT(e, OP_DECORATE, e->bound + DIMENSIONS, BUILT_IN, WORK_DIM);
      e->has_decorated = true;
    }
    if (!e->has_declared && op == OP_FUNCTION) {
      declare(e);
      e->has_declared = true;
    }
    note_reals(e, op, words, count);
    copy_instruction(e, op, words, count);
  }
  return true;
}

/* ---- The binary around it ---- */

/* Where the word is first found at a multiple of `step`, or else `size`. */
static size_t find_word(const char *bytes, size_t size, size_t step, uint32_t word) {
  for (size_t at = 0; at + sizeof word <= size; at += step)
    if (!memcmp(bytes + at, &word, sizeof word)) return at;
  return size;
}

static void set_word(dlg_text *text, size_t at, size_t value) {
  memcpy(text->data + at, &(uint32_t){(uint32_t)value}, sizeof(uint32_t));
}

static dlgpu_status unreadable(const dlg_device *device) {
  return dlg_fail(DLGPU_ERR_UNSUPPORTED,
                  "the driver of %s gets arithmetic with a constant zero wrong, and dlgpu cannot "
                  "mend that in the binaries of version %s",
                  device->info.name, device->info.driver_version);
}

/* The driver's own head, which has the module's size, and then the module. */
dlgpu_status dlg_opencl_hide_zeros(const dlg_device *device, dlg_compiled *compiled) {
  const char *code = compiled->code;
  size_t head = find_word(code, compiled->size, 1, MAGIC), bytes = compiled->size - head;
  size_t size_at = find_word(code, head, sizeof(uint32_t), (uint32_t)bytes);
  if (size_at == head || bytes % sizeof(uint32_t) || bytes < HEADER_WORDS * sizeof(uint32_t))
    return unreadable(device);
  uint32_t *words = dlg_arena_alloc(&compiled->arena, bytes);
  if (!words) return dlg_no_memory();
  memcpy(words, code + head, bytes);
  editor e = {.bound = words[BOUND_WORD], .next_id = words[BOUND_WORD] + OWN_IDS};
  e.real_type = dlg_arena_array(&compiled->arena, e.bound, sizeof *e.real_type);
  if (!e.real_type) return dlg_no_memory();
  dlg_text_append(&e.out, code, head);
  put(&e, words, HEADER_WORDS);
  bool is_whole = copy_instructions(&e, words + HEADER_WORDS, words + bytes / sizeof *words);
  if (!is_whole || e.next_id == e.bound + OWN_IDS) {
    dlg_text_release(&e.out);
    return is_whole ? DLGPU_OK : unreadable(device);
  }
  if (!e.out.failed) {
    set_word(&e.out, size_at, e.out.length - head);
    set_word(&e.out, head + BOUND_WORD * sizeof *words, e.next_id);
  }
  compiled->size = e.out.length;
  compiled->code = dlg_text_finish(&e.out, &compiled->arena);
  return compiled->code ? DLGPU_OK : dlg_no_memory();
}
