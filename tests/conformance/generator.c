#include "generator.h"

#include <stdbool.h>
#include <stdio.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { DEPTH = 3 };

typedef struct type {
  unsigned element; /* in ELEMENTS: signed and unsigned by turns */
  unsigned lanes;
} type;

typedef struct generator {
  uint64_t state;
  FILE *out;
} generator;

static const char *const ELEMENTS[] = {"char", "uchar", "short", "ushort",
                                       "int",  "uint",  "long",  "ulong"};
static const unsigned WIDTHS[] = {1, 1, 1, 2, 3, 4, 8, 16};

/* In these forms, @ is an expression of the type being made and $ is that type's name. A letter
 * after % is an expression of a related type: see related(). */
static const char *const FOR_ANY[] = {
    "($)(@ & @ | @ ^ @)",
    "($)(~@)",
    "($)(@ >> @)",
    "($)(@ / ($)((@ & ($)(15)) | ($)(1)))",
    "($)(@ %% ($)((@ & ($)(15)) | ($)(1)))",
    "min(@, @)",
    "max(@, @)",
    "add_sat(@, @)",
    "sub_sat(@, @)",
    "hadd(@, @)",
    "rhadd(@, @)",
    "mul_hi(@, @)",
    "mad_sat(@, @, @)",
    "rotate(@, @)",
    "clz(@)",
    "popcount(@)",
    "bitselect(@, @, @)",
    "select(@, @, %s)",
    "select(@, @, %u)",
    "as_$(abs(($)(@ | ($)(1))))" /* PoCL gets the least integer wrong */,
    "as_$(%f)",
    "convert_$(%e)",
    "convert_$_sat(%e)",
    "($)(%1 ? @ : @)"};
static const char *const FOR_SCALARS[] = {
    "($)((ulong)@ + (ulong)%e * (ulong)%e)",
    "($)((uint)@ << %e >> %e)",
    "($)((ulong)@ << %e)",
    "($)(%e < %e == !%e)",
    "($)(%e && %e || %e)",
    "($)(%e ? %e : %e)",
    "($)(any(%v) + 2 * all(%v))",
    "($)(sizeof(%e < %e) + sizeof(%e ? %e : %e) + sizeof(%e >> %e))"};
static const char *const FOR_VECTORS[] = {"as_$(%u + %u * %u - %u)",
                                          "as_$(%u << %u)",
                                          "(@ >> %1)",
                                          "(@ ^ %1)",
                                          "as_$(@ < @)",
                                          "as_$(@ >= %1)",
                                          "as_$(!@)",
                                          "as_$(@ && @ || %s)",
                                          "(%s ? @ : @)",
                                          "as_$(-%u)",
                                          "(($)(%1))",
                                          "max(@, %1)"};

/* SplitMix64 */
uint64_t next_random(uint64_t *state) {
  uint64_t z = *state += 0x9e3779b97f4a7c15U;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
  z = (z ^ z >> 27) * 0x94d049bb133111ebU;
  return z ^ z >> 31;
}

static unsigned below(generator *g, size_t limit) {
  return (unsigned)(next_random(&g->state) % limit);
}

static void put_name(generator *g, type t) {
  fputs(ELEMENTS[t.element], g->out);
  if (t.lanes > 1) fprintf(g->out, "%u", t.lanes);
}

static void put_swizzle(generator *g, unsigned count, unsigned of) {
  bool by_letter = of <= 4 && count <= 4;
  fputs(by_letter ? "." : ".s", g->out);
  for (unsigned i = 0; i < count; i++)
    fputc((by_letter ? "xyzw" : "0123456789abcDEF")[below(g, of)], g->out);
}

static type related(generator *g, type t, char how) {
  switch (how) {
  case 's': return (type){t.element & ~1U, t.lanes};
  case 'u': return (type){t.element | 1U, t.lanes};
  case 'f': return (type){t.element ^ 1U, t.lanes};
  case 'e': return (type){below(g, COUNT(ELEMENTS)), t.lanes};
  case 'v': return (type){t.element & ~1U, WIDTHS[below(g, COUNT(WIDTHS))]};
  default: return (type){t.element, 1};
  }
}

static void put_expression(generator *g, type t, int depth);

static void put_form(generator *g, const char *form, type t, int depth) {
  for (; *form; form++) {
    if (*form == '@')
      put_expression(g, t, depth);
    else if (*form == '$')
      put_name(g, t);
    else if (*form == '%' && *++form != '%')
      put_expression(g, related(g, t, *form), depth);
    else
      fputc(*form, g->out);
  }
}

static void put_literal(generator *g, type t, int depth) {
  put_form(g, "(($)(", t, depth);
  for (unsigned left = t.lanes; left;) {
    unsigned lanes = WIDTHS[below(g, COUNT(WIDTHS))];
    if (lanes > left || lanes == t.lanes) continue;
    put_expression(g, (type){t.element, lanes}, t.lanes > 4 ? 0 : depth);
    left -= lanes;
    fputs(left ? ", " : "))", g->out);
  }
}

static void put_part(generator *g, type t, int depth) {
  static const char *const halves[] = {".lo", ".hi", ".even", ".odd"};
  bool is_half = t.lanes != 3 && t.lanes < 16 && below(g, 2);
  type whole = {t.element, is_half ? 2 * t.lanes : WIDTHS[3 + below(g, 5)]};
  put_form(g, "(@)", whole, depth);
  if (is_half)
    fputs(halves[below(g, COUNT(halves))], g->out);
  else
    put_swizzle(g, t.lanes, whole.lanes);
}

static void put_expression(generator *g, type t, int depth) {
  unsigned choice = below(g, 10);
  if (depth == 0) {
    fprintf(g->out, "%s_in", ELEMENTS[t.element]);
    put_swizzle(g, t.lanes, 16);
  } else if (choice == 0) {
    put_part(g, t, depth - 1);
  } else if (choice == 1 && t.lanes > 1) {
    put_literal(g, t, depth - 1);
  } else if (choice >= 5) {
    put_form(g, FOR_ANY[below(g, COUNT(FOR_ANY))], t, depth - 1);
  } else if (t.lanes == 1) {
    put_form(g, FOR_SCALARS[below(g, COUNT(FOR_SCALARS))], t, depth - 1);
  } else {
    put_form(g, FOR_VECTORS[below(g, COUNT(FOR_VECTORS))], t, depth - 1);
  }
}

/* Changes some lanes of an input, which later expressions then see. */
static void put_update(generator *g) {
  static const struct {
    const char *target;
    unsigned lanes;
  } targets[] = {{".s7", 1},     {".s30", 2},        {".sF18", 3},
                 {".hi.odd", 4}, {".even.lo.wx", 2}, {".odd", 8}};
  static const char *const forms[] = {" = @;", " ^= @;", " >>= @;", " |= %1;"};
  unsigned chosen = below(g, COUNT(targets));
  type t = {below(g, COUNT(ELEMENTS)), targets[chosen].lanes};
  fprintf(g->out, " %s_in%s", ELEMENTS[t.element], targets[chosen].target);
  put_form(g, forms[below(g, COUNT(forms))], t, 1);
}

static void put_statement(generator *g, unsigned index) {
  type t = {below(g, COUNT(ELEMENTS)), 0};
  t.lanes = WIDTHS[below(g, COUNT(WIDTHS))];
  fprintf(g->out, "/* %u */ ", index);
  if (t.lanes == 1)
    fprintf(g->out, "out[%u] = (", index * RESULT_SLOTS);
  else
    fprintf(g->out, "vstore%u(convert_ulong%u(", t.lanes, t.lanes);
  put_expression(g, t, DEPTH);
  if (t.lanes == 1)
    fputs(");", g->out);
  else
    fprintf(g->out, "), 0, out + %u);", index * RESULT_SLOTS);
  put_update(g);
  fputs("\n", g->out);
}

char *generate_program(uint64_t seed) {
  char *text = NULL;
  size_t length = 0;
  generator g = {seed, open_memstream(&text, &length)};
  if (!g.out) return NULL;
  fprintf(g.out,
          "kernel void run(global const uchar *in, global ulong *out) {\n"
          "in += get_global_id(0) * %d;\nout += get_global_id(0) * %d;\n",
          INPUT_BYTES, EXPRESSIONS * RESULT_SLOTS);
  for (size_t i = 0; i < COUNT(ELEMENTS); i++)
    fprintf(g.out, "%s16 %s_in = vload16(0, (global const %s *)in);\n", ELEMENTS[i], ELEMENTS[i],
            ELEMENTS[i]);
  for (unsigned i = 0; i < EXPRESSIONS; i++)
    put_statement(&g, i);
  fputs("}\n", g.out);
  fclose(g.out);
  return text;
}
