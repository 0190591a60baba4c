/* Reads kernels and variables from PTX and cubins. It shares no code with the library's readers,
 * which it is there to check. Like a real driver, it trusts the image to be whole. */
#include "fake/cuda/driver.h"

#include <elf.h>

#ifndef EM_CUDA /* as in glibc 2.17 */
#define EM_CUDA 190
#endif

symbol *add_symbol(symbol **list, const char *name, size_t length) {
  symbol *added = fake_keep(sizeof *added);
  added->name = memcpy(fake_keep(length + 1), name, length);
  added->max_threads = 1024;
  added->next = *list;
  return *list = added;
}

/* ---- PTX, laid out as NVRTC writes it: one declaration to a line ---- */

static const char NAME_ENDS[] = "[(;,= \n";

static size_t number_at(const char *text) {
  return strtoul(text, NULL, 10);
}

static const char *after(const char *line, const char *word) {
  const char *found = memmem(line, strcspn(line, "\n"), word, strlen(word));
  return found ? found + strlen(word) : NULL;
}

/* Reads the end of a declaration such as ".const .align 4 .b8 table[16];". */
static size_t declared_size(const char *line, const char **name) {
  size_t bits = 0;
  while (*line == '.' || (*line >= '0' && *line <= '9')) {
    if (*line == '.' && strchr("bsuf", line[1]) && number_at(line + 2)) bits = number_at(line + 2);
    line += strcspn(line, " \n");
    line += strspn(line, " ");
  }
  *name = line;
  line += strcspn(line, NAME_ENDS);
  return bits / 8 * (*line == '[' ? number_at(line + 1) : 1);
}

static size_t product_of_list(const char *text) {
  size_t product = 1;
  for (char *end;; text = end + 1) {
    product *= strtoul(text, &end, 10);
    if (*end != ',') return product;
  }
}

/* Takes one line of a kernel; false after its last. */
static bool read_kernel_line(const char *line, symbol *kernel, bool *in_body) {
  const char *text = line + strspn(line, " \t"), *name, *rest;
  if (*line == '{') *in_body = true;
  if (!*in_body && after(text, ".param ") && kernel->count < FAKE_MAX_PARAMS)
    kernel->sizes[kernel->count++] = declared_size(text, &name);
  if ((rest = after(text, ".maxntid ")) || (rest = after(text, ".reqntid ")))
    kernel->max_threads = product_of_list(rest);
  if (!strncmp(text, ".shared ", strlen(".shared ")))
    kernel->shared_bytes += declared_size(text, &name);
  return *line != '}';
}

static CUresult check_ptx_header(const char *text) {
  const char *version = strstr(text, ".version "), *target = strstr(text, ".target sm_");
  if (!version || !target) return INVALID_IMAGE;
  /* PTX 7 came with CUDA 11, 8 with 12 and 9 with 13; the minor numbers go nearly in step. */
  char *minor;
  long needed = (strtol(version + strlen(".version "), &minor, 10) + 4) * 1000;
  if (needed + 10 * (long)number_at(minor + 1) > fake_cuda.version)
    return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
  bool suits = (int)number_at(target + strlen(".target sm_")) <= current_capability();
  return suits ? CUDA_SUCCESS : INVALID_PTX;
}

CUresult read_ptx(const char *text, symbol **out) {
  TRY(check_ptx_header(text));
  symbol *kernel = NULL;
  bool in_body = false;
  for (const char *line = text, *name; *line; line += strcspn(line, "\n"), line += *line != 0) {
    if (kernel) {
      if (!read_kernel_line(line, kernel, &in_body)) kernel = NULL;
    } else if (*line == '.' && (name = after(line, ".entry "))) {
      kernel = add_symbol(out, name, strcspn(name, NAME_ENDS));
      kernel->is_kernel = true;
      in_body = false;
    } else if (*line == '.' && (after(line, ".global ") || after(line, ".const "))) {
      size_t size = declared_size(line, &name);
      add_symbol(out, name, strcspn(name, NAME_ENDS))->size = size;
    }
  }
  return kernel ? INVALID_PTX : CUDA_SUCCESS;
}

/* ---- Cubins ---- */

static Elf64_Ehdr header_of(const unsigned char *image) {
  Elf64_Ehdr header;
  return *(Elf64_Ehdr *)memcpy(&header, image, sizeof header);
}

static Elf64_Shdr section_at(const unsigned char *image, size_t index) {
  Elf64_Shdr section;
  memcpy(&section, image + header_of(image).e_shoff + index * sizeof section, sizeof section);
  return section;
}

/* All zero if there is none. */
static Elf64_Shdr section_named(const unsigned char *image, const char *prefix, const char *rest) {
  Elf64_Ehdr header = header_of(image);
  const char *names = (const char *)image + section_at(image, header.e_shstrndx).sh_offset;
  for (size_t i = 0; i < header.e_shnum; i++) {
    const char *name = names + section_at(image, i).sh_name;
    if (!strncmp(name, prefix, strlen(prefix)) && !strcmp(name + strlen(prefix), rest))
      return section_at(image, i);
  }
  return (Elf64_Shdr){0};
}

/* A kernel's attributes are records: a format, a tag, and 16 bits that are a value or a length. */
static void read_attributes(const unsigned char *image, symbol *kernel) {
  enum { HAS_LENGTH = 4, MAX_THREADS = 0x05, REQUIRED_THREADS = 0x10, PARAMETER = 0x17 };
  Elf64_Shdr section = section_named(image, ".nv.info.", kernel->name);
  for (size_t at = 0; at < section.sh_size;) {
    const unsigned char *record = image + section.sh_offset + at;
    size_t length = record[0] == HAS_LENGTH ? record[2] + ((size_t)record[3] << 8) : 0;
    uint32_t words[3] = {0};
    memcpy(words, record + 4, length < sizeof words ? length : sizeof words);
    if (record[1] == MAX_THREADS || record[1] == REQUIRED_THREADS)
      kernel->max_threads = (size_t)words[0] * words[1] * words[2];
    if (record[1] == PARAMETER && (words[1] & 0xffff) < FAKE_MAX_PARAMS) {
      kernel->sizes[words[1] & 0xffff] = words[2] >> 18;
      kernel->count++;
    }
    at += 4 + length;
  }
}

static void read_elf_symbol(const unsigned char *image, Elf64_Sym entry, const char *name,
                            symbol **out) {
  enum { IS_ENTRY = 0x10, CUDA_OBJECT = 13 };
  int type = ELF64_ST_TYPE(entry.st_info);
  if (type == STT_FUNC && (entry.st_other & IS_ENTRY)) {
    symbol *kernel = add_symbol(out, name, strlen(name));
    kernel->is_kernel = true;
    kernel->shared_bytes = section_named(image, ".nv.shared.", name).sh_size;
    read_attributes(image, kernel);
  } else if ((type == STT_OBJECT || type == CUDA_OBJECT) && entry.st_size && entry.st_shndx) {
    symbol *variable = add_symbol(out, name, strlen(name));
    Elf64_Shdr home = section_at(image, entry.st_shndx);
    variable->size = entry.st_size;
    if (home.sh_type == SHT_PROGBITS)
      variable->initial_bytes = image + home.sh_offset + entry.st_value;
  }
}

CUresult read_cubin(const unsigned char *image, symbol **out) {
  Elf64_Ehdr header = header_of(image);
  if (header.e_machine != EM_CUDA) return INVALID_IMAGE;
  int arch = (int)(header.e_flags >> (header.e_ident[EI_ABIVERSION] >= 8 ? 8 : 0) & 0xff);
  if (arch / 10 != current_capability() / 10 || arch > current_capability())
    return CUDA_ERROR_NO_BINARY_FOR_GPU;
  Elf64_Shdr table = section_named(image, ".symtab", "");
  const char *names = (const char *)image + section_at(image, table.sh_link).sh_offset;
  for (size_t at = 0; at < table.sh_size; at += sizeof(Elf64_Sym)) {
    Elf64_Sym entry;
    memcpy(&entry, image + table.sh_offset + at, sizeof entry);
    read_elf_symbol(image, entry, names + entry.st_name, out);
  }
  return CUDA_SUCCESS;
}
