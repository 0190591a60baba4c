#include "orientation.h"

#include <string.h>

enum { UPRIGHT = 1 };

/* Bytes of a file that may be damaged: what lies past their end reads as nothing, or as zero. */
typedef struct {
  const uint8_t *bytes;
  size_t size;
  bool little_endian;
} span;

static span part(span whole, size_t offset, size_t size) {
  if (offset > whole.size || size > whole.size - offset) return (span){0};
  return (span){whole.bytes + offset, size, whole.little_endian};
}

static size_t number_at(span whole, size_t offset, size_t size) {
  span digits = part(whole, offset, size);
  size_t value = 0;
  for (size_t i = 0; i < digits.size; i++)
    value = value << 8 | digits.bytes[whole.little_endian ? size - 1 - i : i];
  return value;
}

static bool has_text_at(span whole, size_t offset, const char *text) {
  span found = part(whole, offset, strlen(text));
  return found.size > 0 && memcmp(found.bytes, text, found.size) == 0;
}

/* A segment is 0xFF, a marker, and a length that counts its own two bytes. */
static span exif_of_jpeg(span file) {
  enum { APP1 = 0xE1, START_OF_SCAN = 0xDA, PADDING = 0xFF };
  for (size_t at = 2; number_at(file, at, 1) == 0xFF;) {
    size_t marker = number_at(file, at + 1, 1), length = number_at(file, at + 2, 2);
    if (marker == START_OF_SCAN) break;
    if (marker == APP1 && has_text_at(file, at + 4, "Exif")) return part(file, at + 10, length - 8);
    at += marker == PADDING ? 1 : 2 + length;
  }
  return (span){0};
}

/* A chunk is a length, a type, its data and a checksum. */
static span exif_of_png(span file) {
  for (size_t at = 8; at < file.size;) {
    span data = part(file, at + 8, number_at(file, at, 4));
    if (has_text_at(file, at + 4, "eXIf")) return data;
    at += 12 + data.size;
  }
  return (span){0};
}

/* Exif is a TIFF header that points at a count of entries: tag, type, count and value. */
int find_orientation(const uint8_t *file, size_t size) {
  enum { ENTRY_BYTES = 12, ORIENTATION_TAG = 0x112 };
  span whole = {.bytes = file, .size = size};
  span exif = has_text_at(whole, 1, "PNG") ? exif_of_png(whole) : exif_of_jpeg(whole);
  exif.little_endian = has_text_at(exif, 0, "II");
  size_t directory = number_at(exif, 4, 4);
  for (size_t i = 0; i < number_at(exif, directory, 2); i++) {
    span entry = part(exif, directory + 2 + i * ENTRY_BYTES, ENTRY_BYTES);
    size_t value = number_at(entry, 8, 2);
    if (number_at(entry, 0, 2) == ORIENTATION_TAG && value >= 1 && value <= 8) return (int)value;
  }
  return UPRIGHT;
}

picture turn_upright(picture stored, int orientation) {
  static const struct {
    bool mirror_x, mirror_y, transpose;
  } TURNS[] = {[1] = {0, 0, 0}, [2] = {1, 0, 0}, [3] = {1, 1, 0}, [4] = {0, 1, 0},
               [5] = {0, 0, 1}, [6] = {0, 1, 1}, [7] = {1, 1, 1}, [8] = {1, 0, 1}};
  bool transpose = TURNS[orientation].transpose;
  picture upright = transpose ? picture_create(stored.height, stored.width)
                              : picture_create(stored.width, stored.height);
  for (int y = 0; y < stored.height; y++)
    for (int x = 0; x < stored.width; x++) {
      int u = TURNS[orientation].mirror_x ? stored.width - 1 - x : x;
      int v = TURNS[orientation].mirror_y ? stored.height - 1 - y : y;
      upright.pixels[transpose ? u * upright.width + v : v * upright.width + u] =
          stored.pixels[y * stored.width + x];
    }
  return upright;
}
