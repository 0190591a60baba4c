/* Sets flags[n] to 1 if n is prime, else to 0. */
kernel void mark_primes(uint count, global uchar *flags) {
  uint n = get_global_id(0);
  if (n >= count) return;
  bool is_prime = n >= 2;
  for (uint divisor = 2; is_prime && divisor * divisor <= n; divisor++)
    is_prime = n % divisor != 0;
  flags[n] = is_prime;
}
