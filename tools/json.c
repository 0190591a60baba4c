#include "json.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* The bytes of the character that starts here, or 0 if it is not well-formed UTF-8. */
static int character_length(const unsigned char *text) {
  static const uint32_t SMALLEST[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
  if (*text < 0x80) return 1;
  if (*text < 0xC0 || *text >= 0xF8) return 0;
  int length = *text < 0xE0 ? 2 : *text < 0xF0 ? 3 : 4;
  uint32_t code = *text & (0x7FU >> length);
  for (int i = 1; i < length; i++) {
    if ((text[i] & 0xC0) != 0x80) return 0;
    code = code << 6 | (text[i] & 0x3FU);
  }
  bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code >= SMALLEST[length] && code <= 0x10FFFF && !is_surrogate ? length : 0;
}

static FILE *file_of(const json_writer *json) {
  return json->to ? json->to : stdout;
}

static void print_quoted(FILE *to, const char *text) {
  fputc('"', to);
  for (const unsigned char *at = (const unsigned char *)text; *at;) {
    int length = character_length(at);
    if (length == 0)
      fputs("\\ufffd", to);
    else if (*at == '"' || *at == '\\')
      fprintf(to, "\\%c", *at);
    else if (*at == '\n')
      fputs("\\n", to);
    else if (*at < ' ')
      fprintf(to, "\\u%04x", *at);
    else
      fwrite(at, 1, (size_t)length, to);
    at += length ? length : 1;
  }
  fputc('"', to);
}

static void start_line(const json_writer *json) {
  fprintf(file_of(json), "\n%*s", 2 * json->depth, "");
}

static void start_member(json_writer *json, const char *key) {
  if (json->has_members) fputc(',', file_of(json));
  if (json->depth > 0) start_line(json);
  json->has_members = true;
  if (!key) return;
  print_quoted(file_of(json), key);
  fputs(": ", file_of(json));
}

void json_open(json_writer *json, const char *key, char bracket) {
  start_member(json, key);
  fputc(bracket, file_of(json));
  json->depth++;
  json->has_members = false;
}

void json_close(json_writer *json, char bracket) {
  json->depth--;
  if (json->has_members) start_line(json);
  fputc(bracket, file_of(json));
  json->has_members = true;
  if (json->depth == 0) fputc('\n', file_of(json));
}

void json_string(json_writer *json, const char *key, const char *text) {
  start_member(json, key);
  if (text)
    print_quoted(file_of(json), text);
  else
    fputs("null", file_of(json));
}

void json_integer(json_writer *json, const char *key, uint64_t value) {
  start_member(json, key);
  fprintf(file_of(json), "%" PRIu64, value);
}

void json_number(json_writer *json, const char *key, double value) {
  start_member(json, key);
  if (isfinite(value))
    fprintf(file_of(json), "%.4g", value);
  else
    fputs("null", file_of(json));
}

void json_bool(json_writer *json, const char *key, bool value) {
  start_member(json, key);
  fputs(value ? "true" : "false", file_of(json));
}
