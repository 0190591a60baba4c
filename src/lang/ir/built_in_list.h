/* The one table of built-in functions. It is included once for the enumeration and once for the
 * rows, with this defined:
 *
 *     BUILT_IN(NAME, name, nature, elements, letters, spelling in OpenCL C, spelling in CUDA C++)
 *
 * OpenCL C calls those that have letters by their names; built_ins.h explains the letters. The
 * library of CUDA C++ reaches any by declaring a function with asm("name").
 *
 * A spelling is a function, to which the arguments are passed. If it holds a bracket it is the
 * whole expression, and $1 to $9 stand for the arguments. An @ stands for the type of the result. A
 * name that starts with dlg_ is a helper in the target's file in library/targets/. */
/* clang-format off */

/* One that OpenCL C has, under its name there. */
#define OPENCL(NAME, name, nature, elements, letters, cuda) \
  BUILT_IN(NAME, #name, IR_##nature, IR_TAKES_##elements, letters, #name, cuda)
/* One of floats and doubles that CUDA has under the same name. */
#define LIKE_C(NAME, name, letters) OPENCL(NAME, name, PURE, REALS, letters, "::" #name)
/* One that library/opencl/built_ins.cl writes in terms of others, so that a new target need not. */
#define WRITTEN(NAME, name, nature, elements, letters) OPENCL(NAME, name, nature, elements, letters, NULL)
/* One that no program calls by this name. */
#define OURS(NAME, name, nature, opencl, cuda) \
  BUILT_IN(NAME, #name, IR_##nature, 0, NULL, opencl, cuda)

/* The math library. */
LIKE_C(ACOS, acos, "g:g")
LIKE_C(ACOSH, acosh, "g:g")
LIKE_C(ASIN, asin, "g:g")
LIKE_C(ASINH, asinh, "g:g")
LIKE_C(ATAN, atan, "g:g")
LIKE_C(ATANH, atanh, "g:g")
LIKE_C(CBRT, cbrt, "g:g")
LIKE_C(CEIL, ceil, "g:g")
LIKE_C(COSH, cosh, "g:g")
LIKE_C(COSPI, cospi, "g:g")
LIKE_C(ERF, erf, "g:g")
LIKE_C(ERFC, erfc, "g:g")
LIKE_C(EXP2, exp2, "g:g")
LIKE_C(EXPM1, expm1, "g:g")
LIKE_C(FABS, fabs, "g:g")
LIKE_C(FLOOR, floor, "g:g")
LIKE_C(LGAMMA, lgamma, "g:g")
LIKE_C(LOG1P, log1p, "g:g")
LIKE_C(LOGB, logb, "g:g")
LIKE_C(RINT, rint, "g:g")
LIKE_C(ROUND, round, "g:g")
LIKE_C(RSQRT, rsqrt, "g:g")
LIKE_C(SINH, sinh, "g:g")
LIKE_C(SINPI, sinpi, "g:g")
LIKE_C(SQRT, sqrt, "g:g")
LIKE_C(TAN, tan, "g:g")
LIKE_C(TANH, tanh, "g:g")
LIKE_C(TGAMMA, tgamma, "g:g")
LIKE_C(TRUNC, trunc, "g:g")
LIKE_C(ATAN2, atan2, "g:gg")
LIKE_C(COPYSIGN, copysign, "g:gg")
LIKE_C(FDIM, fdim, "g:gg")
LIKE_C(FMOD, fmod, "g:gg")
LIKE_C(HYPOT, hypot, "g:gg")
LIKE_C(NEXTAFTER, nextafter, "g:gg")
LIKE_C(POW, pow, "g:gg")
LIKE_C(REMAINDER, remainder, "g:gg")
LIKE_C(FMAX, fmax, "g:gg g:gs")
LIKE_C(FMIN, fmin, "g:gg g:gs")
LIKE_C(FMA, fma, "g:ggg")
LIKE_C(LDEXP, ldexp, "g:gi g:gn")
OPENCL(MODF, modf, WRITES, REALS, "g:gG", "::modf")
OPENCL(FREXP, frexp, WRITES, REALS, "g:gI", "::frexp")
LIKE_C(COS, cos, "g:g")
LIKE_C(EXP, exp, "g:g")
LIKE_C(EXP10, exp10, "g:g")
LIKE_C(LOG, log, "g:g")
LIKE_C(LOG10, log10, "g:g")
LIKE_C(LOG2, log2, "g:g")
LIKE_C(SIN, sin, "g:g")
WRITTEN(ACOSPI, acospi, PURE, REALS, "g:g")
WRITTEN(ASINPI, asinpi, PURE, REALS, "g:g")
WRITTEN(ATANPI, atanpi, PURE, REALS, "g:g")
WRITTEN(TANPI, tanpi, PURE, REALS, "g:g")
WRITTEN(DEGREES, degrees, PURE, REALS, "g:g")
WRITTEN(RADIANS, radians, PURE, REALS, "g:g")
WRITTEN(SIGN, sign, PURE, REALS, "g:g")
WRITTEN(ATAN2PI, atan2pi, PURE, REALS, "g:gg")
WRITTEN(MAXMAG, maxmag, PURE, REALS, "g:gg")
WRITTEN(MINMAG, minmag, PURE, REALS, "g:gg")
WRITTEN(POWR, powr, PURE, REALS, "g:gg")
WRITTEN(MAD, mad, PURE, REALS, "g:ggg")
WRITTEN(MIX, mix, PURE, REALS, "g:ggg g:ggs")
WRITTEN(STEP, step, PURE, REALS, "g:gg g:sg")
WRITTEN(SMOOTHSTEP, smoothstep, PURE, REALS, "g:ggg g:ssg")
WRITTEN(POWN, pown, PURE, REALS, "g:gi")
WRITTEN(ROOTN, rootn, PURE, REALS, "g:gi")
OPENCL(ILOGB, ilogb, PURE, REALS, "i:g", "dlg_ilogb")
WRITTEN(CODED_NAN, nan, PURE, USHORT | IR_TAKES_UINT | IR_TAKES_ULONG, "f:g")
WRITTEN(FRACT, fract, WRITES, REALS, "g:gG")
WRITTEN(SINCOS, sincos, WRITES, REALS, "g:gG")
WRITTEN(LGAMMA_R, lgamma_r, WRITES, REALS, "g:gI")
WRITTEN(REMQUO, remquo, WRITES, REALS, "g:ggI")
WRITTEN(ISFINITE, isfinite, PURE, REALS, "t:g")
WRITTEN(ISINF, isinf, PURE, REALS, "t:g")
WRITTEN(ISNAN, isnan, PURE, REALS, "t:g")
WRITTEN(ISNORMAL, isnormal, PURE, REALS, "t:g")
WRITTEN(SIGNBIT, signbit, PURE, REALS, "t:g")
WRITTEN(ISEQUAL, isequal, PURE, REALS, "t:gg")
WRITTEN(ISNOTEQUAL, isnotequal, PURE, REALS, "t:gg")
WRITTEN(ISGREATER, isgreater, PURE, REALS, "t:gg")
WRITTEN(ISGREATEREQUAL, isgreaterequal, PURE, REALS, "t:gg")
WRITTEN(ISLESS, isless, PURE, REALS, "t:gg")
WRITTEN(ISLESSEQUAL, islessequal, PURE, REALS, "t:gg")
WRITTEN(ISLESSGREATER, islessgreater, PURE, REALS, "t:gg")
WRITTEN(ISORDERED, isordered, PURE, REALS, "t:gg")
WRITTEN(ISUNORDERED, isunordered, PURE, REALS, "t:gg")

/* Its faster kin. The half_ functions have error bounds over a range where CUDA's approximations
 * have none. */
OPENCL(NATIVE_COS, native_cos, PURE, FLOAT, "g:g", "::__cosf")
OPENCL(NATIVE_EXP, native_exp, PURE, FLOAT, "g:g", "::__expf")
OPENCL(NATIVE_EXP2, native_exp2, PURE, FLOAT, "g:g", "::exp2f")
OPENCL(NATIVE_EXP10, native_exp10, PURE, FLOAT, "g:g", "::__exp10f")
OPENCL(NATIVE_LOG, native_log, PURE, FLOAT, "g:g", "::__logf")
OPENCL(NATIVE_LOG2, native_log2, PURE, FLOAT, "g:g", "::__log2f")
OPENCL(NATIVE_LOG10, native_log10, PURE, FLOAT, "g:g", "::__log10f")
OPENCL(NATIVE_RECIP, native_recip, PURE, FLOAT, "g:g", "::__fdividef(1, $1)")
OPENCL(NATIVE_RSQRT, native_rsqrt, PURE, FLOAT, "g:g", "::rsqrtf")
OPENCL(NATIVE_SIN, native_sin, PURE, FLOAT, "g:g", "::__sinf")
OPENCL(NATIVE_SQRT, native_sqrt, PURE, FLOAT, "g:g", "dlg_rough_root")
OPENCL(NATIVE_TAN, native_tan, PURE, FLOAT, "g:g", "::__tanf")
OPENCL(NATIVE_DIVIDE, native_divide, PURE, FLOAT, "g:gg", "::__fdividef")
OPENCL(NATIVE_POWR, native_powr, PURE, FLOAT, "g:gg", "::__powf")
OPENCL(HALF_COS, half_cos, PURE, FLOAT, "g:g", "::cosf")
OPENCL(HALF_EXP, half_exp, PURE, FLOAT, "g:g", "::expf")
OPENCL(HALF_EXP2, half_exp2, PURE, FLOAT, "g:g", "::exp2f")
OPENCL(HALF_EXP10, half_exp10, PURE, FLOAT, "g:g", "::exp10f")
OPENCL(HALF_LOG, half_log, PURE, FLOAT, "g:g", "::logf")
OPENCL(HALF_LOG2, half_log2, PURE, FLOAT, "g:g", "::log2f")
OPENCL(HALF_LOG10, half_log10, PURE, FLOAT, "g:g", "::log10f")
OPENCL(HALF_RSQRT, half_rsqrt, PURE, FLOAT, "g:g", "::rsqrtf")
OPENCL(HALF_SIN, half_sin, PURE, FLOAT, "g:g", "::sinf")
OPENCL(HALF_TAN, half_tan, PURE, FLOAT, "g:g", "::tanf")
OPENCL(HALF_RECIP, half_recip, PURE, FLOAT, "g:g", "(1 / $1)")
OPENCL(HALF_SQRT, half_sqrt, PURE, FLOAT, "g:g", "dlg_rough_root")
OPENCL(HALF_DIVIDE, half_divide, PURE, FLOAT, "g:gg", "($1 / $2)")
WRITTEN(HALF_POWR, half_powr, PURE, FLOAT, "g:gg")

/* CUDA's fast intrinsics, whose errors have bounds. */
OURS(FAST_SIN, fast_sin, PURE, "dlg_fast_sin", "::__sinf")
OURS(FAST_COS, fast_cos, PURE, "dlg_fast_cos", "::__cosf")
OURS(FAST_TAN, fast_tan, PURE, "dlg_fast_tan", "::__tanf")
OURS(FAST_EXP, fast_exp, PURE, "dlg_fast_exp", "::__expf")
OURS(FAST_EXP10, fast_exp10, PURE, "dlg_fast_exp10", "::__exp10f")
OURS(FAST_LOG, fast_log, PURE, "dlg_fast_log", "::__logf")
OURS(FAST_LOG2, fast_log2, PURE, "dlg_fast_log2", "::__log2f")
OURS(FAST_LOG10, fast_log10, PURE, "dlg_fast_log10", "::__log10f")
OURS(FAST_DIVIDE, fast_divide, PURE, "dlg_fast_divide", "::__fdividef")

/* Those that see whole vectors. */
#define GEOMETRY(NAME, name, elements, letters) \
  BUILT_IN(NAME, #name, IR_PURE, IR_TAKES_##elements | IR_TAKES_WHOLE | IR_TAKES_UP_TO_FOUR, letters, #name, NULL)
GEOMETRY(DOT, dot, REALS, "s:gg")
GEOMETRY(CROSS, cross, REALS | IR_TAKES_FROM_THREE, "g:gg")
GEOMETRY(LENGTH, length, REALS, "s:g")
GEOMETRY(DISTANCE, distance, REALS, "s:gg")
GEOMETRY(NORMALIZE, normalize, REALS, "g:g")
GEOMETRY(FAST_LENGTH, fast_length, FLOAT, "s:g")
GEOMETRY(FAST_DISTANCE, fast_distance, FLOAT, "s:gg")
GEOMETRY(FAST_NORMALIZE, fast_normalize, FLOAT, "g:g")
#undef GEOMETRY
WRITTEN(ANY, any, PURE, SIGNED | IR_TAKES_WHOLE, "n:g")
WRITTEN(ALL, all, PURE, SIGNED | IR_TAKES_WHOLE, "n:g")

/* Integers, and numbers of any type. */
WRITTEN(MIN, min, PURE, NUMBERS, "g:gg g:gs")
WRITTEN(MAX, max, PURE, NUMBERS, "g:gg g:gs")
WRITTEN(CLAMP, clamp, PURE, NUMBERS, "g:ggg g:gss")
WRITTEN(BITSELECT, bitselect, PURE, NUMBERS, "g:ggg")
WRITTEN(SELECT, select, PURE, NUMBERS, "g:ggu g:ggz")
WRITTEN(ABS, abs, PURE, INTEGERS, "u:g")
WRITTEN(ABS_DIFF, abs_diff, PURE, INTEGERS, "u:gg")
OPENCL(CLZ, clz, PURE, INTEGERS, "g:g", "dlg_clz")
OPENCL(POPCOUNT, popcount, PURE, INTEGERS, "g:g", "dlg_popcount")
WRITTEN(ADD_SAT, add_sat, PURE, INTEGERS, "g:gg")
WRITTEN(SUB_SAT, sub_sat, PURE, INTEGERS, "g:gg")
WRITTEN(HADD, hadd, PURE, INTEGERS, "g:gg")
WRITTEN(RHADD, rhadd, PURE, INTEGERS, "g:gg")
OPENCL(ROTATE, rotate, PURE, INTEGERS, "g:gg", "dlg_rotate")
OPENCL(MUL_HI, mul_hi, PURE, INTEGERS, "g:gg", "dlg_mul_hi")
WRITTEN(MAD_HI, mad_hi, PURE, INTEGERS, "g:ggg")
WRITTEN(MAD_SAT, mad_sat, PURE, INTEGERS, "g:ggg")
WRITTEN(MUL24, mul24, PURE, WORDS, "g:gg")
WRITTEN(MAD24, mad24, PURE, WORDS, "g:ggg")
WRITTEN(UPSAMPLE, upsample, PURE, INTEGERS & (IR_TAKES_LONG - 1), "w:gu")

/* Conversions to the type of the result. A half is a ushort that holds its bits. */
OURS(BITS, bits, PURE, "as_@", "dlg_as<@>")
OURS(REAL_RTE, real_rte, PURE, "convert_@_rte", "((@)$1)")
OURS(REAL_RTZ, real_rtz, PURE, "convert_@_rtz", "dlg_to_real<@, dlg_rtz>")
OURS(REAL_RTP, real_rtp, PURE, "convert_@_rtp", "dlg_to_real<@, dlg_rtp>")
OURS(REAL_RTN, real_rtn, PURE, "convert_@_rtn", "dlg_to_real<@, dlg_rtn>")
OURS(FROM_HALF, from_half, PURE, "dlg_from_half", "dlg_from_half")
OURS(HALF_RTE, half_rte, PURE, "dlg_to_half", "dlg_to_half<dlg_rte>")
OURS(HALF_RTZ, half_rtz, PURE, NULL, "dlg_to_half<dlg_rtz>")
OURS(HALF_RTP, half_rtp, PURE, NULL, "dlg_to_half<dlg_rtp>")
OURS(HALF_RTN, half_rtn, PURE, NULL, "dlg_to_half<dlg_rtn>")
OURS(OPAQUE, opaque, PURE, NULL, "dlg_opaque")

/* Positions, along the axis that is their argument. The printer for CUDA C++ adds the grid. */
OPENCL(LOCAL_ID, get_local_id, POSITION, UINT, "l:x", "dlg_get_local_id")
OPENCL(LOCAL_SIZE, get_local_size, POSITION, UINT, "l:x", "dlg_get_local_size")
OPENCL(GROUP_ID, get_group_id, POSITION, UINT, "l:x", "dlg_get_group_id")
OPENCL(NUM_GROUPS, get_num_groups, POSITION, UINT, "l:x", "dlg_get_num_groups")
OPENCL(GLOBAL_ID, get_global_id, POSITION, UINT, "l:x", "dlg_get_global_id")
OPENCL(GLOBAL_SIZE, get_global_size, POSITION, UINT, "l:x", "dlg_get_global_size")
OPENCL(GLOBAL_OFFSET, get_global_offset, POSITION, UINT, "l:x", "dlg_get_global_offset")
OPENCL(WORK_DIM, get_work_dim, POSITION, UINT, "x:", "dlg_get_work_dim")

/* Atomics, which give what was there before. OpenCL C spells those of 64 bits atom_. */
OPENCL(ATOMIC_INC, atomic_inc, ATOMIC, ATOMS, "s:S", "dlg_atomic_inc")
OPENCL(ATOMIC_DEC, atomic_dec, ATOMIC, ATOMS, "s:S", "dlg_atomic_dec")
OPENCL(ATOMIC_ADD, atomic_add, ATOMIC, ATOMS, "s:Ss", "dlg_atomic_add")
OPENCL(ATOMIC_SUB, atomic_sub, ATOMIC, ATOMS, "s:Ss", "dlg_atomic_sub")
OPENCL(ATOMIC_AND, atomic_and, ATOMIC, ATOMS, "s:Ss", "dlg_atomic_and")
OPENCL(ATOMIC_OR, atomic_or, ATOMIC, ATOMS, "s:Ss", "dlg_atomic_or")
OPENCL(ATOMIC_XOR, atomic_xor, ATOMIC, ATOMS, "s:Ss", "dlg_atomic_xor")
OPENCL(ATOMIC_MIN, atomic_min, ATOMIC, ATOMS, "s:Ss", "dlg_atomic_min")
OPENCL(ATOMIC_MAX, atomic_max, ATOMIC, ATOMS, "s:Ss", "dlg_atomic_max")
OPENCL(ATOMIC_XCHG, atomic_xchg, ATOMIC, ATOMS | IR_TAKES_FLOAT, "s:Ss", "dlg_atomic_xchg")
OPENCL(ATOMIC_CMPXCHG, atomic_cmpxchg, ATOMIC, ATOMS, "s:Sss", "dlg_atomic_cmpxchg")
OURS(FENCE, fence, FENCE, "dlg_fence", "::__threadfence")
OURS(FENCE_BLOCK, fence_block, FENCE, "dlg_fence_block", "::__threadfence_block")

/* What stands behind <dlgpu_device.h> on CUDA. */
BUILT_IN(ATOMIC_ADD_FLOAT, "__dlgpu_atomic_add", IR_ATOMIC, IR_TAKES_FLOAT, "s:Ss", NULL, "dlg_atomic_add")
BUILT_IN(BLOCK_SUM, "__dlgpu_block_sum", IR_BLOCK_WIDE, IR_TAKES_ATOMS | IR_TAKES_REALS, "s:sS", NULL, "dlg_block_sum")
BUILT_IN(BLOCK_MIN, "__dlgpu_block_min", IR_BLOCK_WIDE, IR_TAKES_ATOMS | IR_TAKES_REALS, "s:sS", NULL, "dlg_block_min")
BUILT_IN(BLOCK_MAX, "__dlgpu_block_max", IR_BLOCK_WIDE, IR_TAKES_ATOMS | IR_TAKES_REALS, "s:sS", NULL, "dlg_block_max")

/* Threads that meet. A mask of 0 stands for the lanes that are there.
 *   block_count(holds)                 for how many threads of the block it holds
 *   group_barrier(size)                for one of the equal parts of the block
 *   warp_exchange(mask, value, lane)   the value of that lane
 *   warp_match(mask, value, wanted)    the lanes whose value is the one that this lane wants */
#define MEET "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)"
OURS(BARRIER, block_barrier, BLOCK_WIDE, MEET, "::__syncthreads")
OURS(BLOCK_COUNT, block_count, BLOCK_WIDE, NULL, "::__syncthreads_count")
OURS(GROUP_BARRIER, group_barrier, WARP_WIDE, MEET, NULL)
OURS(WARP_BARRIER, warp_barrier, WARP_WIDE, MEET, NULL)
OURS(WARP_EXCHANGE, warp_exchange, WARP_WIDE, NULL, NULL)
OURS(WARP_MATCH, warp_match, WARP_WIDE, NULL, NULL)
#undef MEET

/* What passes/scratch.c makes of three of them: with shared memory first, and last whether the
 * thread takes part. */
OURS(COUNT_IN_SCRATCH, count_in_scratch, BLOCK_WIDE, "dlg_block_count", NULL)
OURS(EXCHANGE_IN_SCRATCH, exchange_in_scratch, BLOCK_WIDE, "dlg_warp_exchange", NULL)
OURS(MATCH_IN_SCRATCH, match_in_scratch, BLOCK_WIDE, "dlg_warp_match", NULL)

/* What passes/own_warps.c makes of three. */
OURS(OWN_BARRIER, own_barrier, AMONG_LANES, "dlg_own_barrier", NULL)
OURS(OWN_EXCHANGE, own_exchange, AMONG_LANES, "dlg_own_exchange", NULL)
OURS(OWN_BALLOT, own_ballot, AMONG_LANES, "dlg_own_ballot", NULL)
OURS(OWN_MATCH, own_match, AMONG_LANES, "dlg_own_match", NULL)
/* And passes/own_atomics.c of a loop. */
OURS(OWN_ADD, own_add, ATOMIC, "dlg_own_add", NULL)

/* See passes/mixed.c. */
OURS(WIDEN, widen, PURE, "((@)dlg_widen($1))", NULL)
OURS(NARROW, narrow, PURE, "((@)dlg_narrow($1))", NULL)
OURS(IS_WIDENED, is_widened, PURE, "dlg_is_widened", NULL)

/* In printf's format the length is `l` for a value of 64 bits, and else there is none. */
OURS(PRINTF, printf, PRINTS, "printf", "::printf")

/* For a stand-in: the driver's own function of the name that the call's token has. The first takes
 * an image, and the second a sampler after that. */
OURS(ON_IMAGE, on_image, PRINTS, NULL, NULL)
OURS(SAMPLE_IMAGE, sample_image, PRINTS, NULL, NULL)

/* fail(file, line, what) takes literals. passes/failures.c turns it into a report. */
OURS(FAIL, fail, FAILS, NULL, NULL)
OURS(REPORT, report, WRITES, "dlg_report", NULL)
OURS(HAS_FAILED, has_failed, WRITES, "dlg_has_failed", NULL)

/* What only passes call. */
OURS(TAKE_TURNS, take_turns, WRITES, "dlg_take_turns", NULL)
OURS(WAITS_IN_VAIN, waits_in_vain, WRITES, "dlg_waits_in_vain", NULL)
OURS(COPY_PRIVATE, copy_private, WRITES, "dlg_copy_private", "::memcpy")
OURS(COPY_TABLE, copy_table, WRITES, "dlg_copy_table", NULL)

/* What only the passes for a CPU call; library/targets/c.inc says what each does. The first kind
 * can be written in OpenCL C too. */
#define IN_LOOPS(NAME, name, nature, opencl) OURS(NAME, name, nature, opencl, NULL)
IN_LOOPS(THREAD, thread, POSITION, "((@)dlg_at->row + dlg_at->x)")
IN_LOOPS(THREAD_COUNT, thread_count, POSITION, "(dlg_at->block.threads)")
IN_LOOPS(X_IN_GRID, x_in_grid, POSITION, "dlg_x_in_grid(dlg_at)")
IN_LOOPS(X_IN_WARP, x_in_warp, POSITION, "(dlg_at->x - 32 * dlg_at->warp)")
IN_LOOPS(WARP_IN_ROW, warp_in_row, POSITION, "(dlg_at->warp)")
IN_LOOPS(IS_FIRST_BLOCK, is_first_block, POSITION, "(1)")
IN_LOOPS(RUN_LENGTH, run_length, PURE, "dlg_run_length")
IN_LOOPS(CLEAR_ALL, clear_all, WRITES, "dlg_clear_all(dlg_at, $1)")
IN_LOOPS(EXCHANGE_ALL, exchange_all, WRITES, "dlg_exchange_all(dlg_at, $1, $2)")
IN_LOOPS(MATCH_ALL, match_all, WRITES, "dlg_match_all(dlg_at, $1, $2, $3)")
#undef IN_LOOPS
#define ON_CPU(NAME, name, nature) OURS(NAME, name, nature, NULL, NULL)
ON_CPU(GLOBAL_X, global_x, POSITION)
ON_CPU(X_IN_RUN, x_in_run, POSITION)
ON_CPU(SHARED_AREA, shared_area, POSITION)
ON_CPU(DYNAMIC_AREA, dynamic_area, POSITION)
ON_CPU(KEPT_AREA, kept_area, POSITION)
ON_CPU(LARGE_AREA, large_area, POSITION)
ON_CPU(VARIABLES_AREA, variables_area, POSITION)
ON_CPU(FAILURE_AREA, failure_area, POSITION)
ON_CPU(CLEAR, clear, WRITES)
ON_CPU(DYNAMIC_BYTES, dynamic_bytes, POSITION)
ON_CPU(TAG, tag, POSITION)
ON_CPU(UNTAG, untag, PURE)
ON_CPU(CHECK, check, WRITES)
ON_CPU(ARRIVE, arrive, WRITES)
/* recurse() passes all of its function's parameters to the one that this goes back to. */
ON_CPU(RECURSE, recurse, PRINTS)
ON_CPU(STACK_IS_FULL, stack_is_full, PRINTS)
ON_CPU(CLOCK, clock, PRINTS)
ON_CPU(ALLOCATE, allocate, PRINTS)
ON_CPU(RELEASE, release, PRINTS)
/* of_all(variable) is the array of every thread's. It ends in passes/storage.c or arrays.c. */
ON_CPU(OF_ALL, of_all, PURE)
/* The rest of the loop over threads is skipped for this one. */
ON_CPU(NEXT_THREAD, next_thread, WRITES)
#undef ON_CPU

#undef OPENCL
#undef LIKE_C
#undef WRITTEN
#undef OURS
/* clang-format on */
