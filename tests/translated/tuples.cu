// std::pair, std::array and std::tuple, which NVRTC gets from us too.
#include <array>
#include <tuple>
#include <utility>
#include <cuda/std/array>
#include <cuda/std/tuple>
#include <cuda/std/utility>

#include "checks.cu"

static_assert(sizeof(std::array<short, 3>) == 6 && sizeof(std::pair<char, int>) == 8, "they hold nothing else");
static_assert(std::is_same<std::tuple_element_t<1, std::tuple<int, float, char>>, float>::value, "");

__device__ std::pair<int, int> divided(int a, int b) { return {a / b, a % b}; }
__device__ std::tuple<int, float, bool> three(int n) { return {n, n / 2.0f, n > 0}; }
__device__ int sum_of(const std::array<int, 3> &numbers) {
  int sum = 0;
  for (int number : numbers) sum += number;
  return sum;
}

KERNEL(basics) {
  int n = THREAD + 1;

  auto [quotient, rest] = divided(7 * n + 3, 7);
  CHECK(quotient == n && rest == 3);
  std::pair<long, float> wide = std::make_pair(n, 2), zero;
  CHECK(wide.first == n && std::get<1>(wide) == 2 && zero.first == 0 && zero.second == 0);
  std::swap(wide, zero);
  CHECK(wide.first == 0 && zero.second == 2 && wide < zero && wide != zero);
  CHECK(divided(8, 7) < divided(9, 7) && divided(14, 7) > divided(13, 7) && divided(8, 7) >= divided(8, 7));

  std::array<int, 3> numbers = {n, 2, 3}, braced = {{n, 2, 4}}, zeros{};
  CHECK(sum_of(numbers) == n + 5 && sum_of(zeros) == 0 && numbers.size() == 3 && !numbers.empty());
  CHECK(numbers.front() == n && numbers.back() == 3 && numbers.data()[1] == 2 && std::get<2>(braced) == 4);
  CHECK(numbers < braced && numbers != braced && numbers.end() - numbers.begin() == 3);
  zeros.fill(5);
  zeros[1]++;
  zeros.swap(numbers);
  CHECK(sum_of(numbers) == 16 && zeros[0] == n);
  std::array<std::array<int, 2>, 2> square = {{{1, 2}, {3, n}}};
  auto &[top, bottom] = square;
  auto [left_end, right_end] = bottom;
  for (int &number : top) number *= 2;
  CHECK(left_end == 3 && right_end == n && square[0][1] == 4);

  auto [whole, part, is_positive] = three(n);
  CHECK(whole == n && part == n / 2.0f && is_positive);
  auto values = three(n);
  std::get<0>(values) += 1;
  CHECK(values > three(n) && values == std::make_tuple(n + 1, n / 2.0f, true) && std::get<0>(three(n)) == n);
  std::tie(whole, part, is_positive) = three(-4);
  CHECK(whole == -4 && part == -2 && !is_positive);
  int a = 1, b = 2, c = 3, d = 4;
  std::tie(a, b) = divided(23, 4);
  CHECK(a == 5 && b == 3 && std::tie(b, a) < std::tie(a, b));
  std::tie(a, b) = std::tie(c, d);
  CHECK(a == 3 && b == 4);
  auto left = std::tie(a), right = std::tie(d);
  std::swap(left, right);
  CHECK(a == 4 && d == 3);
  left = right;
  CHECK(a == 3 && &std::get<0>(left) == &a);

  cuda::std::array<int, 2> two = {n, 1};
  auto [first, second] = cuda::std::make_pair(two[0], two[1]);
  CHECK(first == n && second == 1 && cuda::std::get<1>(cuda::std::make_tuple(1, n)) == n);
}
