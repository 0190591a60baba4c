#include "picture.h"

enum { WIDTH = 1024, HEIGHT = 768, RIDGES = 4, SUN_X = 700, SUN_Y = 270, SUN_RADIUS = 110 };

static pixel opaque(int red, int green, int blue) {
  return (pixel){{(uint8_t)red, (uint8_t)green, (uint8_t)blue, 255}};
}

/* Swings between -height and height in arcs of parabolas, much as a sine does. */
static int wave(int x, int half_period, int height) {
  int along = x % half_period;
  int arc = 4 * height * along * (half_period - along) / (half_period * half_period);
  return x / half_period % 2 ? arc : -arc;
}

static pixel scene_at(int x, int y) {
  for (int ridge = RIDGES - 1; ridge >= 0; ridge--) {
    int crest = 380 + 95 * ridge + wave(x + 310 * ridge, 190 + 70 * ridge, 45) +
                wave(x + 53 * ridge, 37 + 16 * ridge, 7);
    if (y < crest) continue;
    int mist = (y - crest) / 2 < 70 ? (y - crest) / 2 : 70;
    return opaque(110 - 32 * ridge + mist, 95 - 4 * ridge + mist, 150 - 32 * ridge + mist);
  }
  int dx = x - SUN_X, dy = y - SUN_Y;
  if (dx * dx + dy * dy < SUN_RADIUS * SUN_RADIUS) return opaque(255, 245, 190);
  return opaque(120 + y * 135 / 450, 130 + y * 50 / 450, 220 - y * 110 / 450);
}

picture picture_draw(void) {
  picture image = picture_create(WIDTH, HEIGHT);
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++)
      image.pixels[y * WIDTH + x] = scene_at(x, y);
  return image;
}
