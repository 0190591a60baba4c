/* Between the code that `dlgpu cc` writes and its runtime. Nothing here is for direct use. */
#ifndef DLGPU_CC_UNIT_H
#define DLGPU_CC_UNIT_H

/* A template's stub knows itself by the rest of a string that has this in it. */
#define DLGPU_CC_KEY_MARK "DlgpuKernel = "

struct dlgpu_cc_instance {
  const char *key, *name;
};

/* The kernels and variables of one .cu file. */
struct dlgpu_cc_unit {
  const unsigned char *bundle;
  unsigned long bundle_size;
  const struct dlgpu_host_code *host_code; /* or null */
  unsigned long instance_count;
  const struct dlgpu_cc_instance *instances; /* sorted by their keys */
};

#endif
