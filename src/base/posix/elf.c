/* The dynamic linker maps a library that was cut short, and the process dies of SIGBUS; it waits
 * for ever on a pipe; and it calls one for another processor missing. So the file is looked at
 * first. */
#include "base/posix/elf.h"

#include "base/alloc.h"
#include "base/error.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

typedef enum verdict { ABSENT, FOREIGN, DAMAGED, PLAUSIBLE } verdict;

/* NOLINTNEXTLINE: the linker's name for this image's own header */
extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

static verdict judge_content(int file, uint64_t size) {
  ElfW(Ehdr) header;
  ElfW(Phdr) segment;
  /* The dynamic linker has its own words for what is no ELF file. */
  if (read(file, &header, sizeof header) != sizeof header || memcmp(&header, ELFMAG, SELFMAG) != 0)
    return PLAUSIBLE;
  if (header.e_machine != __ehdr_start.e_machine ||
      header.e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS])
    return FOREIGN;
  for (size_t i = 0; i < header.e_phnum; i++) {
    off_t place = (off_t)(header.e_phoff + i * sizeof segment);
    if (pread(file, &segment, sizeof segment, place) == sizeof segment &&
        segment.p_type == PT_LOAD && segment.p_offset + segment.p_filesz > size)
      return DAMAGED;
  }
  return PLAUSIBLE;
}

static verdict judge(const char *path) {
  dlg_file_facts facts;
  if (!dlg_file_examine(path, &facts)) return ABSENT;
  if (!facts.is_regular) return DAMAGED;
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return ABSENT;
  verdict found = judge_content(file, facts.size);
  close(file);
  return found;
}

static dlgpu_status refuse_damaged(const char *path) {
  return dlg_fail(DLGPU_ERR_UNAVAILABLE, "%s is cut short, or is no plain file; reinstall it",
                  path);
}

/* Whether the search ends in this folder. */
static bool ends_in(const char *folder, size_t length, const char *name, dlgpu_status *status) {
  dlg_text path = {0};
  dlg_text_format(&path, "%.*s/%s", (int)length, folder, name);
  verdict found = judge(dlg_text_get(&path));
  if (found == DAMAGED) *status = refuse_damaged(path.data);
  dlg_text_release(&path);
  return found >= DAMAGED;
}

/* Follows the dynamic linker's search, but for the folders that only its cache knows. */
static dlgpu_status check_on_search_path(const char *name) {
  dlgpu_status status = DLGPU_OK;
#ifdef __GLIBC__
  void *program = dlopen(NULL, RTLD_LAZY);
  Dl_serinfo size, *search = NULL;
  if (program && dlinfo(program, RTLD_DI_SERINFOSIZE, &size) == 0)
    search = dlg_alloc(size.dls_size);
  if (search) *search = size;
  size_t count = search && dlinfo(program, RTLD_DI_SERINFO, search) == 0 ? search->dls_cnt : 0;
  const Dl_serpath *folder = count ? search->dls_serpath : NULL;
  while (count-- && !ends_in(folder->dls_name, strlen(folder->dls_name), name, &status))
    folder++;
  dlg_release(search);
  if (program) dlclose(program);
#else /* musl does not tell its folders, so only these are known. */
  const char *folder = dlg_getenv("LD_LIBRARY_PATH");
  while (folder && *(folder += strspn(folder, ":")) &&
         !ends_in(folder, strcspn(folder, ":"), name, &status))
    folder += strcspn(folder, ":");
#endif
  return status;
}

dlgpu_status dlg_check_library_file(const char *name) {
  if (!strchr(name, '/')) return check_on_search_path(name);
  switch (judge(name)) {
  case FOREIGN: return dlg_fail(DLGPU_ERR_UNAVAILABLE, "it is for another kind of processor");
  case DAMAGED: return refuse_damaged("it");
  default: return DLGPU_OK;
  }
}

bool dlg_is_damaged_elf(const char *path) {
  return judge(path) == DAMAGED;
}
