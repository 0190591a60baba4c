/* Copies of rows of bytes. */
#include "fixtures.h"

typedef struct scene {
  dlgpu_rect rect;
  size_t dst_size, src_size; /* from the first byte to the last: the last row has no padding */
  unsigned char *src, *dst, *wanted;
} scene;

enum { SRC_OFFSET = 3, DST_OFFSET = 5 };

static const dlgpu_rect RECTS[] = {
    {.width_bytes = 5, .rows = 3},
    {.width_bytes = 5, .rows = 3, .dst_pitch = 8},
    {.width_bytes = 5, .rows = 1, .dst_pitch = 64, .src_pitch = 7},
    {.width_bytes = 1, .rows = 70001, .dst_pitch = 2, .src_pitch = 3},
    {.width_bytes = 1001, .rows = 37, .dst_pitch = 1003, .src_pitch = 1024},
};

static scene make_scene(dlgpu_rect rect) {
  size_t dst_pitch = rect.dst_pitch ? rect.dst_pitch : rect.width_bytes;
  size_t src_pitch = rect.src_pitch ? rect.src_pitch : rect.width_bytes;
  scene made = {.rect = rect,
                .dst_size = DST_OFFSET + (rect.rows - 1) * dst_pitch + rect.width_bytes,
                .src_size = SRC_OFFSET + (rect.rows - 1) * src_pitch + rect.width_bytes};
  made.src = noise(made.src_size, 1);
  made.dst = noise(made.dst_size, 2);
  made.wanted = noise(made.dst_size, 2);
  for (size_t row = 0; row < rect.rows; row++)
    memcpy(made.wanted + DST_OFFSET + row * dst_pitch, made.src + SRC_OFFSET + row * src_pitch,
           rect.width_bytes);
  return made;
}

static dlgpu_mem from(size_t offset, dlgpu_mem mem) {
  return dlgpu_slice(mem, offset, mem.size - offset);
}

TEST(uploads) {
  for (size_t i = 0; i < 2 * COUNT(RECTS); i++) {
    scene s = make_scene(RECTS[i / 2]);
    dlgpu_mem dst = upload(s.dst, s.dst_size);
    assert_ok((i % 2 ? dlgpu_memcpy2d_htod_async : dlgpu_memcpy2d_htod)(
        stream, from(DST_OFFSET, dst), s.src + SRC_OFFSET, s.rect));
    assert_holds(dst, s.wanted, s.dst_size);
  }
}

TEST(downloads) {
  for (size_t i = 0; i < 2 * COUNT(RECTS); i++) {
    scene s = make_scene(RECTS[i / 2]);
    dlgpu_mem src = upload(s.src, s.src_size);
    assert_ok((i % 2 ? dlgpu_memcpy2d_dtoh_async : dlgpu_memcpy2d_dtoh)(
        stream, s.dst + DST_OFFSET, from(SRC_OFFSET, src), s.rect));
    if (i % 2) assert_ok(dlgpu_stream_synchronize(stream));
    assert_memory_equal(s.dst, s.wanted, s.dst_size);
  }
}

TEST(on_the_device) {
  for (size_t i = 0; i < COUNT(RECTS); i++) {
    scene s = make_scene(RECTS[i]);
    dlgpu_mem dst = upload(s.dst, s.dst_size), src = upload(s.src, s.src_size);
    assert_ok(dlgpu_memcpy2d_dtod(stream, from(DST_OFFSET, dst), from(SRC_OFFSET, src), s.rect));
    assert_holds(dst, s.wanted, s.dst_size);
  }
}

TEST(across_contexts) {
  scene s = make_scene(RECTS[COUNT(RECTS) - 1]);
  dlgpu_stream *foreign = dlgpu_context_stream(new_context());
  dlgpu_mem dst = upload(s.dst, s.dst_size);
  dlgpu_mem src = allocate(dlgpu_stream_context(foreign), s.src_size);
  assert_ok(dlgpu_memcpy_htod_async(foreign, src, s.src, s.src_size));
  assert_ok(dlgpu_memcpy2d_dtod(stream, from(DST_OFFSET, dst), from(SRC_OFFSET, src), s.rect));
  assert_holds(dst, s.wanted, s.dst_size);
}

TEST(rectangles_in_one_allocation_may_interleave) {
  dlgpu_mem mem = upload("ab...cd...ef...", 15);
  dlgpu_rect rect = {.width_bytes = 2, .rows = 3, .dst_pitch = 5, .src_pitch = 5};
  assert_ok(dlgpu_memcpy2d_dtod(stream, from(2, mem), mem, rect));
  assert_invalid(dlgpu_memcpy2d_dtod(stream, from(1, mem), mem, rect), "overlap");
  rect.rows = 2;
  /* Each row of the destination runs into the next row of the source. */
  assert_invalid(dlgpu_memcpy2d_dtod(stream, from(4, mem), mem, rect), "overlap");
  rect.dst_pitch = 6;
  assert_invalid(dlgpu_memcpy2d_dtod(stream, from(2, mem), mem, rect), "overlap");
  assert_holds(mem, "abab.cdcd.efef.", 15);
}

TEST(rectangles_apart_in_one_allocation_may_differ_in_pitch) {
  dlgpu_mem mem = upload("ab-cd....", 9);
  dlgpu_rect rect = {.width_bytes = 2, .rows = 2, .src_pitch = 3};
  assert_ok(dlgpu_memcpy2d_dtod(stream, from(5, mem), mem, rect));
  assert_holds(mem, "ab-cdabcd", 9);
}

static dlgpu_status try_upload(dlgpu_rect rect) {
  return dlgpu_memcpy2d_htod(stream, device_zeros(64), host_zeros(256), rect);
}

TEST(bad_rectangles_are_refused) {
  assert_invalid(try_upload((dlgpu_rect){.width_bytes = 8, .rows = 2, .dst_pitch = 7}), "pitch");
  assert_invalid(try_upload((dlgpu_rect){.width_bytes = 8, .rows = 2, .src_pitch = 7}), "pitch");
  assert_invalid(try_upload((dlgpu_rect){.width_bytes = 8, .rows = 2, .dst_pitch = 57}),
                 "65 bytes");
  assert_invalid(try_upload((dlgpu_rect){.width_bytes = 8, .rows = SIZE_MAX / 8 + 2}), "rows");
  assert_invalid(try_upload((dlgpu_rect){.width_bytes = 8, .rows = 2, .reserved[3] = 1}),
                 "reserved");
}
