/* Unpacks a raw LZMA stream that was made with lc, lp and pb all 0. */
#include "base/packed.h"

#include "base/os.h"

/* How likely a bit is to be 0, in 2048ths above one half. Each adapts to the bits that it sees. */
typedef int16_t odds;

typedef struct length_model {
  odds is_past_short, is_long, shorts[8], middling[8], longs[256];
} length_model;

/* A state stands for the kinds of the last few items. From AFTER_REPEAT on, the last was no byte.
 */
enum { AFTER_REPEAT = 7, STATES = 12 };

typedef struct decoder {
  const unsigned char *in;
  uint32_t range, code;
  unsigned state;
  uint32_t recent[4]; /* the distances of the last repeats, less one */
  odds is_repeat[STATES], is_recent[STATES], is_older[3][STATES], is_past_one_byte[STATES];
  odds bytes[3 * 256], slots[4][64], near_distances[128], low_bits[16];
  length_model new_lengths, recent_lengths;
} decoder;

/* Without `chance`, both values are as likely. */
static unsigned read_bit(decoder *d, odds *chance) {
  for (; d->range < 1U << 24; d->range <<= 8)
    d->code = d->code << 8 | *d->in++;
  uint32_t bound = chance ? (d->range >> 11) * (uint32_t)(1024 + *chance) : d->range / 2;
  unsigned bit = d->code >= bound;
  if (bit) d->code -= bound;
  d->range = bit && chance ? d->range - bound : bound;
  if (chance) *chance = (odds)(*chance + (bit ? -((1024 + *chance) >> 5) : (1024 - *chance) >> 5));
  return bit;
}

/* Highest bit first. Each bit's odds depend on the bits before it. */
static unsigned read_number(decoder *d, odds *tree, unsigned bits) {
  unsigned node = 1;
  while (node < 1U << bits)
    node = 2 * node + read_bit(d, tree ? tree + node : NULL);
  return node - (1U << bits);
}

static unsigned read_backwards(decoder *d, odds *tree, unsigned bits) {
  unsigned number = read_number(d, tree, bits), reversed = 0;
  for (; bits--; number /= 2)
    reversed = 2 * reversed + number % 2;
  return reversed;
}

/* After a repeat, the byte that would have continued it is a guide for as long as the bits agree.
 */
static char read_byte(decoder *d, const char *out) {
  bool is_guided = d->state >= AFTER_REPEAT;
  unsigned node = 1, guide = is_guided ? (unsigned char)*(out - 1 - d->recent[0]) : 0;
  for (; node < 256; guide *= 2) {
    unsigned expected = guide >> 7 & 1;
    node = 2 * node + read_bit(d, &d->bytes[is_guided * (1 + expected) * 256 + node]);
    is_guided &= node % 2 == expected;
  }
  d->state -= d->state < 4 ? d->state : d->state < 10 ? 3 : 6;
  return (char)node;
}

static unsigned read_length(decoder *d, length_model *model) {
  if (!read_bit(d, &model->is_past_short)) return 2 + read_number(d, model->shorts, 3);
  if (!read_bit(d, &model->is_long)) return 10 + read_number(d, model->middling, 3);
  return 18 + read_number(d, model->longs, 8);
}

static uint32_t read_distance(decoder *d, unsigned length) {
  unsigned slot = read_number(d, d->slots[dlg_min(length - 2, 3)], 6);
  if (slot < 4) return slot;
  unsigned bits = slot / 2 - 1;
  uint32_t distance = (2 + slot % 2) << bits;
  if (slot < 14) return distance + read_backwards(d, d->near_distances + distance - slot, bits);
  distance += read_number(d, NULL, bits - 4) << 4;
  return distance + read_backwards(d, d->low_bits, 4);
}

/* Yields the length, and puts the distance first among the recent ones. */
static unsigned read_repeat(decoder *d) {
  unsigned state = d->state, age = 0;
  bool is_new = !read_bit(d, &d->is_recent[state]);
  while (age < 3 && (is_new || read_bit(d, &d->is_older[age][state])))
    age++;
  bool is_one_byte = !age && !read_bit(d, &d->is_past_one_byte[state]);
  unsigned length = is_one_byte ? 1 : read_length(d, is_new ? &d->new_lengths : &d->recent_lengths);
  uint32_t distance = is_new ? read_distance(d, length) : d->recent[age];
  for (; age; age--)
    d->recent[age] = d->recent[age - 1];
  d->recent[0] = distance;
  d->state = state < AFTER_REPEAT ? 7U + !is_new + is_one_byte : 10U + !is_new;
  return length;
}

static void unpack(const unsigned char *packed, char *out, const char *end) {
  decoder d = {.in = packed + 1, .range = UINT32_MAX};
  while (d.in < packed + 5)
    d.code = d.code << 8 | *d.in++;
  while (out < end) {
    if (!read_bit(&d, &d.is_repeat[d.state])) {
      *out = read_byte(&d, out);
      out++;
      continue;
    }
    for (unsigned left = read_repeat(&d); left; left--, out++)
      *out = *(out - 1 - d.recent[0]);
  }
}

const char *dlg_unpack_once(const unsigned char *packed, char *text, size_t length,
                            atomic_bool *is_unpacked) {
  static dlg_mutex lock = DLG_MUTEX_INIT;
  if (atomic_load(is_unpacked)) return text;
  /* The names of codes are given out even in a forked child, where the lock's owner may be gone. */
  bool may_lock = !dlg_forked();
  if (may_lock) dlg_lock(&lock);
  if (!atomic_load(is_unpacked)) unpack(packed, text, text + length);
  atomic_store(is_unpacked, true);
  if (may_lock) dlg_unlock(&lock);
  return text;
}
