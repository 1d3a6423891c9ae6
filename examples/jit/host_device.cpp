// The `eager` backend's device: plain loops, written to be obviously right.
#include <hoplite/support/constant_digest.hpp>
#include <numeric>
#include <thread>

#include "device.hpp"
#include "number.hpp"

namespace jit {
namespace {

using std::int64_t;

/// At a row-major position.
void* address(const array& tensor, int64_t position) {
  int64_t offset = 0;
  for (const auto* d = tensor.shape.end(); d != tensor.shape.begin(); position /= d->size) {
    --d;
    offset += position % d->size * d->stride;
  }
  return static_cast<std::byte*>(tensor.data) + offset * tensor.element_bytes;
}

number get(const array& tensor, int64_t position) { return load(address(tensor, position), tensor.type); }
void set(const array& tensor, int64_t position, number value) { store(address(tensor, position), tensor.type, value); }

number plus(number a, number b) { return a.is_real ? number::of(a.real + b.real) : number::of(a.whole + b.whole); }

int64_t row_named(const array& indexed, const operands& indices, int64_t update) {
  int64_t row = 0;
  for (std::size_t d = 0; d < indices.size(); ++d) {
    const int64_t index = get(indices[d], update).whole, size = indexed.shape[d].size;
    if (index < -size || index >= size) hoplite::fail("the index ", index, " is out of range");
    row = row * size + (index < 0 ? index + size : index);
  }
  return row;
}

template <class T>
number apply(const term& call, std::span<const number> known) {
  using std::ceil, std::cos, std::erf, std::exp, std::floor, std::log, std::pow, std::sin, std::sqrt, std::tanh;
  using implementation = T (*)(T, T, T);
#define JIT_IMPLEMENT(name, numbers, arity, ...)                                                             \
  []([[maybe_unused]] auto a, [[maybe_unused]] auto b, [[maybe_unused]] auto c) -> T {                       \
    if constexpr (domain::numbers == (std::is_integral_v<decltype(a)> ? domain::reals : domain::integers)) { \
      hoplite::fail(#name " is not defined on these numbers");                                               \
    } else {                                                                                                 \
      return static_cast<T>(__VA_ARGS__);                                                                    \
    }                                                                                                        \
  },
  static constexpr implementation implementations[] = {JIT_FUNCTIONS(JIT_IMPLEMENT)};
#undef JIT_IMPLEMENT
  const auto operand = [&](std::size_t i) { return i < call.operands.size() ? known[call.operands[i]].as<T>() : T{}; };
  return number::of(implementations[call.callee - functions](operand(0), operand(1), operand(2)));
}

class host_kernel final : public loaded_kernel {
 public:
  host_kernel(kernel code, int64_t threads) : code_(std::move(code)), threads_(threads) {}

  void map(std::span<const operands> calls, std::span<const int64_t> scalars) override {
    for (const operands& call : calls) {
      in_parallel(call[0].shape.count(), [&](int64_t position, std::span<number> known) {
        evaluate(known, scalars, [&](std::size_t input) { return get(call[1 + input], position); });
        set(call[0], position, known[code_.results[0]]);
      });
    }
  }

  void scan(const operands& call) override {
    const std::size_t n = code_.results.size();
    const int64_t count = call[0].shape.count(), row = call[0].shape.part(1, call[0].shape.rank()).count();
    in_parallel(count == 0 ? 0 : row, [&](int64_t column, std::span<number> known) {
      for (std::size_t i = 0; i < n; ++i) set(call[i], column, get(call[n + i], column));
      for (int64_t at = column + row; at < count; at += row) {
        evaluate(known, {}, [&](std::size_t input) { return get(call[input], input < n ? at - row : at); });
        for (std::size_t i = 0; i < n; ++i) set(call[i], at, known[code_.results[i]]);
      }
    });
  }

 private:
  template <class Input>
  void evaluate(std::span<number> known, std::span<const int64_t> scalars, Input input) const {
    const auto value_of = [&](const term& each) {
      const auto index = static_cast<std::size_t>(each.value);
      if (each.kind == term::input) return input(index);
      if (each.kind == term::scalar) return number::of(scalars[index]);
      if (each.kind == term::constant) {
        return each.type == dtype::f64 ? number::of(std::bit_cast<double>(each.value)) : number::of(each.value);
      }
      const auto compute = each.compute == dtype::f32   ? apply<float>
                           : each.compute == dtype::f64 ? apply<double>
                                                        : apply<int64_t>;
      return rounded(compute(each, known), each.type);
    };
    for (std::size_t i = 0; i < known.size(); ++i) known[i] = value_of(code_.terms[i]);
  }

  template <class Work>
  void in_parallel(int64_t count, Work work) const {
    constexpr int64_t worth_a_thread = 1 << 14;
    const int64_t parts = std::clamp<int64_t>(count / worth_a_thread, 1, threads_);
    const auto run = [&](int64_t part) {
      std::vector<number> known(code_.terms.size());
      for (int64_t i = count * part / parts; i < count * (part + 1) / parts; ++i) work(i, known);
    };
    std::vector<std::jthread> others;
    for (int64_t part = 1; part < parts; ++part) others.emplace_back(run, part);
    run(0);
  }

  kernel code_;
  int64_t threads_;
};

class host_device final : public device {
 public:
  std::string target() const override { return "any host"; }

  std::string build(std::span<const kernel>, const build_options& options) override {
    return std::to_string(options.host_threads);
  }

  std::vector<std::unique_ptr<loaded_kernel>> load(std::span<const kernel> kernels, const std::string& code) override {
    const int64_t wanted = std::stoi(code), available = std::max(std::thread::hardware_concurrency(), 1U);
    std::vector<std::unique_ptr<loaded_kernel>> loaded;
    for (const kernel& each : kernels)
      loaded.push_back(std::make_unique<host_kernel>(each, wanted > 0 ? wanted : available));
    return loaded;
  }

  std::shared_ptr<std::byte> allocate(std::size_t bytes) override {
    return pool_.take(bytes, [](std::size_t size) {
      return std::shared_ptr<void>(new std::byte[size](), std::default_delete<std::byte[]>());
    });
  }

  memory_use& memory() override { return *memory_; }

  void transfer(void* to, const void* from, std::size_t bytes) override {
    if (bytes > 0) std::memcpy(to, from, bytes);
  }

  void copy(std::span<const operands> pairs) override {
    for (const operands& pair : pairs) {
      const auto bytes = static_cast<std::size_t>(pair[0].element_bytes);
      for (int64_t i = 0, count = pair[0].shape.count(); i < count; ++i)
        std::memmove(address(pair[0], i), address(pair[1], i), bytes);
    }
  }

  void index_put(const array& target, const operands& indices, const array& values, bool accumulate) override {
    const int64_t width = target.shape.part(indices.size(), target.shape.rank()).count();
    for (int64_t update = 0; update < indices[0].shape.count(); ++update) {
      const int64_t row = row_named(target, indices, update);
      for (int64_t i = 0; i < width; ++i) {
        const number value = get(values, update * width + i);
        set(target, row * width + i, accumulate ? plus(get(target, row * width + i), value) : value);
      }
    }
  }

  void index_get(const array& values, const array& source, const operands& indices) override {
    const int64_t width = source.shape.part(indices.size(), source.shape.rank()).count();
    for (int64_t i = 0, count = values.shape.count(); i < count; ++i) {
      set(values, i, get(source, row_named(source, indices, i / width) * width + i % width));
    }
  }

  void count_up(const array& positions) override {
    std::iota(static_cast<int64_t*>(positions.data), static_cast<int64_t*>(positions.data) + positions.shape.count(),
              int64_t{0});
  }

  void sum(const array& totals, const array& source) override {
    const int64_t each = source.shape.part(totals.shape.rank(), source.shape.rank()).count();
    for (int64_t i = 0; i < totals.shape.count(); ++i) {
      number total = rounded({}, totals.type);
      for (int64_t k = 0; k < each; ++k) total = plus(total, get(source, i * each + k));
      set(totals, i, total);
    }
  }

  hoplite::digest digest(const array& values) override {
    std::vector<std::byte> bytes;
    for (int64_t i = 0, count = values.shape.count(); i < count; ++i) {
      const auto* element = static_cast<const std::byte*>(address(values, i));
      bytes.insert(bytes.end(), element, element + values.element_bytes);
    }
    return hoplite::constant_digest(bytes);
  }

  void finish() override {}
  std::function<void()> record(const std::function<void()>&) override { return {}; }

 private:
  std::shared_ptr<memory_use> memory_ = std::make_shared<memory_use>();
  block_pool pool_{memory_};
};

}  // namespace

std::unique_ptr<device> open_host() { return std::make_unique<host_device>(); }

#ifndef JIT_WITH_CUDA
std::unique_ptr<device> open_gpu() { return nullptr; }
#endif

}  // namespace jit
