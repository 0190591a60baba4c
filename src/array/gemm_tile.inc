/* The part of gemm_on_host.c that is compiled once for each type of sum. That is SUM, and FOR_SUM
 * gives each name its ending. */

#define DEPTH (SLAB_BYTES / sizeof(SUM))

typedef struct FOR_SUM(scratch) {
  SUM a[MOST_PATCH_ROWS * DEPTH], b[DLG_HOST_TILE * DEPTH];
  SUM sums[DLG_HOST_TILE * DLG_HOST_TILE]; /* patch after patch */
} FOR_SUM(scratch);

typedef struct FOR_SUM(patcher) {
  void (*run)(size_t depth, const SUM *a, const SUM *b, SUM *sums, bool adds);
  size_t rows, columns;
} FOR_SUM(patcher);

DEFINE_PATCH(FOR_SUM(narrow), SUM, 16, NARROW_ROWS, )
#ifdef HAS_WIDE_VECTORS
DEFINE_PATCH(FOR_SUM(wide), SUM, 32, 6, __attribute__((target("avx2,fma"))))
DEFINE_PATCH(FOR_SUM(widest), SUM, 64, 12, __attribute__((target("avx512f,fma"))))
#endif

static FOR_SUM(patcher) FOR_SUM(choose)(void) {
#ifdef HAS_WIDE_VECTORS
  size_t bytes = dlg_vector_bytes();
  if (bytes == 64) return (FOR_SUM(patcher)){FOR_SUM(widest), 12, 128 / sizeof(SUM)};
  if (bytes == 32) return (FOR_SUM(patcher)){FOR_SUM(wide), 6, 64 / sizeof(SUM)};
#endif
  return (FOR_SUM(patcher)){FOR_SUM(narrow), NARROW_ROWS, 32 / sizeof(SUM)};
}

/* ---- Reading and writing ---- */

/* Gives `count` elements that are `step` bytes apart as sums that adjoin: where they lie if they
 * are that already, and else in `room`. */
static DLG_ALWAYS_INLINE const SUM *FOR_SUM(read)(const char *from, dlgpu_type type, size_t step,
                                                  size_t count, SUM *restrict room) {
  if (type == DLGPU_F16 || type == DLGPU_BF16) {
    for (size_t i = 0; i < count; i++)
      room[i] = dlg_widen(*(const uint16_t *)(from + i * step), type == DLGPU_BF16);
    return room;
  }
  if (step == sizeof(SUM)) return (const SUM *)from;
  for (size_t i = 0; i < count; i++)
    room[i] = *(const SUM *)(from + i * step);
  return room;
}

/* Finishes `count` elements of c that are `step` bytes apart. */
static void FOR_SUM(write)(const dlg_product *product, char *to, size_t step, size_t count,
                           const SUM *restrict sums) {
  const SUM alpha = (SUM)product->alpha, beta = (SUM)product->beta;
  if (dlg_is_small_float(product->c_type)) {
    bool is_bfloat = product->c_type == DLGPU_BF16;
    for (size_t i = 0; i < count; i++) {
      uint16_t *c = (uint16_t *)(to + i * step);
      SUM scaled = alpha * sums[i];
      *c = dlg_narrow(beta == 0 ? scaled : scaled + beta * dlg_widen(*c, is_bfloat), is_bfloat);
    }
    return;
  }
  SUM *c = (SUM *)to;
  step /= sizeof(SUM);
  for (size_t i = 0; i < count; i++)
    c[i * step] = beta == 0 ? alpha * sums[i] : alpha * sums[i] + beta * c[i * step];
}

/* ---- Copying a slab ---- */

/* Four lines at a time, which a compiler turns into shuffles of vectors. */
static void FOR_SUM(pack_along_k)(lines from, size_t depth, size_t width, SUM *restrict strip) {
  SUM room[4][DEPTH];
  size_t line = 0;
  for (; line + 4 <= from.count; line += 4) {
    const SUM *four[4];
    for (size_t i = 0; i < 4; i++)
      four[i] = FOR_SUM(read)(from.first + (line + i) * from.line_bytes, from.type, from.k_bytes,
                              depth, room[i]);
    for (size_t k = 0; k < depth; k++)
      for (size_t i = 0; i < 4; i++)
        strip[k * width + line + i] = four[i][k];
  }
  for (; line < from.count; line++) {
    const SUM *one =
        FOR_SUM(read)(from.first + line * from.line_bytes, from.type, from.k_bytes, depth, *room);
    for (size_t k = 0; k < depth; k++)
      strip[k * width + line] = one[k];
  }
}

static void FOR_SUM(pack_across)(lines from, size_t depth, size_t width, SUM *restrict strips) {
  SUM room[DLG_HOST_TILE];
  for (size_t k = 0; k < depth; k++) {
    const SUM *all =
        FOR_SUM(read)(from.first + k * from.k_bytes, from.type, from.line_bytes, from.count, room);
    for (size_t line = 0; line < from.count; line += width)
      memcpy(strips + line * depth + k * width, all + line,
             dlg_min(width, from.count - line) * sizeof(SUM));
  }
}

/* Into strips of `width` lines, in each of which the lines alternate. Zeros fill up the last. */
static void FOR_SUM(pack)(lines from, size_t depth, size_t width, SUM *strips) {
  if (from.count % width)
    memset(strips + (from.count - from.count % width) * depth, 0, width * depth * sizeof(SUM));
  if (from.line_bytes < from.k_bytes) {
    FOR_SUM(pack_across)(from, depth, width, strips);
    return;
  }
  for (size_t line = 0; line < from.count; line += width)
    FOR_SUM(pack_along_k)(some_of(from, line, width, 0), depth, width, strips + line * depth);
}

/* ---- A tile ---- */

/* Some rows of the tile, as a row of patches. */
static void FOR_SUM(write_patches)(const tile *t, const FOR_SUM(patcher) * patcher, size_t first,
                                   const SUM *sums) {
  for (size_t row = 0; row < dlg_min(patcher->rows, t->a.count - first); row++)
    for (size_t column = 0; column < t->b.count; column += patcher->columns)
      FOR_SUM(write)
      (t->product, t->c + (first + row) * t->c_row_bytes + column * t->c_column_bytes,
       t->c_column_bytes, dlg_min(patcher->columns, t->b.count - column),
       sums + column * patcher->rows + row * patcher->columns);
}

/* The slab of b stays in the second cache, and one strip of a in the first. */
static void FOR_SUM(multiply_slabs)(const tile *t, const FOR_SUM(patcher) * patcher, size_t k) {
  FOR_SUM(scratch) *own = t->scratch;
  size_t all_k = t->product->k, depth = dlg_min(all_k - k, DEPTH);
  FOR_SUM(pack)(some_of(t->b, 0, t->b.count, k), depth, patcher->columns, own->b);
  for (size_t row = 0; row < t->a.count; row += patcher->rows) {
    SUM *sums = own->sums + (all_k > DEPTH ? row * DLG_HOST_TILE : 0);
    FOR_SUM(pack)(some_of(t->a, row, patcher->rows, k), depth, patcher->rows, own->a);
    for (size_t column = 0; column < t->b.count; column += patcher->columns)
      patcher->run(depth, own->a, own->b + column * depth, sums + column * patcher->rows, k > 0);
    if (k + depth == all_k) FOR_SUM(write_patches)(t, patcher, row, sums);
  }
}

/* ---- A tile that is one row or one column ---- */

static SUM FOR_SUM(dot)(const SUM *x, const SUM *y, size_t count) {
  enum { LANES = 16 };
  SUM lanes[LANES] = {0}, total = 0;
  size_t i = 0;
  for (; i + LANES <= count; i += LANES)
    for (size_t lane = 0; lane < LANES; lane++)
      lanes[lane] += x[i + lane] * y[i + lane];
  for (; i < count; i++)
    total += x[i] * y[i];
  for (size_t lane = 0; lane < LANES; lane++)
    total += lanes[lane];
  return total;
}

/* Each element of the matrix is used once, so it is read where it lies, in the order it lies in. */
static void FOR_SUM(add_part)(lines matrix, const SUM *vector, size_t depth, SUM *restrict sums,
                              SUM *room) {
  if (matrix.count == 1 || matrix.line_bytes >= matrix.k_bytes) {
    for (size_t line = 0; line < matrix.count; line++) {
      const char *from = matrix.first + line * matrix.line_bytes;
      sums[line] += FOR_SUM(dot)(FOR_SUM(read)(from, matrix.type, matrix.k_bytes, depth, room),
                                 vector, depth);
    }
    return;
  }
  for (size_t k = 0; k < depth; k++) {
    const SUM *across = FOR_SUM(read)(matrix.first + k * matrix.k_bytes, matrix.type,
                                      matrix.line_bytes, matrix.count, room);
    for (size_t line = 0; line < matrix.count; line++)
      sums[line] += vector[k] * across[line];
  }
}

static void FOR_SUM(multiply_vector)(const tile *t, lines matrix, lines vector, size_t c_step) {
  FOR_SUM(scratch) *own = t->scratch;
  const size_t most = DLG_COUNT(own->a);
  memset(own->sums, 0, matrix.count * sizeof(SUM));
  for (size_t k = 0; k < t->product->k; k += most) {
    size_t depth = dlg_min(t->product->k - k, most);
    const SUM *part =
        FOR_SUM(read)(vector.first + k * vector.k_bytes, vector.type, vector.k_bytes, depth, own->a);
    FOR_SUM(add_part)(some_of(matrix, 0, matrix.count, k), part, depth, own->sums, own->b);
  }
  FOR_SUM(write)(t->product, t->c, c_step, matrix.count, own->sums);
}

static void FOR_SUM(compute)(const tile *t) {
  if (t->product->m == 1) {
    FOR_SUM(multiply_vector)(t, t->b, t->a, t->c_column_bytes);
  } else if (t->product->n == 1) {
    FOR_SUM(multiply_vector)(t, t->a, t->b, t->c_row_bytes);
  } else {
    FOR_SUM(patcher) patcher = FOR_SUM(choose)();
    for (size_t k = 0; k == 0 || k < t->product->k; k += DEPTH)
      FOR_SUM(multiply_slabs)(t, &patcher, k);
  }
}

#undef DEPTH
