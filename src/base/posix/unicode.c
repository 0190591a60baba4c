#include "base/os.h"

#include <iconv.h>

#ifdef __APPLE__
/* There it is a library of its own, which every system has, and we link to nothing but libc. */
#define ICONV(name) \
  ((__typeof__(&(name)))dlg_library_symbol(dlg_library_open("/usr/lib/libiconv.2.dylib"), #name))
#else
#define ICONV(name) name
#endif

bool dlg_utf16_to_utf8(const char *bytes, size_t size, bool is_big_endian, char *out,
                       size_t *length) {
  iconv_t converter = ICONV(iconv_open)("UTF-8", is_big_endian ? "UTF-16BE" : "UTF-16LE");
  if ((intptr_t)converter == -1) return false;
  char *from = (char *)bytes;
  size_t room = *length;
  bool is_done = ICONV(iconv)(converter, &from, &size, &out, &room) != (size_t)-1;
  ICONV(iconv_close)(converter);
  *length -= room;
  return is_done;
}
