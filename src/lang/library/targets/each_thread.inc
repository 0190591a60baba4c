
//: dlg_each_thread
// The loops over a block's threads, in C and in OpenCL C. `dlg_self` is the target's own dlg_thread.
/* Clang's like of this also forgets the overlaps that it can see, as between a struct's fields. */
#ifdef __clang__
#define DLG_IN_ANY_ORDER
#else
#define DLG_IN_ANY_ORDER _Pragma("GCC ivdep")
#endif
#define DLG_EACH_ROW \
  for (int dlg_row = dlg_self.y = dlg_self.z = 0, dlg_width = dlg_self.block.size[0] & 2047; \
       dlg_row < (int)dlg_self.block.threads; \
       dlg_row += dlg_width, ++dlg_self.y < (int)dlg_self.block.size[1] || (dlg_self.y = 0, dlg_self.z++))
/* Between these two stands the run's length, which is negative if it takes no part. */
#define DLG_EACH_RUN \
  { DLG_EACH_ROW for (int dlg_first = 0, dlg_end; dlg_first < dlg_width; dlg_first = dlg_end) { \
      dlg_self.row = dlg_row, dlg_self.x = dlg_self.first = dlg_first, dlg_self.warp = dlg_first >> 5; \
      int dlg_run =
#define DLG_EACH_THREAD(limit, order) \
      dlg_end = DLG_LEAST(dlg_first + (dlg_run < 0 ? -dlg_run : dlg_run), limit); \
      if (dlg_run > 0) order for (int dlg_x = dlg_first; dlg_x < dlg_end; dlg_x++) { dlg_self.x = dlg_x;
/* A long run that starts at an odd place, as behind a border, pauses where whole vectors begin. */
#define DLG_TO_END_OF_ROW (dlg_run > 128 && dlg_first & 15 ? DLG_LEAST((dlg_first | 15) + 1, dlg_width) : dlg_width)
#define DLG_TO_END_OF_WARP DLG_LEAST((dlg_first | 31) + 1, dlg_width)
#define DLG_LEAST(a, b) ((a) < (b) ? (a) : (b))
#define DLG_END_EACH ;}}}
