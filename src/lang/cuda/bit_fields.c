/* Bit-fields, which OpenCL C lacks. Those in a row become one field, a struct of the bytes that
 * they lie in, and each access shifts and masks only the bytes that it needs.
 *
 *     unsigned a : 3, b : 9;          struct { uchar b0, b1; } bits;
 *     s.b                             (s.bits.b0 | s.bits.b1 << 8) >> 3 & 511
 *
 * They are placed as nvcc has it on Linux: from the lowest bit up, and in the next unit of their
 * type if they would not fit in this one. */
#include "lang/cuda/parser.h"

enum { BYTE = 8, BYTE_MASK = 0xff };

typedef struct bit_field {
  ir_field field; /* no record lists it */
  ir_field *row;
  size_t first, width; /* in bits, from the start of the row */
} bit_field;

/* What is known of a node that stands for a bit-field. */
typedef struct access {
  const bit_field *bits;
  ir_node *row; /* the place; NULL for the result of an assignment */
} access;

static const bit_field *bit_field_for(ir_compiler *c, const ir_field *field) {
  return *dlg_ir_slot(c, &c->cuda->has_bit_fields, field, 0);
}

const ir_list *dlg_cu_bit_fields_in(const ir_field *field) {
  const ir_record *row = field->type->record;
  return row && row->cuda->bit_fields.count ? &row->cuda->bit_fields : NULL;
}

/* ---- Declaring and placing ---- */

static ir_field *open_row(ir_compiler *c, ir_record *record, const dlg_token *at) {
  ir_field *last = record->fields.count ? record->fields.items[record->fields.count - 1] : NULL;
  if (last && dlg_cu_bit_fields_in(last)) return last;
  ir_record *row = dlg_cu_new_record(c, IR_RECORD, at, "bits");
  row->cuda->scope = dlg_cu_new_scope(c, NULL);
  return dlg_ir_add_field(c, record, at, dlg_ir_format(c, "__bits%zu", record->fields.count),
                          row->type);
}

void dlg_cu_add_bit_field(ir_compiler *c, const dlg_token *name, const ir_type *type,
                          const cu_specifiers *specifiers) {
  ir_record *record = c->here.scope->record;
  const dlg_token *colon = dlg_parse_expect(c, ":"), *at = name ? name : colon;
  uint64_t width = dlg_cu_read_constant(c)->integer;
  cu_specifiers all = *specifiers;
  dlg_cu_read_attributes(c, &all);
  if (!dlg_ir_is_integer(type)) ir_error(c, at, "a bit-field must be an integer");
  if (name && !width) ir_error(c, at, "a bit-field with a name needs a width");
  if (width > BYTE * dlg_ir_size(type)) ir_refuse(c, at, "a bit-field that is wider than its type");
  if (record->is_union) ir_refuse(c, at, "a bit-field that is a union's own member");
  if (all.alignment || all.is_packed || (all.flags & CU_IS_MUTABLE) ||
      (type->qualifiers & IR_VOLATILE) || !(dlg_parse_sees(c, ",") || dlg_parse_sees(c, ";")))
    ir_refuse(c, at, "a bit-field that is volatile or mutable, or has an attribute or a default,");
  bit_field *added = dlg_ir_alloc(c, sizeof *added);
  *added = (bit_field){
      .field = {.at = at, .name = name ? name->symbol->text : NULL, .type = type, .owner = record},
      .row = open_row(c, record, at),
      .width = (size_t)width};
  c->cuda->has_bit_fields = true;
  *dlg_ir_slot(c, &c->cuda->has_bit_fields, &added->field, 0) = added;
  dlg_ir_push(c, &added->row->type->record->cuda->bit_fields, &added->field);
  if (name) dlg_cu_bind(c, record->cuda->scope, name->symbol, CU_NAMES_FIELD, name, &added->field);
}

void dlg_cu_place_bit_fields(ir_compiler *c, const ir_field *field, size_t offset) {
  ir_record *row = field->type->record, *record = field->owner;
  size_t start = BYTE * offset, end = start;
  for (size_t i = 0; i < row->cuda->bit_fields.count; i++) {
    bit_field *each = row->cuda->bit_fields.items[i];
    size_t size = dlg_ir_size(each->field.type), unit = BYTE * size;
    if (!each->width || end % unit + each->width > unit) end = dlg_round_up(end, unit);
    each->first = end - start;
    end += each->width;
    if (each->field.name) record->alignment = dlg_max(record->alignment, size);
  }
  if (end == start) ir_refuse(c, field->at, "a bit-field of no width that stands alone");
  for (size_t i = 0; BYTE * i < end - start; i++)
    dlg_ir_add_field(c, row, field->at, dlg_ir_format(c, "b%zu", i), dlg_ir_basic(c, IR_UCHAR));
  dlg_ir_lay_out(c, row);
  row->is_complete = true;
}

/* ---- Bits and bytes ---- */

/* It holds all the bytes of a bit-field, since that lies within a unit of its own type. */
static const ir_type *word_for(ir_compiler *c, const bit_field *b) {
  return dlg_ir_basic(c, dlg_ir_size(b->field.type) > 4 ? IR_ULONG : IR_UINT);
}

static uint64_t mask_of(const bit_field *b) {
  return UINT64_MAX >> (64 - b->width);
}

static size_t end_byte(const bit_field *b) {
  return (b->first + b->width + BYTE - 1) / BYTE;
}

static bool is_signed(const bit_field *b) {
  const ir_type *type = b->field.type;
  return dlg_ir_is_signed(type) && !(type->record && type->record->cuda->has_no_negative_value);
}

static ir_node *apply(ir_compiler *c, ir_node *word, ir_operator op, uint64_t number) {
  if (!number && op != IR_BIT_AND) return word;
  return dlg_cu_binary(c, word->at, op, word,
                       dlg_ir_integer(c, word->at, word->type->bare, number));
}

static ir_node *combined(ir_compiler *c, ir_node *first, ir_node *second) {
  return first ? dlg_cu_binary(c, first->at, IR_BIT_OR, first, second) : second;
}

/* The value of the lowest bits of a word. */
static ir_node *value_of(ir_compiler *c, const bit_field *b, ir_node *word) {
  uint64_t sign = is_signed(b) ? (uint64_t)1 << (b->width - 1) : 0;
  word = apply(c, apply(c, word, IR_BIT_AND, mask_of(b)), IR_BIT_XOR, sign);
  return dlg_cu_coerce(c, apply(c, word, IR_SUBTRACT, sign), b->field.type->bare);
}

static ir_node *byte_as_word(ir_compiler *c, const bit_field *b, ir_node *row, size_t index) {
  return dlg_cu_coerce(c, dlg_cu_value(c, dlg_cu_nth_part(c, row, index)), word_for(c, b));
}

static ir_node *read_bits(ir_compiler *c, const bit_field *b, ir_node *row) {
  size_t start = b->first / BYTE;
  ir_node *word = byte_as_word(c, b, row, start);
  for (size_t i = start + 1; i < end_byte(b); i++)
    word =
        combined(c, word, apply(c, byte_as_word(c, b, row, i), IR_SHIFT_LEFT, BYTE * (i - start)));
  return value_of(c, b, apply(c, word, IR_SHIFT_RIGHT, b->first % BYTE));
}

/* The bits of that byte of the row which are the bit-field's, and what a word puts there. */
static uint64_t mask_in_byte(const bit_field *b, size_t index) {
  return mask_of(b) << b->first % BYTE >> BYTE * (index - b->first / BYTE) & BYTE_MASK;
}

static ir_node *bits_in_byte(ir_compiler *c, const bit_field *b, ir_node *word, size_t index) {
  word = BYTE * index > b->first ? apply(c, word, IR_SHIFT_RIGHT, BYTE * index - b->first)
                                 : apply(c, word, IR_SHIFT_LEFT, b->first - BYTE * index);
  return apply(c, word, IR_BIT_AND, mask_in_byte(b, index));
}

/* The value as a word that can be named once for each byte. */
static ir_node *steady_word(ir_compiler *c, ir_node *steps, const bit_field *b, ir_node *value) {
  ir_node *word = dlg_cu_coerce(c, dlg_cu_convert(c, value, b->field.type), word_for(c, b));
  word = dlg_parse_fold_whole(c, word);
  return word->kind == IR_INTEGER ? word : dlg_ir_hold(c, steps, word);
}

static void write_bits(ir_compiler *c, ir_node *steps, const bit_field *b, ir_node *row,
                       ir_node *word) {
  for (size_t i = b->first / BYTE; i < end_byte(b); i++) {
    ir_node *byte = dlg_cu_nth_part(c, row, i);
    uint64_t others = BYTE_MASK & ~mask_in_byte(b, i);
    ir_node *kept = others ? apply(c, byte_as_word(c, b, row, i), IR_BIT_AND, others) : NULL;
    ir_node *all = combined(c, kept, bits_in_byte(c, b, word, i));
    dlg_ir_append(c, steps, dlg_ir_store(c, byte, dlg_cu_coerce(c, all, byte->type->bare)));
  }
}

ir_node *dlg_cu_pack_bits(ir_compiler *c, const dlg_token *at, const ir_field *field,
                          const ir_list *values) {
  const ir_list *all = dlg_cu_bit_fields_in(field);
  const ir_type *type = dlg_ir_basic(c, IR_UCHAR);
  size_t count = dlg_ir_size(field->type);
  ir_node **bytes = dlg_ir_alloc(c, count * sizeof *bytes);
  ir_node *steps = dlg_ir_sequence(c, at, IR_NO_NODES), *list = dlg_ir_zero(c, at, field->type);
  for (size_t i = 0; i < values->count; i++) {
    if (!values->items[i]) continue;
    const bit_field *b = all->items[i];
    ir_node *word = steady_word(c, steps, b, values->items[i]);
    for (size_t k = b->first / BYTE; k < end_byte(b); k++)
      bytes[k] = combined(c, bytes[k], bits_in_byte(c, b, word, k));
  }
  for (size_t k = 0; k < count; k++)
    dlg_ir_append(c, list, bytes[k] ? dlg_cu_coerce(c, bytes[k], type) : dlg_ir_zero(c, at, type));
  return dlg_ir_conclude(c, steps, list);
}

/* ---- In expressions ---- */

static const access *access_of(ir_compiler *c, const ir_node *node) {
  return c->cuda->has_bit_fields ? *dlg_ir_slot(c, &c->cuda->has_bit_fields, node, 0) : NULL;
}

static ir_node *noted(ir_compiler *c, ir_node *node, access what) {
  *dlg_ir_slot(c, &c->cuda->has_bit_fields, node, 0) =
      memcpy(dlg_ir_alloc(c, sizeof what), &what, sizeof what);
  return node;
}

ir_node *dlg_cu_bit_field_of(ir_compiler *c, ir_node *object, const ir_field *field) {
  const bit_field *b = c->cuda->has_bit_fields ? bit_field_for(c, field) : NULL;
  if (!b) return NULL;
  if (!dlg_ir_is_lvalue(object)) object = dlg_ir_dereference(c, dlg_ir_address(c, object));
  ir_node *row = dlg_ir_member(c, object, b->row),
          *steps = dlg_ir_sequence(c, row->at, IR_NO_NODES);
  ir_node *value = read_bits(c, b, dlg_ir_steady(c, steps, row));
  return noted(c, dlg_ir_conclude(c, steps, value), (access){b, row});
}

bool dlg_cu_is_bit_field(ir_compiler *c, const ir_node *node) {
  const access *a = access_of(c, node);
  return a && a->row;
}

const ir_type *dlg_cu_bit_field_promotion(ir_compiler *c, const ir_node *node) {
  while (!access_of(c, node) && node->kind == IR_SEQUENCE)
    node = ir_last(node->sequence);
  const access *a = access_of(c, node);
  if (!a || node->type->kind == IR_ENUM || a->bits->width > 32) return NULL;
  return dlg_ir_basic(c, a->bits->width < 32 || is_signed(a->bits) ? IR_INT : IR_UINT);
}

static bool is_in_variable(const ir_node *place) {
  while (place->kind == IR_MEMBER)
    place = place->member.object;
  return place->kind == IR_VARIABLE;
}

ir_node *dlg_cu_assign_bits(ir_compiler *c, const dlg_token *at, ir_operator op, ir_node *place,
                            ir_node *value, bool gives_old) {
  const access *a = access_of(c, place);
  const bit_field *b = a->bits;
  if (a->row->type->qualifiers & IR_CONST) ir_error(c, at, "this bit-field cannot be assigned to");
  ir_node *steps = dlg_ir_sequence(c, at, IR_NO_NODES), *word = NULL, *old = NULL;
  if (op == IR_SET) {
    word = steady_word(c, steps, b, value);
  } else {
    value = dlg_cu_scalar(c, value);
    if (value->kind != IR_INTEGER) value = dlg_ir_hold(c, steps, value);
  }
  ir_node *row = dlg_ir_steady(c, steps, a->row);
  if (op != IR_SET) {
    old = dlg_ir_hold(c, steps, read_bits(c, b, row));
    ir_node *operand = noted(c, dlg_ir_copy(c, old), (access){.bits = b});
    word = steady_word(c, steps, b, dlg_cu_binary(c, at, op, operand, value));
  }
  /* The place may depend on the very bytes that are written. */
  if (end_byte(b) > b->first / BYTE + 1 && !is_in_variable(row))
    row = dlg_ir_dereference(c, dlg_ir_hold(c, steps, dlg_ir_address(c, row)));
  write_bits(c, steps, b, row, word);
  if (gives_old) return dlg_ir_append(c, steps, dlg_cu_as_value(c, old));
  return noted(c, dlg_ir_append(c, steps, value_of(c, b, word)), (access){.bits = b});
}
