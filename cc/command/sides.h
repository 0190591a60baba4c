/* The two halves of a .cu file. Each is made from an outline of its own, which it edits. */
#ifndef SIDES_H
#define SIDES_H

#include "outline.h"

/* The file for the host's compiler: launches are calls, and a kernel is a stub that queues it.
 * `unit` names the file's dlgpu_cc_unit. */
char *host_side(outline *o, const char *unit);

/* Makes a kernel's definition its stub. `tag` is a name for its use alone. */
void make_stub(outline *o, const declaration *kernel, const char *unit, const char *tag);
/* The same for a variable template: each instance that the host uses becomes known by itself. */
void make_variable_stub(outline *o, const declaration *variable, const char *unit, const char *tag);
/* Whether it is a kernel's definition, or a variable template of the device that the host names. */
bool has_stub(const outline *host, const declaration *d);
/* The tag of the stub that is so many into its file. */
#define TAG_MARK "_kernel"
const char *tag_of(const char *unit, size_t index);

void rewrite_launches(outline *o);

/* The kernels that the host's code can launch. */
typedef struct {
  word_list names;     /* of all, as the device knows them */
  word_list instances; /* those of templates; a variable's starts with & */
  word_list keys;      /* for each instance, what its stub calls it; sorted */
} kernel_list;

/* Only the host's compiler can work out which instances of a template are used, so they are read
 * from the object that it made. */
kernel_list list_kernels(const outline *host, const char *unit, const char *object, size_t size);

/* For the device's side, once the host's code has been dropped. */
void keep_hosts_layouts(token_list *list);

/* The kernels and variables, with all that they reach and nothing of the host's. */
char *device_side(outline *o, const kernel_list *kernels);

#endif
