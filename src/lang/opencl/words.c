#include "lang/opencl/words.h"

void dlg_cl_mark_words(dlg_lang_unit *unit) {
  static const char *const spellings[] = {
      [CL_WORD_NONE] = "",
      [CL_WORD_CONST] = "const __const __const__",
      [CL_WORD_VOLATILE] = "volatile __volatile __volatile__",
      [CL_WORD_GLOBAL] = "global __global",
      [CL_WORD_CONSTANT] = "constant __constant",
      [CL_WORD_LOCAL] = "local __local",
      [CL_WORD_RESTRICT] = "restrict __restrict __restrict__",
      [CL_WORD_IDLE] = ("private __private auto register _Noreturn __extension__ read_only "
                        "__read_only write_only __write_only read_write __read_write"),
      [CL_WORD_TYPEDEF] = "typedef",
      [CL_WORD_STATIC] = "static",
      [CL_WORD_EXTERN] = "extern",
      [CL_WORD_INLINE] = "inline __inline __inline__",
      [CL_WORD_KERNEL] = "kernel __kernel",
      [CL_WORD_ATTRIBUTE] = "__attribute__ __attribute",
      [CL_WORD_ALIGNAS] = "_Alignas",
      [CL_WORD_BASIC_TYPE] = "void bool _Bool char short int long float double signed unsigned",
      [CL_WORD_RECORD] = "struct union",
      [CL_WORD_ENUM] = "enum",
      [CL_WORD_TYPEOF] = "__typeof __typeof__",
      [CL_WORD_SIZEOF] = "sizeof",
      [CL_WORD_ALIGNOF] = "_Alignof __alignof __alignof__",
      [CL_WORD_VEC_STEP] = "vec_step",
      [CL_WORD_TRUTH] = "true false",
      [CL_WORD_ASSERT] = "_Static_assert",
      [CL_WORD_ASM] = "asm __asm __asm__",
      [CL_WORD_STATEMENT] = "if else switch case default while do for goto continue break return"};
  for (size_t word = 0; word < DLG_COUNT(spellings); word++) {
    for (const char *at = spellings[word]; *at; at += strspn(at, " ")) {
      size_t length = strcspn(at, " ");
      dlg_spelling *symbol = dlg_intern(unit, at, length);
      if (unit->status == DLGPU_OK) symbol->word = (int)word;
      at += length;
    }
  }
}

static bool starts_with_any(const char *name, const char *prefixes) {
  for (const char *at = prefixes; *at; at += strspn(at, " ")) {
    size_t length = strcspn(at, " ");
    if (strncmp(name, at, length) == 0) return true;
    at += length;
  }
  return false;
}

bool dlg_cl_is_taken_in_cuda(const char *name) {
  return starts_with_any(name, "cuda CUDA CU_ NV_ DLG_ va_") ||
         dlg_is_listed(
             name, "alignas alignof and and_eq bitand bitor catch char8_t char16_t char32_t class "
                   "compl concept const_cast consteval constexpr constinit co_await co_return "
                   "co_yield decltype delete dynamic_cast explicit export friend mutable "
                   "namespace new noexcept not not_eq nullptr operator or or_eq protected public "
                   "reinterpret_cast requires static_assert static_cast template this "
                   "thread_local throw try typeid typename typeof using virtual wchar_t xor "
                   "xor_eq alloca assert offsetof NULL NOMINMAX STD THROWBADALLOC");
}

const char *dlg_cl_missing_feature(const char *name) {
  static const struct {
    const char *feature, *prefixes, *names;
  } missing[] = {
      {"images",
       "image1d_ image2d_ image3d_ read_image write_image get_image_ CLK_ADDRESS_ CLK_FILTER_ "
       "CLK_NORMALIZED_",
       "sampler_t"},
      {"half arithmetic", "convert_half as_half", "half2 half3 half4 half8 half16"},
      {"OpenCL 2",
       "work_group_ sub_group_ get_sub_group_ atomic_fetch_ atomic_load atomic_store atomic_flag "
       "atomic_exchange atomic_compare_ memory_order memory_scope ndrange_",
       "pipe generic __generic queue_t clk_event_t reserve_id_t atomic_int atomic_uint atomic_long "
       "atomic_ulong atomic_float atomic_double atomic_size_t atomic_init atomic_work_item_fence "
       "to_global to_local to_private get_fence enqueue_kernel get_default_queue read_pipe "
       "write_pipe get_global_linear_id get_local_linear_id get_enqueued_local_size "
       "get_num_sub_groups get_max_sub_group_size ctz"},
      {"vendor extensions", "amd_ intel_ arm_ __builtin_amdgcn_", ""}};
  for (size_t i = 0; i < DLG_COUNT(missing); i++)
    if (starts_with_any(name, missing[i].prefixes) || dlg_is_listed(name, missing[i].names))
      return missing[i].feature;
  return NULL;
}
