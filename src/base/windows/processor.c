/* The processor and the memory of this machine. */
#include "base/os.h"

#include <windows.h>

static const char *fact_of(dlg_arena *arena, const char *name, const char *otherwise) {
  char text[256];
  DWORD size = sizeof text;
  LSTATUS status =
      RegGetValueA(HKEY_LOCAL_MACHINE, "HARDWARE\\DESCRIPTION\\System\\CentralProcessor\\0", name,
                   RRF_RT_REG_SZ, NULL, text, &size);
  return status == ERROR_SUCCESS ? dlg_arena_string(arena, text) : otherwise;
}

bool dlg_describe_processor(dlg_arena *arena, dlg_processor *out) {
  MEMORYSTATUSEX memory = {.dwLength = sizeof memory};
  GlobalMemoryStatusEx(&memory);
  SYSTEM_INFO system;
  GetSystemInfo(&system);
  bool is_x86 = system.wProcessorArchitecture == PROCESSOR_ARCHITECTURE_AMD64;
  *out = (dlg_processor){.name = fact_of(arena, "ProcessorNameString", "CPU"),
                         .vendor = fact_of(arena, "VendorIdentifier", "unknown"),
                         .architecture = is_x86 ? "x86_64" : "aarch64",
                         .features = "",
                         .memory_bytes = memory.ullTotalPhys};
  return out->name && out->vendor;
}
