#include "piglit_file.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char BLANKS[] = " \t\r";

static char *read_text(const char *path) {
  FILE *file = fopen(path, "r");
  if (!file) return NULL;
  char *text = NULL;
  size_t capacity = 0;
  if (getdelim(&text, &capacity, '\0', file) < 0) {
    free(text);
    text = NULL;
  }
  fclose(file);
  return text;
}

static char *trimmed(char *text) {
  text += strspn(text, BLANKS);
  for (size_t length = strlen(text); length && strchr(BLANKS, text[length - 1]); length--)
    text[length - 1] = '\0';
  return text;
}

/* Blanks out comments, and joins each line that ends in a backslash to the next. */
static void flatten(char *text) {
  for (char *at = text; (at = strchr(at, '#'));)
    memset(at, ' ', strcspn(at, "\n"));
  for (char *at = text; (at = strchr(at, '\\')); at++) {
    char *end = at + 1 + strspn(at + 1, BLANKS);
    if (*end == '\n') *at = *end = ' ';
  }
}

static bool add_line(piglit_file *file, char *line) {
  if (line[0] == '[') {
    section *sections = realloc(file->sections, (file->section_count + 1) * sizeof *sections);
    if (!sections) return false;
    sections[file->section_count++] = (section){0};
    file->sections = sections;
    return true;
  }
  char *colon = strchr(line, ':');
  if (!colon || !file->section_count) return true;
  section *last = &file->sections[file->section_count - 1];
  if (last->count == MAX_ENTRIES) return false;
  *colon = '\0';
  last->entries[last->count].key = trimmed(line);
  last->entries[last->count++].value = trimmed(colon + 1);
  return true;
}

bool read_piglit_file(const char *path, piglit_file *out) {
  *out = (piglit_file){.text = read_text(path)};
  if (!out->text) return false;
  char *start = strstr(out->text, "/*!");
  char *end = start ? strstr(start, "!*/") : NULL;
  if (end) *end = '\0';
  start = end ? start + strlen("/*!") : out->text;
  flatten(start);
  for (char *line; (line = strsep(&start, "\n"));)
    if (!add_line(out, trimmed(line))) return false;
  for (size_t i = 1; i < out->section_count; i++)
    out->sections[i].defaults = out->sections;
  return out->section_count > 0;
}

void release_piglit_file(piglit_file *file) {
  free(file->text);
  free(file->sections);
}

const char *setting(const section *from, const char *key, const char *otherwise) {
  for (; from; from = from->defaults)
    for (size_t i = 0; i < from->count; i++)
      if (strcmp(from->entries[i].key, key) == 0) return from->entries[i].value;
  return otherwise;
}

/* ---- Values, which are kept little-endian ---- */

static uint64_t half_bits(double value) {
  uint64_t sign = signbit(value) ? 0x8000 : 0;
  if (isnan(value)) return 0x7e00;
  if (fabs(value) >= 65520) return sign | 0x7c00;
  int exponent = fabs(value) < 0x1p-14 ? -14 : ilogb(value);
  return sign |
         (((uint64_t)(exponent + 14) << 10) + (uint64_t)rint(ldexp(fabs(value), 10 - exponent)));
}

static double half_value(uint64_t bits) {
  int exponent = (int)(bits >> 10 & 31);
  double fraction = (double)(bits & 1023);
  double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
  if (exponent == 31) size = fraction > 0 ? NAN : INFINITY;
  return bits & 0x8000 ? -size : size;
}

static uint64_t real_bits(double value, size_t width) {
  float narrow = (float)value;
  uint64_t bits = 0;
  if (width == 2) return half_bits(value);
  memcpy(&bits, width == 4 ? (void *)&narrow : (void *)&value, width);
  return bits;
}

static double real_value(uint64_t bits, size_t width) {
  float narrow;
  double wide;
  memcpy(&narrow, &bits, sizeof narrow);
  memcpy(&wide, &bits, sizeof wide);
  return width == 2 ? half_value(bits) : width == 4 ? narrow : wide;
}

/* A vector of three takes the room of four. */
static size_t offset_of(const argument *arg, size_t element) {
  return (arg->lanes == 3 ? element + element / 3 : element) * arg->width;
}

static bool take_word(const char **text, const char *word) {
  *text += strspn(*text, BLANKS);
  if (strncmp(*text, word, strlen(word)) != 0) return false;
  *text += strlen(word);
  return true;
}

static size_t take_number(const char **text) {
  char *end;
  size_t number = strtoul(*text, &end, 10);
  *text = end;
  return number;
}

static bool read_type(const char **text, argument *out) {
  static const struct {
    const char *name;
    char kind;
    size_t width;
  } types[] = {{"char", 'i', 1}, {"uchar", 'u', 1}, {"short", 'i', 2}, {"ushort", 'u', 2},
               {"int", 'i', 4},  {"uint", 'u', 4},  {"long", 'i', 8},  {"ulong", 'u', 8},
               {"half", 'f', 2}, {"float", 'f', 4}, {"double", 'f', 8}};
  for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
    if (!take_word(text, types[i].name)) continue;
    out->kind = types[i].kind;
    out->width = types[i].width;
    out->lanes = **text >= '1' && **text <= '9' ? take_number(text) : 1;
    size_t length = take_word(text, "[") ? take_number(text) : 1;
    take_word(text, "]");
    out->size = offset_of(out, length * out->lanes);
    return out->size > 0;
  }
  return false;
}

static bool read_values(const char **text, argument *out) {
  bool repeats = take_word(text, "repeat");
  size_t count = 0;
  for (char *end; offset_of(out, count) < out->size; count++, *text = end) {
    uint64_t bits =
        out->kind == 'f' ? real_bits(strtod(*text, &end), out->width) : strtoull(*text, &end, 0);
    if (end == *text) break;
    memcpy(out->bytes + offset_of(out, count), &bits, out->width);
  }
  for (size_t i = count; offset_of(out, i) < out->size; i++) {
    if (!repeats || !count) return false;
    memcpy(out->bytes + offset_of(out, i), out->bytes + offset_of(out, i - count), out->width);
  }
  return true;
}

static size_t number_after(const char *text, const char *word) {
  text = strstr(text, word);
  return text && take_word(&text, word) ? take_number(&text) : 0;
}

static unsigned read_sampler(const char *text) {
  unsigned addressing = strstr(text, "MIRRORED") ? DLGPU_SAMPLE_MIRROR
                        : strstr(text, "REPEAT") ? DLGPU_SAMPLE_REPEAT
                        : strstr(text, "CLAMP ") ? DLGPU_SAMPLE_BORDER
                                                 : DLGPU_SAMPLE_EDGE;
  return addressing | (number_after(text, "normalized_coords") ? DLGPU_SAMPLE_NORMALIZED : 0) |
         (strstr(text, "LINEAR") ? DLGPU_SAMPLE_LINEAR : 0);
}

/* Its images are all planes of floats or of bytes, with four channels. */
static bool read_shape(const char *text, argument *out) {
  out->image = (dlgpu_image_shape){.width = number_after(text, "image_width"),
                                   .height = number_after(text, "image_height"),
                                   .channels = DLGPU_CHANNELS_RGBA,
                                   .type = out->kind == 'f'   ? DLGPU_TEXEL_FLOAT
                                           : out->kind == 'i' ? DLGPU_TEXEL_INT8
                                                              : DLGPU_TEXEL_UINT8};
  out->size *= out->image.width * out->image.height;
  return out->size && strstr(text, "RGBA");
}

bool read_argument(const char *text, argument *out) {
  *out = (argument){.index = take_number(&text)};
  out->is_sampler = take_word(&text, "sampler");
  if (out->is_sampler) return out->sampler = read_sampler(text), true;
  out->is_buffer = take_word(&text, "buffer");
  bool is_image = take_word(&text, "image");
  if (!read_type(&text, out) || (is_image && !read_shape(text, out))) return false;
  if (take_word(&text, "NULL")) return true;
  out->bytes = calloc(1, out->size);
  if (!out->bytes || !read_values(&text, out)) return false;
  if (take_word(&text, "tolerance")) out->tolerance = strtod(text, NULL);
  out->tolerance_in_ulp = strstr(text, "ulp");
  return true;
}

/* Orders the values of any element type as the unsigned numbers that this returns. */
static uint64_t rank_of(const argument *arg, uint64_t bits) {
  uint64_t sign = (uint64_t)1 << (8 * arg->width - 1);
  if (arg->kind == 'f' && bits & sign) return sign - (bits ^ sign);
  return arg->kind == 'u' ? bits : bits ^ sign;
}

static bool is_close(const argument *arg, uint64_t want, uint64_t got) {
  if (arg->kind == 'f') {
    double a = real_value(want, arg->width);
    double b = real_value(got, arg->width);
    if (isnan(a) || isnan(b)) return isnan(a) && isnan(b);
    if (!arg->tolerance_in_ulp) return a == b || fabs(a - b) <= arg->tolerance;
  }
  uint64_t a = rank_of(arg, want);
  uint64_t b = rank_of(arg, got);
  return (double)(a > b ? a - b : b - a) <= arg->tolerance;
}

agreement compare(const argument *expected, const unsigned char *got, char *why, size_t capacity) {
  agreement worst = AGREES;
  for (size_t i = 0; offset_of(expected, i) < expected->size && worst != DISAGREES; i++) {
    uint64_t want = 0;
    uint64_t have = 0;
    memcpy(&want, expected->bytes + offset_of(expected, i), expected->width);
    memcpy(&have, got + offset_of(expected, i), expected->width);
    if (is_close(expected, want, have)) continue;
    worst = expected->kind == 'f' && isnan(real_value(want, expected->width)) ? AGREES_LAXLY
                                                                              : DISAGREES;
    if (expected->kind == 'f')
      snprintf(why, capacity, "element %zu of argument %zu is %.17g, not %.17g", i, expected->index,
               real_value(have, expected->width), real_value(want, expected->width));
    else
      snprintf(why, capacity, "element %zu of argument %zu is %#llx, not %#llx", i, expected->index,
               (unsigned long long)have, (unsigned long long)want);
  }
  return worst;
}
