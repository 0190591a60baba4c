/* Calls of the built-in functions that ir/built_in_list.h describes by letters.
 *
 * A call that a driver would find ambiguous, such as `min(size_t, int)`, works in the type that its
 * arguments have in common. */
#include "lang/opencl/parser.h"

#include "lang/opencl/forms.h"

typedef struct typing {
  const dlg_token *at;
  const ir_built_in_info *row;
  const char *form; /* "g:gs" and what follows it */
  const ir_type *element;
  unsigned lanes;
} typing;

static char letter_of(const char *form, size_t parameter) {
  return form[2 + parameter];
}

/* The last one that takes scalars only where it is given them. */
static const char *form_for(const ir_built_in_info *row, ir_nodes args) {
  const char *chosen = row->forms.letters;
  for (const char *form = chosen; (form = strchr(form, ' '));) {
    bool fits = true;
    form++;
    for (size_t i = 0; i < args.count; i++)
      fits &= !dlg_is_one_of(letter_of(form, i), "sn") || !cl_lanes(args.items[i]->type);
    if (fits) chosen = form;
  }
  return chosen;
}

/* That of the first vector or atom, else that which the scalars share, else that of their sum. */
static const ir_type *given_type(ir_compiler *c, const typing *t, ir_nodes args) {
  const ir_type *common = NULL;
  for (size_t i = 0; i < args.count; i++) {
    const ir_type *type = args.items[i]->type->bare;
    char letter = letter_of(t->form, i);
    if (letter == 'S') return type->kind == IR_POINTER ? type->of->bare : type;
    if (!dlg_is_one_of(letter, "gs")) continue;
    if (!cl_is_scalar_number(type)) return type;
    if (type->kind == IR_BOOL) type = dlg_ir_basic(c, IR_INT);
    common = common && common != type ? dlg_cl_common(c, common, type) : type;
  }
  return common ? common : dlg_ir_basic(c, IR_UINT);
}

/* What takes doubles takes halves too. */
static bool is_among(const ir_type *type, unsigned elements) {
  static const unsigned BITS[IR_DOUBLE + 1] = {
      [IR_CHAR] = IR_TAKES_CHAR,     [IR_UCHAR] = IR_TAKES_UCHAR, [IR_SHORT] = IR_TAKES_SHORT,
      [IR_USHORT] = IR_TAKES_USHORT, [IR_INT] = IR_TAKES_INT,     [IR_UINT] = IR_TAKES_UINT,
      [IR_LONG] = IR_TAKES_LONG,     [IR_ULONG] = IR_TAKES_ULONG, [IR_FLOAT] = IR_TAKES_FLOAT,
      [IR_DOUBLE] = IR_TAKES_DOUBLE};
  if (cl_is_half(type)) return elements & IR_TAKES_DOUBLE;
  return type->kind <= IR_DOUBLE && (BITS[type->kind] & elements);
}

/* The nearest type that the function has a form for, or NULL. */
static const ir_type *nearest(ir_compiler *c, const ir_type *scalar, unsigned elements) {
  if (is_among(scalar, elements)) return scalar;
  if (!(elements & IR_TAKES_INTEGERS)) return dlg_ir_basic(c, IR_FLOAT);
  bool is_signed = dlg_ir_is_signed(scalar);
  const ir_type *others[] = {dlg_ir_integer_of_size(c, dlg_ir_size(scalar), !is_signed),
                             dlg_ir_integer_of_size(c, 4, is_signed || dlg_ir_size(scalar) < 4),
                             dlg_ir_basic(c, IR_UINT)};
  for (size_t i = 0; i < DLG_COUNT(others) && dlg_ir_is_integer(scalar); i++)
    if (is_among(others[i], elements)) return others[i];
  return NULL;
}

static void find_element(ir_compiler *c, typing *t, ir_nodes args) {
  unsigned elements = t->row->forms.elements;
  const ir_type *given = given_type(c, t, args);
  bool is_fixed = !cl_is_scalar_number(given) || strchr(t->form, 'S');
  t->element = is_fixed ? cl_lane_type(given) : nearest(c, given, elements);
  for (size_t i = 0; i < args.count && !t->lanes; i++)
    t->lanes = cl_lanes(args.items[i]->type);
  if (!t->element || !is_among(t->element, elements) || !dlg_cl_takes_lanes(t->row, t->lanes) ||
      (cl_lanes(given) && !t->lanes))
    dlg_cl_no_such_call(c, t->at, args);
}

/* Of one lane; or for a pointer, of the lane that it points to. */
static const ir_type *lane_type_for(ir_compiler *c, const typing *t, char letter) {
  size_t size = dlg_ir_size(t->element);
  switch (letter) {
  case 'u':
  case 'z': return dlg_ir_integer_of_size(c, size, letter == 'z');
  case 'w': return dlg_ir_integer_of_size(c, 2 * size, dlg_ir_is_signed(t->element));
  case 'f': return size == 2 ? dlg_cl_half(c) : dlg_ir_basic(c, size == 8 ? IR_DOUBLE : IR_FLOAT);
  case 'x': return dlg_ir_basic(c, IR_UINT);
  case 'l': return dlg_ir_basic(c, IR_ULONG);
  default: return dlg_is_one_of(letter, "inIt") ? dlg_ir_basic(c, IR_INT) : t->element;
  }
}

/* A scalar beside vectors stays one, and serves every lane. */
static ir_node *converted(ir_compiler *c, const typing *t, char letter, ir_node *arg) {
  const ir_type *lane = lane_type_for(c, t, letter);
  const ir_type *whole = dlg_cl_vector(c, lane, dlg_is_one_of(letter, "snSx") ? 0 : t->lanes);
  const ir_type *given = arg->type;
  if (dlg_is_one_of(letter, "GIS")) {
    bool fits = given->kind == IR_POINTER && !(given->of->qualifiers & IR_CONST) &&
                given->of->bare == whole;
    return fits ? arg : NULL;
  }
  /* Only the top bit of a mask matters, or whether it is zero. */
  if (letter == 'z' && dlg_ir_is_integer(cl_lane_type(given)) && cl_lanes(given) == t->lanes)
    return t->lanes ? arg : dlg_ir_convert(c, dlg_cl_condition(c, arg), lane);
  if (cl_lanes(given)) return given->bare == whole ? arg : NULL;
  if (!cl_is_number(given)) return NULL;
  bool must_widen = given->kind == IR_BOOL || (t->row->forms.elements & IR_TAKES_WHOLE);
  return dlg_cl_convert(c, arg, must_widen ? whole : lane);
}

static ir_node *call_with(ir_compiler *c, const typing *t, const ir_type *operand, ir_nodes args);

static ir_node *call_with_halves(ir_compiler *c, const typing *t, const ir_type *operand,
                                 ir_nodes args) {
  const char *section = dlg_ir_format(c, "%s_of_half", t->row->name);
  ir_function *written = dlg_cl_library_function(c, section, t->element, t->element);
  if (written) return dlg_cl_call(c, t->at, written, args);
  typing wide = *t;
  wide.element = dlg_ir_basic(c, IR_FLOAT);
  for (size_t i = 0; i < args.count; i++)
    args.items[i] = dlg_cl_widened(c, args.items[i]);
  return dlg_cl_narrowed(
      c, call_with(c, &wide, dlg_cl_vector(c, wide.element, cl_lanes(operand)), args));
}

/* `operand` is the type that the library calls G. */
static ir_node *call_with(ir_compiler *c, const typing *t, const ir_type *operand, ir_nodes args) {
  if (cl_is_half(t->element)) return call_with_halves(c, t, operand, args);
  const ir_type *result = lane_type_for(c, t, t->form[0]);
  ir_function *written = dlg_cl_library_function(c, t->row->name, operand, result);
  return written ? dlg_cl_call(c, t->at, written, args)
                 : dlg_ir_built_in(c, t->at, ir_which(t->row), result, args);
}

/* In a vector, a test gives all ones, and a mask counts by its top bit. */
static ir_node *make_lane(ir_compiler *c, const cl_recipe *recipe, ir_nodes args) {
  const typing *t = recipe->details;
  if (t->lanes && letter_of(t->form, args.count - 1) == 'z') {
    ir_node **mask = &args.items[args.count - 1];
    const ir_type *bits = dlg_ir_integer_of_size(c, dlg_ir_size((*mask)->type), true);
    *mask = dlg_cl_binary(c, t->at, IR_LESS, dlg_ir_convert(c, *mask, bits),
                          dlg_ir_zero(c, t->at, bits));
  }
  ir_node *call = call_with(c, t, t->element, args);
  if (!t->lanes || t->form[0] != 't') return call;
  return dlg_ir_convert(c, dlg_ir_unary(c, IR_NEGATE, call), lane_type_for(c, t, 'z'));
}

ir_node *dlg_cl_call_built_in(ir_compiler *c, const dlg_token *at, const ir_built_in_info *row,
                              ir_nodes args) {
  dlg_cl_require_count(c, at, args, strcspn(row->forms.letters, " ") - strlen("g:"));
  typing t = {.at = at, .row = row, .form = form_for(row, args)};
  find_element(c, &t, args);
  ir_node *operands[CL_MOST_PARAMETERS] = {0};
  for (size_t i = 0; i < args.count; i++)
    if (!(operands[i] = converted(c, &t, letter_of(t.form, i), args.items[i])))
      dlg_cl_no_such_call(c, at, args);
  args.items = operands;
  c->opencl->program.asks_for_rank |= ir_which(row) == IR_FN_WORK_DIM;
  if (row->forms.elements & IR_TAKES_WHOLE)
    return call_with(c, &t, dlg_cl_vector(c, t.element, t.lanes), args);
  return dlg_cl_lanewise(c, &(cl_recipe){at, row->name, NULL, make_lane, &t}, args);
}
