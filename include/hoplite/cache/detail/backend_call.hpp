// Resolves a request for one backend: its effective options, its part of the key, and the calls into it.
#pragma once

#include <sys/utsname.h>

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__linux__)
#include <sys/auxv.h>
#endif

#include <hoplite/cache/backend.hpp>

namespace hoplite::detail::caching {

/// The system, the architecture and the instruction sets: what decides whether native code can run here.
inline std::string probe_machine() {
  utsname host{};
  ::uname(&host);
  std::string text = concat(host.sysname, ' ', host.machine);
#if defined(__x86_64__)
  for (const auto& [leaf, subleaf] : {std::pair{1U, 0U}, {7U, 0U}, {7U, 1U}}) {
    std::array<unsigned, 4> words{};
    __get_cpuid_count(leaf, subleaf, &words[0], &words[1], &words[2], &words[3]);
    // Leaf 1's first two words name the model and the core that ran this.
    for (std::size_t i = leaf == 1 ? 2 : 0; i < words.size(); ++i) text += concat(' ', words[i]);
  }
#elif defined(__linux__)
  text += concat(' ', ::getauxval(AT_HWCAP), ' ', ::getauxval(AT_HWCAP2));
#endif
  return text;
}

/// Probed once, since a virtual machine traps on each CPUID.
inline const std::string& this_machine() {
  static const std::string description = probe_machine();
  return description;
}

template <class B>
concept has_options = requires {
  typename B::options;
};
template <class B>
concept has_raw_options = std::same_as<typename B::options, raw_options>;

template <class B, class G>
concept lowers = requires(B& backend, const G& g, compile_context& context) {
  backend.lower(g, context);
}
|| requires(B& backend, const G& g, compile_context& context, const typename B::options& options) {
  backend.lower(g, context, options);
};

inline void add_part(cache_key_params& params, const std::string& name, std::string value) {
  if (!params.parts.emplace(name, std::move(value)).second) fail("the key part '", name, "' is the cache's own");
}

template <class B>
class backend_call {
 public:
  /// `effective` restores the options of an earlier call, whatever has happened to the backend's base since.
  backend_call(B& backend, const compile_request& request, const std::optional<option_map>& effective = {})
      : backend_(backend), request_(request) {
    const bool has_mode = !request.mode.empty() && request.mode != "default";
    if constexpr (has_raw_options<B>) {
      if (has_mode) options_.mode = request.mode;
      if (!request.options.empty()) options_.options = request.options;
    } else if constexpr (has_options<B>) {
      if constexpr (requires { backend.base_options(); }) options_ = backend.base_options();
      options_ = with_mode_or_options(std::move(options_), request.mode, request.options);
      if (effective) set_options(options_, *effective);
    } else if (has_mode || !request.options.empty()) {
      fail_with(backend_failed(
          B::name, has_mode ? concat("it takes no mode, but got '", request.mode, "'") : "it takes no options"));
    }
  }

  const compile_request& request() const { return request_; }

  std::optional<option_map> effective_options() const {
    if constexpr (option_struct<options_type>) return all_options(options_);
    return std::nullopt;
  }

  cache_key_params key_params(std::string_view layer, const input_facts& inputs) const {
    cache_key_params params = request_.key;
    params.inputs = inputs;
    params.describe = false;
    add_part(params, "the layer", std::string(layer));
    add_part(params, "the backend", std::string(B::name));
    add_part(params, "the backend's version", backend_.version());
    add_part(params, "dynamic", request_.dynamic ? "true" : "false");
    if constexpr (requires { backend_.target(); }) {
      add_part(params, "the target", backend_.target());
    } else {
      add_part(params, "the target", this_machine());
    }
    if constexpr (option_struct<options_type>) {
      for (const auto& [name, value] : keyed_options(options_)) add_part(params, "option " + name, value_text(value));
    } else {
      if (options_.mode) add_part(params, "the mode", *options_.mode);
      for (const auto& [name, value] : options_.options.value_or(option_map{})) {
        add_part(params, "option " + name, concat(type_name(value), ' ', value_text(value)));
      }
    }
    return params;
  }

  template <class G>
  std::string compile(const G& g, compile_context& context) const {
    return call([&](const auto&... options) { return backend_.compile(g, context, options...); });
  }

  template <class G>
  lowered_program<G> lower(const G& g, compile_context& context) const {
    return call([&](const auto&... options) { return backend_.lower(g, context, options...); });
  }

 private:
  static auto options_tag() {
    if constexpr (has_options<B>) {
      return std::type_identity<typename B::options>{};
    } else {
      return std::type_identity<raw_options>{};
    }
  }
  using options_type = typename decltype(options_tag())::type;

  template <class Step>
  auto call(Step step) const {
    try {
      if constexpr (has_options<B>) {
        return step(options_);
      } else {
        return step();
      }
    } catch (const std::exception& problem) {
      fail_with(backend_failed(B::name, problem.what(), std::current_exception()));
    }
  }

  B& backend_;
  const compile_request& request_;
  options_type options_{};
};

}  // namespace hoplite::detail::caching
