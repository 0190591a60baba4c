#include "generated.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS

bool is_usable_name(const char *name) {
  static const char TAKEN[] =
      " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t"
      " char16_t char32_t class co_await co_return co_yield compl concept const const_cast"
      " consteval constexpr constinit continue decltype default delete do double dynamic_cast else"
      " enum explicit export extern false float for friend goto if inline int linux long main"
      " mutable namespace new noexcept not not_eq NULL nullptr offsetof operator or or_eq private"
      " protected ptrdiff_t public register reinterpret_cast requires restrict return short signed"
      " size_t sizeof static static_assert static_cast std struct switch template this"
      " thread_local throw true try typedef typeid typename typeof union unix unsigned using"
      " virtual void volatile wchar_t while xor xor_eq ";
  size_t length = strlen(name);
  if (strchr(DIGITS, *name) || strspn(name, WORD_CHARACTERS) != length) return false;
  for (const char *at = strstr(TAKEN, name); at; at = strstr(at + 1, name))
    if (at[-1] == ' ' && at[length] == ' ') return false;
  return true;
}

static char *derive_name(const char *output) {
  static const char PREFIX[] = "bundle_";
  const char *base = output;
  for (const char *c = output; *c; c++)
    if (*c == '/' || *c == '\\') base = c + 1;
  size_t length = strlen(base) - strlen(".h");
  char *name = calloc(sizeof PREFIX + length, 1);
  if (!name) return NULL;
  char *stem = memcpy(name, PREFIX, sizeof PREFIX);
  stem += strlen(PREFIX);
  for (size_t i = 0; i < length; i++)
    stem[i] = (char)(strchr(WORD_CHARACTERS, base[i]) ? base[i] : '_');
  return is_usable_name(stem) ? memmove(name, stem, length + 1) : name;
}

/* Numbers, because MSVC takes no string literal past 64 KiB. */
static char *write_bytes(char *out, const unsigned char *bytes, size_t size) {
  enum { BYTES_PER_LINE = 24 };
  for (size_t i = 0; i < size; i++) {
    if (i % BYTES_PER_LINE == 0) *out++ = '\n';
    if (bytes[i] >= 100) *out++ = DIGITS[bytes[i] / 100];
    if (bytes[i] >= 10) *out++ = DIGITS[bytes[i] / 10 % 10];
    *out++ = DIGITS[bytes[i] % 10];
    *out++ = ',';
  }
  return out;
}

/* Each '@' stands for the name, and '~' for the bytes. */
#define FIRST_LINE "/* Made by `dlgpu compile`, for dlgpu_program_load. Do not edit. */\n"
static const char HEADER[] = FIRST_LINE "#ifndef DLGPU_EMBEDDED_@\n"
                                        "#define DLGPU_EMBEDDED_@\n"
                                        "#include <stddef.h>\n\n"
                                        "static const unsigned char @[] = {~\n};\n"
                                        "static const size_t @_size = sizeof @;\n\n"
                                        "#endif\n";
static const char SOURCE[] = FIRST_LINE "#include <stddef.h>\n\n"
                                        "#ifdef __cplusplus\nextern \"C\" {\n#endif\n"
                                        "extern const unsigned char @[];\n"
                                        "extern const size_t @_size;\n"
                                        "#ifdef __cplusplus\n}\n#endif\n\n"
                                        "const unsigned char @[] = {~\n};\n"
                                        "const size_t @_size = sizeof @;\n";

static char *fill_in(const char *pattern, const char *name, const dlgpu_binary *binary) {
  enum { MOST_NAMES = 5, MOST_PER_BYTE = 5 };
  size_t size, length = strlen(name);
  const void *data = dlgpu_binary_data(binary, &size);
  char *text = calloc(strlen(pattern) + MOST_NAMES * length + MOST_PER_BYTE * size, 1);
  for (char *out = text; out && *pattern; pattern++) {
    if (*pattern == '@')
      out = (char *)memcpy(out, name, length) + length;
    else if (*pattern == '~')
      out = write_bytes(out, data, size);
    else
      *out++ = *pattern;
  }
  return text;
}

static char *name_host_code(const char *name, const dlgpu_binary *binary) {
  static const char PATTERN[] = "#define DLGPU_HOST_NAME %s\n%s";
  size_t size;
  const char *code = dlgpu_binary_data(binary, &size);
  size += sizeof PATTERN + strlen(name);
  char *text = malloc(size);
  if (text) snprintf(text, size, PATTERN, name, code);
  return text;
}

char *make_c_file(const char *output, const char *name, const dlgpu_binary *binary,
                  bool is_for_host) {
  char *derived = name ? NULL : derive_name(output);
  if (!name && !(name = derived)) return NULL;
  char *text = is_for_host
                   ? name_host_code(name, binary)
                   : fill_in(output[strlen(output) - 1] == 'h' ? HEADER : SOURCE, name, binary);
  free(derived);
  return text;
}
