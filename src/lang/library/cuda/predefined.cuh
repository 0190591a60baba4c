// The macros that the translator defines before all else, as a CUDA compiler does.
#define __DLGPU_TRANSLATOR 1
#define __CUDACC__ 1
#define __CUDACC_RTC__ 1
#define __CUDA_ARCH__ 600
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0
#define __CUDA_ARCH_LIST__ 600
#define CUDART_VERSION 12000
#define CUDA_VERSION 12000
#define __LP64__ 1
#define __linux__ 1
#define __STDC__ 1
#define __STDC_HOSTED__ 1
// Programs that build without CUDA too define these away unless they are macros.
#define __global__ __global__
#define __device__ __device__
#define __host__ __host__
#define __shared__ __shared__
#define __constant__ __constant__
#define __managed__ __managed__
#define __forceinline__ __forceinline__
#define __align__ __align__
#define __launch_bounds__ __launch_bounds__
// A name that is listed puts its answer in second place, and any other leaves the 0 there.
#define __DLGPU_SECOND(first, second, ...) second
#define __DLGPU_ANSWER(...) __DLGPU_SECOND(__VA_ARGS__, 0, )
#define __has_builtin(x) __DLGPU_ANSWER(__DLGPU_BUILT_IN_##x)
#define __has_attribute(x) __DLGPU_ANSWER(__DLGPU_ATTRIBUTE_##x)
#define __has_cpp_attribute(x) __DLGPU_ANSWER(__DLGPU_ATTRIBUTE_##x)
#define __has_feature(x) 0
#define __has_extension(x) 0
#define __DLGPU_BUILT_IN___builtin_expect , 1
#define __DLGPU_BUILT_IN___builtin_unreachable , 1
#define __DLGPU_BUILT_IN___builtin_assume , 1
#define __DLGPU_BUILT_IN___builtin_assume_aligned , 1
#define __DLGPU_BUILT_IN___builtin_bit_cast , 1
#define __DLGPU_BUILT_IN___builtin_addressof , 1
#define __DLGPU_ATTRIBUTE_aligned , 1
#define __DLGPU_ATTRIBUTE___aligned__ , 1
#define __DLGPU_ATTRIBUTE_packed , 1
#define __DLGPU_ATTRIBUTE___packed__ , 1
#define __DLGPU_ATTRIBUTE_always_inline , 1
#define __DLGPU_ATTRIBUTE___always_inline__ , 1
#define __DLGPU_ATTRIBUTE_noinline , 1
#define __DLGPU_ATTRIBUTE___noinline__ , 1
#define __DLGPU_ATTRIBUTE_unused , 1
#define __DLGPU_ATTRIBUTE___unused__ , 1
#define __DLGPU_ATTRIBUTE_used , 1
#define __DLGPU_ATTRIBUTE___used__ , 1
#define __DLGPU_ATTRIBUTE_may_alias , 1
#define __DLGPU_ATTRIBUTE___may_alias__ , 1
#define __DLGPU_ATTRIBUTE_const , 1
#define __DLGPU_ATTRIBUTE___const__ , 1
#define __DLGPU_ATTRIBUTE_pure , 1
#define __DLGPU_ATTRIBUTE___pure__ , 1
#define __DLGPU_ATTRIBUTE_nonnull , 1
#define __DLGPU_ATTRIBUTE___nonnull__ , 1
#define __DLGPU_ATTRIBUTE_warn_unused_result , 1
#define __DLGPU_ATTRIBUTE___warn_unused_result__ , 1
#define __DLGPU_ATTRIBUTE_format , 1
#define __DLGPU_ATTRIBUTE___format__ , 1
#define __DLGPU_ATTRIBUTE_cold , 1
#define __DLGPU_ATTRIBUTE___cold__ , 1
#define __DLGPU_ATTRIBUTE_hot , 1
#define __DLGPU_ATTRIBUTE___hot__ , 1
#define __DLGPU_ATTRIBUTE_flatten , 1
#define __DLGPU_ATTRIBUTE___flatten__ , 1
#define __DLGPU_ATTRIBUTE_mode , 1
#define __DLGPU_ATTRIBUTE___mode__ , 1
#define __DLGPU_ATTRIBUTE_weak , 1
#define __DLGPU_ATTRIBUTE___weak__ , 1
#define __DLGPU_ATTRIBUTE_alias , 1
#define __DLGPU_ATTRIBUTE___alias__ , 1
#define __DLGPU_ATTRIBUTE_noreturn , 200809
#define __DLGPU_ATTRIBUTE___noreturn__ , 200809
#define __DLGPU_ATTRIBUTE_deprecated , 201309
#define __DLGPU_ATTRIBUTE___deprecated__ , 201309
#define __DLGPU_ATTRIBUTE_fallthrough , 201603
#define __DLGPU_ATTRIBUTE___fallthrough__ , 201603
#define __DLGPU_ATTRIBUTE_maybe_unused , 201603
#define __DLGPU_ATTRIBUTE___maybe_unused__ , 201603
#define __DLGPU_ATTRIBUTE_nodiscard , 201907
#define __DLGPU_ATTRIBUTE___nodiscard__ , 201907
#define __DLGPU_ATTRIBUTE_likely , 201803
#define __DLGPU_ATTRIBUTE___likely__ , 201803
#define __DLGPU_ATTRIBUTE_unlikely , 201803
#define __DLGPU_ATTRIBUTE___unlikely__ , 201803
#define __has_include __has_include
#define __builtin_expect(x, usual) (x)
#define __builtin_unreachable() ((void)0)
#define __builtin_assume(x) ((void)0)
#define __builtin_assume_aligned(p, ...) ((void *)(p))
#define __builtin_bit_cast(T, x) __dlgpu_bit_cast<T>(x)
#define and &&
#define or ||
#define not !
#define xor ^
#define compl ~
#define bitand &
#define bitor |
#define not_eq !=
#define and_eq &=
#define or_eq |=
#define xor_eq ^=
#define NULL 0L
#define offsetof(T, member) ((size_t)&((T *)0)->member)

// What the language has, even where we refuse it: a program must not quietly mean something else.
#if __cplusplus >= 201103L
#define __cpp_alias_templates 200704L
#define __cpp_attributes 200809L
#define __cpp_binary_literals 201304L
#define __cpp_constexpr 200704L
#define __cpp_decltype 200707L
#define __cpp_delegating_constructors 200604L
#define __cpp_exceptions 199711L
#define __cpp_hex_float 201603L
#define __cpp_inheriting_constructors 201511L
#define __cpp_initializer_lists 200806L
#define __cpp_lambdas 200907L
#define __cpp_nsdmi 200809L
#define __cpp_range_based_for 200907L
#define __cpp_raw_strings 200710L
#define __cpp_ref_qualifiers 200710L
#define __cpp_rtti 199711L
#define __cpp_rvalue_reference 200610L
#define __cpp_rvalue_references 200610L
#define __cpp_static_assert 200410L
#define __cpp_threadsafe_static_init 200806L
#define __cpp_unicode_characters 200704L
#define __cpp_unicode_literals 200710L
#define __cpp_user_defined_literals 200809L
#define __cpp_variadic_templates 200704L
#endif
#if __cplusplus >= 201402L
#define __cpp_aggregate_nsdmi 201304L
#define __cpp_constexpr 201304L
#define __cpp_decltype_auto 201304L
#define __cpp_digit_separators 201309L
#define __cpp_generic_lambdas 201304L
#define __cpp_init_captures 201304L
#define __cpp_return_type_deduction 201304L
#define __cpp_sized_deallocation 201309L
#define __cpp_variable_templates 201304L
#endif
#if __cplusplus >= 201703L
#define __cpp_aggregate_bases 201603L
#define __cpp_aligned_new 201606L
#define __cpp_capture_star_this 201603L
#define __cpp_constexpr 201603L
#define __cpp_deduction_guides 201703L
#define __cpp_enumerator_attributes 201411L
#define __cpp_fold_expressions 201603L
#define __cpp_guaranteed_copy_elision 201606L
#define __cpp_if_constexpr 201606L
#define __cpp_inline_variables 201606L
#define __cpp_namespace_attributes 201411L
#define __cpp_nested_namespace_definitions 201411L
#define __cpp_noexcept_function_type 201510L
#define __cpp_nontype_template_args 201411L
#define __cpp_nontype_template_parameter_auto 201606L
#define __cpp_range_based_for 201603L
#define __cpp_static_assert 201411L
#define __cpp_structured_bindings 201606L
#define __cpp_template_auto 201606L
#define __cpp_template_template_args 201611L
#define __cpp_unicode_characters 201411L
#define __cpp_variadic_using 201611L
#endif
#if __cplusplus >= 202002L
#define __cpp_aggregate_paren_init 201902L
#define __cpp_char8_t 201811L
#define __cpp_concepts 202002L
#define __cpp_conditional_explicit 201806L
#define __cpp_consteval 201811L
#define __cpp_constexpr 202002L
#define __cpp_constexpr_dynamic_alloc 201907L
#define __cpp_constexpr_in_decltype 201711L
#define __cpp_constinit 201907L
#define __cpp_deduction_guides 201907L
#define __cpp_designated_initializers 201707L
#define __cpp_generic_lambdas 201707L
#define __cpp_impl_coroutine 201902L
#define __cpp_impl_destroying_delete 201806L
#define __cpp_impl_three_way_comparison 201907L
#define __cpp_init_captures 201803L
#define __cpp_nontype_template_args 201911L
#define __cpp_nontype_template_parameter_class 201806L
#define __cpp_using_enum 201907L
#endif

#define __DLGPU_ASSERT(x, text) \
  ((x) ? (void)0 : __dlg_fail(__FILE__, __LINE__, "the assertion `" text "` failed", true))
float __dlgpu_float(unsigned) asm("bits");
