// dlgpu for C++17: owners that release themselves, exceptions, typed arrays, and kernels that are
// called like functions. docs/cpp.md is its manual.
//
// Each member is one call of the C API, whose headers say what it waits for and how it fails.
// get() gives the C handle, for the calls that have no member here.
#ifndef DLGPU_HPP
#define DLGPU_HPP

#include "dlgpu.h"

#include <cstddef>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace dlgpu {

// ---- Errors ----

// Its what() is the sentence of dlgpu_last_error().
class error : public std::runtime_error {
public:
  error(dlgpu_status status, const std::string &sentence, int native = 0)
      : std::runtime_error(sentence), status_(status), native_(native) {}
  dlgpu_status status() const noexcept {
    return status_;
  }
  // The driver's own code, or 0.
  int native() const noexcept {
    return native_;
  }

private:
  dlgpu_status status_;
  int native_;
};

// Throws the failure of a C call.
inline void check(dlgpu_status status) {
  if (status != DLGPU_OK) throw error(status, dlgpu_last_error(), dlgpu_last_native_error());
}

namespace detail {

template <auto destroy> struct destroyer {
  template <class T> void operator()(T *handle) const noexcept {
    destroy(handle);
  }
};

// Owns a handle that is a pointer. One that is empty, or was moved from, is refused by every call.
template <class T, void (*destroy)(T *)> class owner {
public:
  owner() = default;
  explicit owner(T *adopted) noexcept : handle_(adopted) {}
  T *get() const noexcept {
    return handle_.get();
  }
  [[nodiscard]] T *release() noexcept {
    return handle_.release();
  }
  explicit operator bool() const noexcept {
    return handle_ != nullptr;
  }

private:
  std::unique_ptr<T, destroyer<destroy>> handle_;
};

// Calls a function whose last parameter is its result.
template <class T, class Call, class... Args> T result_of(Call call, Args... args) {
  T result{};
  check(call(args..., &result));
  return result;
}

template <class Range>
using element_of =
    std::remove_cv_t<std::remove_pointer_t<decltype(std::data(std::declval<Range &>()))>>;

template <class Range> std::size_t bytes_of(const Range &values) {
  static_assert(std::is_trivially_copyable_v<element_of<const Range>>, "they are copied as bytes");
  return std::size(values) * sizeof *std::data(values);
}

} // namespace detail

// ---- Contexts, streams and events ----

inline bool available(const char *selector = nullptr) {
  return dlgpu_available(selector);
}

// Best first.
inline std::vector<const dlgpu_device *> devices(const char *selector = nullptr) {
  std::vector<const dlgpu_device *> found(dlgpu_device_count(selector));
  for (std::size_t i = 0; i < found.size(); i++)
    check(dlgpu_device_get(selector, i, &found[i]));
  return found;
}

// Wherever a stream is asked for, a context stands for its default one.
class context : public detail::owner<dlgpu_context, dlgpu_context_destroy> {
public:
  using owner::owner;
  explicit context(const char *selector)
      : owner(detail::result_of<dlgpu_context *>(dlgpu_context_create, selector)) {}
  explicit context(const std::string &selector) : context(selector.c_str()) {}
  const dlgpu_device *device() const noexcept {
    return dlgpu_context_device(get());
  }
  void synchronize() const {
    check(dlgpu_context_synchronize(get()));
  }
};

class stream;

// A stream that is borrowed for one call.
class stream_ref {
public:
  stream_ref(dlgpu_stream *handle) noexcept : handle_(handle) {}
  stream_ref(const context &owner) noexcept : handle_(dlgpu_context_stream(owner.get())) {}
  inline stream_ref(const stream &owner) noexcept;
  dlgpu_stream *get() const noexcept {
    return handle_;
  }

private:
  dlgpu_stream *handle_;
};

// It is done when the work that was queued before it is.
class event : public detail::owner<dlgpu_event, dlgpu_event_destroy> {
public:
  using owner::owner;
  explicit event(stream_ref on, uint32_t flags = 0)
      : owner(detail::result_of<dlgpu_event *>(dlgpu_event_record, on.get(), flags)) {}
  void synchronize() const {
    check(dlgpu_event_synchronize(get()));
  }
  bool is_done() const {
    return detail::result_of<bool>(dlgpu_event_query, get());
  }
  double milliseconds_since(const event &start) const {
    return detail::result_of<double>(dlgpu_event_elapsed, start.get(), get());
  }
  // Later work on that stream starts after this event.
  void hold_back(stream_ref waiting) const {
    check(dlgpu_stream_wait(waiting.get(), get()));
  }
};

class stream : public detail::owner<dlgpu_stream, dlgpu_stream_destroy> {
public:
  using owner::owner;
  explicit stream(const context &in, uint32_t flags = 0)
      : owner(detail::result_of<dlgpu_stream *>(dlgpu_stream_create, in.get(), flags)) {}
  void synchronize() const {
    check(dlgpu_stream_synchronize(get()));
  }
  bool is_idle() const {
    return detail::result_of<bool>(dlgpu_stream_query, get());
  }
};

stream_ref::stream_ref(const stream &owner) noexcept : handle_(owner.get()) {}

// ---- Arrays ----

// The bits of DLGPU_F16 and DLGPU_BF16, as types of elements.
enum class half : uint16_t {};
enum class bfloat16 : uint16_t {};

// It is 0 for a type that is no number, such as a struct: any pointer takes an array of those.
template <class T> constexpr dlgpu_type type_of() {
  if constexpr (std::is_integral_v<T> && sizeof(T) <= 8) {
    constexpr int doublings = (sizeof(T) >= 2) + (sizeof(T) >= 4) + (sizeof(T) >= 8);
    return static_cast<dlgpu_type>(DLGPU_I8 + 2 * doublings + std::is_unsigned_v<T>);
  }
  return std::is_same_v<T, float>      ? DLGPU_F32
         : std::is_same_v<T, double>   ? DLGPU_F64
         : std::is_same_v<T, half>     ? DLGPU_F16
         : std::is_same_v<T, bfloat16> ? DLGPU_BF16
                                       : dlgpu_type{};
}

// Elements on the device that something else owns. Once they are freed, every call refuses it.
template <class T> class view {
  static_assert(std::is_trivially_copyable_v<T>, "elements are copied as bytes");

public:
  view() = default;
  explicit view(dlgpu_mem memory) noexcept : mem_(memory) {}
  std::size_t size() const noexcept {
    return static_cast<std::size_t>(mem_.size / sizeof(T));
  }
  dlgpu_mem mem() const noexcept {
    return mem_;
  }
  dlgpu_array get() const noexcept {
    return {mem_, type_of<T>(), size()};
  }
  operator dlgpu_array() const noexcept {
    return get();
  }

  view slice(std::size_t first, std::size_t count) const {
    if (first > size() || count > size() - first)
      throw error(DLGPU_ERR_INVALID,
                  "slice: it goes past the end of " + std::to_string(size()) + " elements");
    return view(dlgpu_slice(mem_, first * sizeof(T), count * sizeof(T)));
  }

  // These three take a contiguous range of as many elements, or make one, and wait for the copy.
  template <class Range, class = detail::element_of<const Range>>
  void copy_from(stream_ref on, const Range &values) const {
    check(dlgpu_memcpy_htod(on.get(), mem_, std::data(values), bytes_in(values)));
  }
  template <class Range> void copy_to(stream_ref on, Range &&values) const {
    check(dlgpu_memcpy_dtoh(on.get(), std::data(values), mem_, bytes_in(values)));
  }
  std::vector<T> to_vector(stream_ref on) const {
    std::vector<T> values(size());
    copy_to(on, values);
    return values;
  }

  // These two only queue their work. A fill takes elements of 1, 2, 4, 8 or 16 bytes.
  void copy_from(stream_ref on, const view &other) const {
    check(dlgpu_memcpy_dtod(on.get(), mem_, other.mem_, bytes_for(other.size())));
  }
  void fill(stream_ref on, const T &value) const {
    check(dlgpu_fill(on.get(), mem_, &value, sizeof value));
  }

private:
  template <class> friend class array;

  std::size_t bytes_for(std::size_t count) const {
    if (count == size()) return count * sizeof(T);
    throw error(DLGPU_ERR_INVALID, "copy: the array has " + std::to_string(size()) +
                                       " elements, and the other side " + std::to_string(count));
  }
  template <class Range> std::size_t bytes_in(const Range &values) const {
    static_assert(std::is_same_v<detail::element_of<const Range>, T>,
                  "the elements differ in type");
    return bytes_for(std::size(values));
  }

  dlgpu_mem mem_{};
};

// Elements on the device, in the context of the stream that it is made with.
template <class T> class array : public view<T> {
public:
  array() = default;
  // Its contents are undefined.
  array(stream_ref on, std::size_t count) : view<T>(allocate(on, count)) {}
  array(stream_ref on, std::size_t count, const T &value) : array(on, count) {
    this->fill(on, value);
  }
  template <class Range, class = detail::element_of<const Range>>
  array(stream_ref on, const Range &values) : array(on, std::size(values)) {
    this->copy_from(on, values);
  }

  array(array &&other) noexcept : view<T>(other.release()) {}
  array &operator=(array &&other) noexcept {
    array taken(std::move(other));
    std::swap(this->mem_, taken.mem_);
    return *this;
  }
  ~array() {
    static_cast<void>(dlgpu_free(this->mem_));
  }

  [[nodiscard]] dlgpu_mem release() noexcept {
    return std::exchange(this->mem_, dlgpu_mem{});
  }

private:
  static dlgpu_mem allocate(stream_ref on, std::size_t count) {
    if (count > SIZE_MAX / sizeof(T))
      throw error(DLGPU_ERR_LIMIT, "array: so many elements are more than any memory holds");
    return detail::result_of<dlgpu_mem>(dlgpu_malloc, dlgpu_stream_context(on.get()),
                                        count * sizeof(T));
  }
};

template <class Range> array(stream_ref, const Range &) -> array<detail::element_of<const Range>>;

// For gemm. A `leading` or a `batch_stride` can be set in what it returns.
template <class T> dlgpu_matrix matrix(const view<T> &elements, bool transposed = false) {
  return {elements.mem(), type_of<T>(), transposed, 0, 0, {0, 0}};
}

inline dlgpu_gemm_shape gemm_shape(std::size_t m, std::size_t n, std::size_t k,
                                   std::size_t batch = 1) {
  return {m, n, k, batch, 0, {0, 0}};
}

inline void gemm(stream_ref on, const dlgpu_gemm_shape &shape, double alpha, const dlgpu_matrix &a,
                 const dlgpu_matrix &b, double beta, const dlgpu_matrix &c) {
  check(dlgpu_gemm(on.get(), shape, alpha, a, b, beta, c));
}

// ---- Images ----

class image {
public:
  image() = default;
  image(const context &in, const dlgpu_image_shape &shape)
      : handle_(detail::result_of<dlgpu_image>(dlgpu_image_create, in.get(), shape)) {}
  image(image &&other) noexcept : handle_(other.release()) {}
  image &operator=(image &&other) noexcept {
    image taken(std::move(other));
    std::swap(handle_, taken.handle_);
    return *this;
  }
  ~image() {
    static_cast<void>(dlgpu_image_destroy(handle_));
  }

  dlgpu_image get() const noexcept {
    return handle_;
  }
  operator dlgpu_image() const noexcept {
    return handle_;
  }
  [[nodiscard]] dlgpu_image release() noexcept {
    return std::exchange(handle_, dlgpu_image{});
  }

  // These take a contiguous range with the bytes of all texels, and wait for the copy.
  template <class Range> void copy_from(stream_ref on, const Range &texels) const {
    check(dlgpu_image_from_host(on.get(), handle_, nullptr, std::data(texels),
                                detail::bytes_of(texels)));
  }
  template <class Range> void copy_to(stream_ref on, Range &&texels) const {
    check(dlgpu_image_to_host(on.get(), std::data(texels), detail::bytes_of(texels), handle_,
                              nullptr));
  }

private:
  dlgpu_image handle_{};
};

// ---- Kernels ----

// One size, or up to three in braces.
class size3 {
public:
  size3(std::size_t x, std::size_t y = 1, std::size_t z = 1) noexcept : axes_{x, y, z} {}
  std::size_t operator[](std::size_t axis) const noexcept {
    return axes_[axis];
  }

private:
  std::size_t axes_[3];
};

inline dlgpu_dims cover(std::size_t x, std::size_t y = 1, std::size_t z = 1) {
  return dlgpu_cover(x, y, z);
}
inline dlgpu_dims exactly(std::size_t x, std::size_t y = 1, std::size_t z = 1) {
  return dlgpu_exactly(x, y, z);
}

// CUDA's <<<blocks, threads, shared_bytes>>>.
inline dlgpu_dims grid(size3 blocks, size3 threads, std::size_t shared_bytes = 0) {
  dlgpu_dims dims = dlgpu_grid(blocks[0], blocks[1], blocks[2], threads[0], threads[1], threads[2]);
  dims.shared_bytes = shared_bytes;
  return dims;
}

namespace detail {

template <class T, class = void> inline constexpr bool is_known = false;
template <class T>
inline constexpr bool is_known<T, std::void_t<decltype(DLGPU_ARG(std::declval<const T &>()))>> =
    true;

// A range only points to its elements, unless it is like std::array.
template <class T, class = void> inline constexpr bool is_range = false;
template <class T> inline constexpr bool is_range<T, std::void_t<element_of<T>>> = true;
template <class T, class = void> inline constexpr bool is_tuple = false;
template <class T>
inline constexpr bool is_tuple<T, std::void_t<decltype(std::tuple_size<T>::value)>> = true;

template <class T> dlgpu_arg argument(const T &value) {
  if constexpr (std::is_same_v<T, half> || std::is_same_v<T, bfloat16>) {
    return dlgpu_arg_bytes(&value, sizeof value);
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    // NULL is an integer too, and could not be told from a count that happens to be 0.
    dlgpu_arg number = DLGPU_ARG(value);
    number.size = 0;
    return number;
  } else if constexpr (is_known<T>) {
    return DLGPU_ARG(value);
  } else {
    static_assert((std::is_class_v<T> || std::is_union_v<T>)&&std::is_trivially_copyable_v<T> &&
                      (!is_range<T> || is_tuple<T>),
                  "a kernel cannot take host memory; copy it into a dlgpu::array");
    return dlgpu_arg_bytes(&value, sizeof value);
  }
}

} // namespace detail

class kernel : public detail::owner<dlgpu_kernel, dlgpu_kernel_destroy> {
public:
  using owner::owner;
  const dlgpu_kernel_info *info() const noexcept {
    return dlgpu_kernel_describe(get());
  }

  // Takes what DLGPU_LAUNCH does, and arrays, views, images and plain structs. A null pointer is
  // nullptr, not NULL.
  template <class... Args>
  void operator()(stream_ref on, const dlgpu_dims &dims, const Args &...args) const {
    check(DLGPU_LAUNCH(on.get(), get(), dims, detail::argument(args)...));
  }
};

class program : public detail::owner<dlgpu_program, dlgpu_program_destroy> {
public:
  using owner::owner;

  static program build(const context &in, const dlgpu_source &source) {
    return program(detail::result_of<dlgpu_program *>(dlgpu_program_build, in.get(), &source));
  }
  // From text in either language. The instances are those of templates, such as "scale<float>".
  static program build(const context &in, const std::string &text,
                       std::vector<const char *> options = {},
                       std::vector<const char *> instances = {}) {
    options.push_back(nullptr);
    instances.push_back(nullptr);
    dlgpu_source source{};
    source.text = text.c_str();
    source.options = options.data();
    source.instances = instances.data();
    return build(in, source);
  }
  // A bundle, PTX, a cubin or a fatbin, as dlgpu_program_load_with takes it.
  static program load(const context &in, const void *data, std::size_t size,
                      const dlgpu_host_code *code = nullptr) {
    return program(
        detail::result_of<dlgpu_program *>(dlgpu_program_load_with, in.get(), data, size, code));
  }

  // The kernel keeps the program alive.
  kernel operator[](const std::string &name) const {
    return kernel(detail::result_of<dlgpu_kernel *>(dlgpu_kernel_create, get(), name.c_str()));
  }
  // A __constant__ or __device__ variable.
  template <class T> view<T> variable(const std::string &name) const {
    return view<T>(detail::result_of<dlgpu_mem>(dlgpu_program_global, get(), name.c_str()));
  }
  std::string_view log() const noexcept {
    return dlgpu_program_log(get());
  }
};

// ---- Graphs ----

class graph : public detail::owner<dlgpu_graph, dlgpu_graph_destroy> {
public:
  using owner::owner;
  // Calls `record` once, with a stream that only records. The graph does not keep arrays alive.
  template <class Record> graph(const context &in, Record &&record) : owner(made_by(in, record)) {}

  void operator()(stream_ref on) const {
    check(dlgpu_graph_launch(on.get(), get()));
  }
  template <class T> void set_argument(std::size_t launch, std::size_t index, const T &value) {
    check(dlgpu_graph_set_arg(get(), launch, index, detail::argument(value)));
  }

private:
  template <class Record> static dlgpu_graph *made_by(const context &in, Record &record) {
    stream recorder(detail::result_of<dlgpu_stream *>(dlgpu_graph_begin, in.get()));
    record(stream_ref(recorder));
    return detail::result_of<dlgpu_graph *>(dlgpu_graph_end, recorder.release());
  }
};

} // namespace dlgpu

#endif
