/* One work-item turns three bytes into four digits. The last may have fewer, and pads with '='. */
constant char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

kernel void encode(global char *text, global const uchar *bytes, uint length) {
  uint group = get_global_id(0);
  if (3 * group >= length) return;
  uint count = min(length - 3 * group, 3u), bits = 0;
  for (uint i = 0; i < count; i++)
    bits |= (uint)bytes[3 * group + i] << (16 - 8 * i);
  for (uint i = 0; i < 4; i++)
    text[4 * group + i] = i <= count ? DIGITS[bits >> (18 - 6 * i) & 63] : '=';
}
