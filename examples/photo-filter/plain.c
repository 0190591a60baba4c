/* The filter in plain C: the fallback, and the check on what filter.cl gives. */
#include "filter.h"

#include <stdlib.h>
#include <string.h>

static int clamp(int value, int low, int high) {
  return value < low ? low : value > high ? high : value;
}

static const uint8_t *channels_at(picture image, int x, int y) {
  int index = clamp(y, 0, image.height - 1) * image.width + clamp(x, 0, image.width - 1);
  return image.pixels[index].channel;
}

static pixel blur(picture photo, int x, int y) {
  static const uint32_t WEIGHTS[] = {1, 4, 6, 4, 1};
  uint32_t red = 0, green = 0, blue = 0, total = 0;
  for (int j = 0; j < 5; j++)
    for (int i = 0; i < 5; i++) {
      const uint8_t *near = channels_at(photo, x + i - 2, y + j - 2);
      uint32_t weight = WEIGHTS[j] * WEIGHTS[i] * near[ALPHA];
      red += weight * near[RED];
      green += weight * near[GREEN];
      blue += weight * near[BLUE];
      total += weight;
    }
  if (total == 0) return (pixel){{0}};
  return (pixel){{(uint8_t)((red + total / 2) / total), (uint8_t)((green + total / 2) / total),
                  (uint8_t)((blue + total / 2) / total), channels_at(photo, x, y)[ALPHA]}};
}

static int brightness(picture image, int x, int y) {
  const uint8_t *at = channels_at(image, x, y);
  return (77 * at[RED] + 150 * at[GREEN] + 29 * at[BLUE]) * at[ALPHA] / (256 * 255);
}

static uint8_t edge_strength(picture image, int x, int y) {
  int falling = brightness(image, x + 1, y + 1) - brightness(image, x - 1, y - 1);
  int rising = brightness(image, x + 1, y - 1) - brightness(image, x - 1, y + 1);
  int across = falling + rising + 2 * (brightness(image, x + 1, y) - brightness(image, x - 1, y));
  int down = falling - rising + 2 * (brightness(image, x, y + 1) - brightness(image, x, y - 1));
  return (uint8_t)clamp((abs(across) + abs(down)) / 2, 0, LEVELS - 1);
}

/* The strongest edges, a twentieth of the picture, are black; but faint noise never is. */
int full_ink_level(const uint32_t histogram[LEVELS], size_t area) {
  enum { FAINTEST = 24 };
  size_t inked = 0;
  int level = LEVELS - 1;
  while (level > FAINTEST && (inked += histogram[level]) < area / 20)
    level--;
  return level;
}

void filter_in_plain_c(picture photo, filtered *out) {
  size_t area = picture_area(photo);
  pixel *pixels = out->image.pixels;
  for (int y = 0; y < photo.height; y++)
    for (int x = 0; x < photo.width; x++)
      pixels[y * photo.width + x] = blur(photo, x, y);

  uint8_t *edges = allocate(area, 1);
  for (int y = 0; y < photo.height; y++)
    for (int x = 0; x < photo.width; x++)
      edges[y * photo.width + x] = edge_strength(out->image, x, y);

  memset(out->histogram, 0, sizeof out->histogram);
  for (size_t i = 0; i < area; i++)
    out->histogram[edges[i]]++;

  int full_ink = full_ink_level(out->histogram, area);
  for (size_t i = 0; i < area; i++) {
    int light = clamp(2 * (full_ink - edges[i]), 0, full_ink);
    for (int c = RED; c <= BLUE; c++)
      pixels[i].channel[c] = (uint8_t)(pixels[i].channel[c] * light / full_ink);
  }
  free(edges);
}
