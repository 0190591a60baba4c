
//: fma_of_half
// A function of halves is that of floats, rounded. These are the ones for which that would be wrong.
// Rounding a float again could miss; a double has room for all that matters of the sum.
half fma_of_half(half a, half b, half c) { return (double)a * b + c; }

//: fract_of_half
half fract_of_half(half x, half *whole) {
  float wide, part = fract((float)x, &wide);
  *whole = wide;
  return part > 0x1.ffcp-1f ? 0x1.ffcp-1f : part;
}

//: modf_of_half
half modf_of_half(half x, half *whole) {
  float wide, part = modf((float)x, &wide);
  *whole = wide;
  return part;
}

//: sincos_of_half
half sincos_of_half(half x, half *cosine) { *cosine = cos(x); return sin(x); }

//: nextafter_of_half
half nextafter_of_half(half from, half to) {
  if (isunordered(from, to)) return from + to;
  if (from == to) return to;
  if (from == 0) return copysign(0x1p-24h, to);
  return as_half((short)(as_short(from) + ((from < to) == (from > 0) ? 1 : -1)));
}

//: isnormal_of_half
int isnormal_of_half(half x) { return isfinite(x) && fabs(x) >= 0x1p-14h; }

//: select_of_half
half select_of_half(half no, half yes, short is_yes) { return is_yes ? yes : no; }

//: bitselect_of_half
half bitselect_of_half(half a, half b, half c) { return as_half(bitselect(as_short(a), as_short(b), as_short(c))); }

//: fabs_of_half
half fabs_of_half(half x) { return as_half((ushort)(as_ushort(x) & 0x7fff)); }

//: copysign_of_half
half copysign_of_half(half x, half sign) { return bitselect(x, sign, as_half((ushort)0x8000)); }

//: signbit_of_half
int signbit_of_half(half x) { return as_short(x) < 0; }
