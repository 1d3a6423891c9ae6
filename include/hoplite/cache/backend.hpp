// What a backend is, what it is asked and told, and a set of them to choose from by name.
#pragma once

#include <boost/hana/for_each.hpp>
#include <boost/hana/tuple.hpp>
#include <exception>
#include <hoplite/cache/entry.hpp>
#include <hoplite/config/compile_options.hpp>
#include <hoplite/ops/op_table.hpp>
#include <hoplite/passes/cache_key/types.hpp>
#include <hoplite/shape/guards.hpp>

namespace hoplite {

struct compile_request {
  /// Give a mode or options, not both. An empty mode is `default`.
  std::string mode = {};
  option_map options = {};
  /// Asks for code that serves many sizes.
  bool dynamic = false;
  /// Compile without the cache.
  bool disable = false;
  /// If given, a miss is explained against the last compile under this label. It is no part of the key.
  std::string label = {};
  /// Facts about the inputs, and whatever else the host adds to the key.
  cache_key_params key = {};
};

/// All that a backend may depend on, beside the graph and its options. It must not depend on any name in the graph.
struct compile_context {
  const op_table& ops;
  const input_facts& inputs;
  /// Knows the hints of the inputs' symbols. The guards recorded here are stored with the code.
  shape_env& shapes;
  /// Code refers to the inputs' symbols, and to attributes, by their positions here.
  std::span<const sym> symbols;
  std::span<const std::string> attributes;
  bool dynamic = false;
  /// A hit adds these to the cache's totals again.
  counter_map& counters;
};

/// The `options` of a backend that wants the request's as they were given, unchecked.
struct raw_options {
  std::optional<std::string> mode;
  std::optional<option_map> options;
};

/// What a backend's `lower` makes of a captured graph.
template <class G>
struct lowered_program {
  struct part {
    G graph;
    input_facts inputs = {};
  };

  std::vector<part> now = {};
  /// Compiled only on request, as a backward graph is.
  std::vector<part> later = {};
  /// Whatever ties the parts together. It is stored in the outer entry.
  std::string code = {};
};

/// No backend has the name that was asked for.
class invalid_backend : public error {
 public:
  using error::error;
};

class backend_failed : public error {
 public:
  backend_failed(std::string_view backend, std::string_view message, std::exception_ptr cause = {})
      : error(detail::concat("backend '", backend, "' failed: ", message)), cause_(std::move(cause)) {}

  /// What the backend threw, if anything.
  std::exception_ptr cause() const { return cause_; }

 private:
  std::exception_ptr cause_;
};

/// A backend turns a graph into bytes.
///
///     static constexpr std::string_view name;
///     std::string version() const;                    must change whenever its output may
///     std::string compile(const G&, compile_context&);
///
/// Optionally:
///
///     using options = ...;                            an option struct or `raw_options`; `compile` takes it last
///     options base_options() const;                   what the request's mode or options are applied to
///     std::string target() const;                     what the code runs on; by default, this machine's CPU
///     lowered_program<G> lower(const G&, compile_context&);    adds the outer layer; takes `options` too
template <class B, class G>
concept backend_for = requires(const B& backend) {
  { B::name } -> std::convertible_to<std::string_view>;
  { backend.version() } -> std::convertible_to<std::string>;
}
&&(
    requires(B& backend, const G& g, compile_context& context) {
      { backend.compile(g, context) } -> std::convertible_to<std::string>;
    } ||
    requires(B & backend, const G& g, compile_context& context, const typename B::options& options) {
      { backend.compile(g, context, options) } -> std::convertible_to<std::string>;
    });

template <class... Backends>
class backend_set {
 public:
  static constexpr std::array<std::string_view, sizeof...(Backends)> names{Backends::name...};

  explicit backend_set(Backends... backends) : backends_(std::move(backends)...) {
    static_assert(((std::count(names.begin(), names.end(), Backends::name) == 1) && ...),
                  "two backends have one name, and would serve each other's code");
  }

  /// Returns `use(backend)` for the backend of that name. `use` must return one type for all of them.
  template <class Use>
  auto with(std::string_view name, Use use) {
    using result = std::common_type_t<std::invoke_result_t<Use&, Backends&>...>;
    if constexpr (std::is_void_v<result>) {
      if (std::find(names.begin(), names.end(), name) == names.end()) {
        fail_with(invalid_backend(
            detail::concat("unknown backend '", name, "'; the backends are ", detail::configuring::listed(names))));
      }
      boost::hana::for_each(backends_, [&]<class B>(B& backend) {
        if (B::name == name) use(backend);
      });
    } else {
      std::optional<result> value;
      keep_result<result, Use> keeper{use, value};
      with(name, keeper);
      return std::move(*value);
    }
  }

 private:
  template <class Result, class Use>
  struct keep_result {
    Use& use;
    std::optional<Result>& value;
    void operator()(auto& backend) const { value.emplace(use(backend)); }
  };

  boost::hana::tuple<Backends...> backends_;
};

}  // namespace hoplite
