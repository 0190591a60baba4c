/* A target hands one input to a parser. Beyond what the sanitizers see, it requires that the answer
 * be sound: a result that can be read whole, or a refusal with a fitting status and a cause. */
#ifndef FUZZ_H
#define FUZZ_H

#include "base/compiled.h"
#include "base/error.h"
#include "core/source/snapshot.h"

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define REQUIRE(condition) ((condition) ? (void)0 : unsound(#condition, __FILE__, __LINE__))
_Noreturn void unsound(const char *condition, const char *file, int line);

/* Whether the status is DLGPU_OK. Any other must be in the set `refusals`, and have a cause. */
bool accepted(dlgpu_status status, unsigned refusals);
#define MAY(name) (1U << DLGPU_ERR_##name)

/* These touch every byte, for AddressSanitizer to check. */
void read_string(const char *string);
void read_strings(const char *const *strings);
void read_signature(const dlg_signature *kernel);
void read_compiled(const dlg_compiled *compiled);

/* Nothing follows the bytes, not even a NUL. */
typedef void target(const char *bytes, size_t size);
target fuzz_selector, fuzz_preprocessor, fuzz_opencl, fuzz_cuda, fuzz_cache, fuzz_ptx, fuzz_bundle;

/* Splices and preprocesses the source, as a build would. */
void preprocess_snapshot(const dlg_snapshot *snapshot);
/* How often the library has looked for a file. It never finds one. */
extern size_t files_sought;

#endif
