/* Turns a photo into an inked drawing. All arithmetic is on integers, so every device gives the
 * very same picture. The host defines TILE, the side of a block, and LEVELS. */

#define RADIUS 2
#define APRON (TILE + 2 * RADIUS)

constant uint WEIGHTS[2 * RADIUS + 1] = {1, 4, 6, 4, 1};

/* Past the border, the nearest pixel repeats. */
uchar4 pixel_at(global const uchar4 *pixels, int width, int height, int x, int y) {
  return pixels[clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)];
}

/* A block reads its tile and the rim around it into shared memory once. Colours count by their
 * opacity, so that those of invisible pixels do not bleed in. */
kernel __attribute__((reqd_work_group_size(TILE, TILE, 1))) void
blur(int width, int height, global const uchar4 *photo, global uchar4 *blurred) {
  local uchar4 tile[APRON][APRON];
  int x = get_global_id(0), y = get_global_id(1);
  int column = get_local_id(0), row = get_local_id(1);
  int left = x - column - RADIUS, top = y - row - RADIUS;
  for (int j = row; j < APRON; j += TILE)
    for (int i = column; i < APRON; i += TILE)
      tile[j][i] = pixel_at(photo, width, height, left + i, top + j);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (x >= width || y >= height) return;

  uint3 sum = 0;
  uint total = 0;
  for (int j = 0; j <= 2 * RADIUS; j++)
    for (int i = 0; i <= 2 * RADIUS; i++) {
      uint4 near = convert_uint4(tile[row + j][column + i]);
      uint weight = WEIGHTS[j] * WEIGHTS[i] * near.w;
      sum += weight * near.xyz;
      total += weight;
    }
  uchar3 colour = convert_uchar3((sum + total / 2) / max(total, 1u));
  blurred[y * width + x] = (uchar4)(colour, tile[row + RADIUS][column + RADIUS].w);
}

int brightness(uchar4 pixel) {
  return (77 * pixel.x + 150 * pixel.y + 29 * pixel.z) * pixel.w / (256 * 255);
}

/* Sobel's operator. */
kernel void find_edges(int width, int height, global const uchar4 *blurred, global uchar *edges) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  int across = 0, down = 0;
  for (int j = -1; j <= 1; j++)
    for (int i = -1; i <= 1; i++) {
      int value = brightness(pixel_at(blurred, width, height, x + i, y + j));
      across += i * (j ? 1 : 2) * value;
      down += j * (i ? 1 : 2) * value;
    }
  edges[y * width + x] = min((abs(across) + abs(down)) / 2, LEVELS - 1u);
}

/* Each block counts in shared memory, and adds to the global counts once. */
kernel void count_edges(int count, global const uchar *edges, global uint *histogram) {
  local uint counts[LEVELS];
  for (int level = get_local_id(0); level < LEVELS; level += get_local_size(0))
    counts[level] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_global_id(0); i < count; i += get_global_size(0))
    atomic_inc(&counts[edges[i]]);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int level = get_local_id(0); level < LEVELS; level += get_local_size(0))
    if (counts[level]) atomic_add(&histogram[level], counts[level]);
}

/* Darkens from nothing at half of `full_ink` to black at `full_ink`. */
kernel void ink(int count, int full_ink, global const uchar *edges, global uchar4 *pixels) {
  int i = get_global_id(0);
  if (i >= count) return;
  int light = clamp(2 * (full_ink - edges[i]), 0, full_ink);
  pixels[i].xyz = convert_uchar3(convert_int3(pixels[i].xyz) * light / full_ink);
}
