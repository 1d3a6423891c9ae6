// The cached compile: one call that keys a graph, tries the stored entries, and compiles and saves on a miss.
#pragma once

#include <hoplite/cache/compile_result.hpp>
#include <hoplite/cache/detail/backend_call.hpp>
#include <hoplite/cache/detail/bookkeeper.hpp>
#include <hoplite/cache/detail/flights.hpp>
#include <hoplite/cache/disk_store.hpp>
#include <hoplite/passes/cache_key.hpp>

namespace hoplite {

/// The environment in which the graph's inputs have these concrete types. Fails if they don't fit the graph.
template <class G>
shape_env bind_inputs(const G& g, const op_table& ops, std::span<const value_type> inputs) {
  ir_traits<G> ir{g, ops};
  std::vector<value_type> declared;
  for (const node_id input : ir.inputs(ir.entry())) declared.push_back(ir.meta(input));
  shape_env shapes;
  shapes.bind(declared, inputs);
  return shapes;
}

/// Any number of threads may use one cache. Those that ask for one key compile it once.
template <entry_store Store = disk_store, hasher Hasher = xxh3_hasher>
class compile_cache {
 public:
  explicit compile_cache(Store store = Store(), cache_params params = {})
      : books_(std::move(store), std::move(params)) {}

  /// Gives a `compile_result`, or for a backend that lowers a `program_result<G>`. The guards join those in `shapes`.
  template <class G, backend_for<G> B>
  auto get_or_compile(const G& g, const op_table& ops, shape_env& shapes, B& backend,
                      const compile_request& request = {}) {
    return run(g, ops, &shapes, backend, request);
  }

  /// `inputs` are this call's concrete types, from which the symbols get their hints.
  template <class G, backend_for<G> B>
  auto get_or_compile(const G& g, const op_table& ops, const std::vector<value_type>& inputs, B& backend,
                      const compile_request& request = {}) {
    shape_env shapes = bind_inputs(g, ops, inputs);
    return run(g, ops, &shapes, backend, request);
  }

  /// For a graph with static inputs. One with symbolic inputs is bypassed, since its guards could not be tried.
  template <class G, backend_for<G> B>
  auto get_or_compile(const G& g, const op_table& ops, B& backend, const compile_request& request = {}) {
    return run(g, ops, nullptr, backend, request);
  }

  /// Compiles what `lower` left for later, adds its guards to the program's, and saves the outer entry.
  template <class G, backend_for<G> B>
  void compile_later_parts(program_result<G>& program, const op_table& ops, B& backend) {
    if (!program.unfinished) return;
    auto& [parts, request, shapes, entry] = *program.unfinished;
    const detail::caching::backend_call<B> call(backend, request, program.options);
    for (; !parts.empty(); parts.erase(parts.begin())) add_part(program, parts.front(), ops, shapes, call);
    save_outer(program, entry);
    program.unfinished.reset();
  }

  cache_counters counters() const { return books_.counters(); }
  void reset_counters() { books_.reset_counters(); }
  const cache_params& params() const { return books_.params(); }
  Store& store() { return books_.store(); }

 private:
  using layer = detail::caching::layer;
  using lookup = detail::caching::lookup;
  using turn = detail::caching::flights::turn;
  static constexpr layer outer = detail::caching::outer_layer;
  static constexpr layer inner = detail::caching::inner_layer;

  /// One graph on its way through one layer.
  template <class G, class B>
  struct job {
    layer which;
    const G& g;
    const op_table& ops;
    const input_facts& inputs;
    /// Null if the caller gave none.
    shape_env* shapes;
    const detail::caching::backend_call<B>& call;
    /// False for a part of a lowered program.
    bool is_top;
  };

  template <class G, class B>
  auto run(const G& g, const op_table& ops, shape_env* shapes, B& backend, const compile_request& request) {
    const detail::caching::backend_call<B> call(backend, request);
    if constexpr (detail::caching::lowers<B, G>) {
      return run_outer(job<G, B>{outer, g, ops, request.key.inputs, shapes, call, true});
    } else {
      return run_inner(job<G, B>{inner, g, ops, request.key.inputs, shapes, call, true});
    }
  }

  template <class G, class B>
  cache_key_result key_of(const job<G, B>& work, bool describe) const {
    cache_key_params params = work.call.key_params(detail::caching::name_of(work.which), work.inputs);
    params.describe = describe;
    return cache_key<Hasher>(work.g, work.ops, params);
  }

  /// Keys the graph, takes the key's turn, looks it up and counts the outcome.
  template <class G, class B>
  lookup open(const job<G, B>& work, std::optional<turn>& held) {
    const compile_request& request = work.call.request();
    lookup found{detail::caching::unopened(key_of(work, false), request.disable, work.shapes)};
    compile_result& result = found.result;
    result.options = work.call.effective_options();
    if (result.key) {
      held.emplace(flights_, *result.key);
      found = detail::caching::look_up(store(), result, work.shapes != nullptr ? *work.shapes : shape_env(),
                                       held->compiled(), work.which == outer);
    }
    books_.count_outcome(work.which, result.outcome);
    if (books_.params().strict && work.is_top && result.bypassed && !request.disable) {
      fail_with(strict_cache_error("the cache is strict, and was bypassed: " + result.bypassed->reason));
    }
    if (books_.params().strict && found.lost_a_part) {
      fail_with(strict_cache_error("the cache is strict, and an inner lookup missed under an outer entry"));
    }
    if (work.is_top && result.key && result.outcome != cache_outcome::hit && !request.label.empty()) {
      books_.explain_miss(work.which, request.label, key_of(work, true).facts, result);
    }
    return found;
  }

  /// Runs `step(context)` on a fresh environment, so that guards the caller already has are still recorded. Gives the
  /// entry for it, less the code, or nothing if its guards can't be stored.
  template <class G, class B, class Step>
  std::optional<cache_entry> record(const job<G, B>& work, lookup& found, Step step) {
    compile_result& result = found.result;
    shape_env shapes = work.shapes == nullptr ? shape_env()
                       : result.key           ? work.shapes->restricted_to(result.symbols)
                                              : *work.shapes;
    compile_context context{
        work.ops, work.inputs, shapes, result.symbols, result.attributes, work.call.request().dynamic, found.counters};
    const auto start = std::chrono::steady_clock::now();
    step(context);
    const auto took = std::chrono::steady_clock::now() - start;
    result.guards.assign(shapes.guards().begin(), shapes.guards().end());
    if (!result.key) return std::nullopt;
    std::optional<std::string> guards = detail::caching::guard_codec(result.symbols).encode(result.guards);
    if (guards) return cache_entry{std::move(*guards), result.code, {}, found.counters, took};
    books_.skip_save(work.which, "a guard can't be stored", result);
    return std::nullopt;
  }

  template <class G, class B>
  compile_result run_inner(const job<G, B>& work) {
    std::optional<turn> held;
    lookup found = open(work, held);
    if (found.result.outcome != cache_outcome::hit) {
      const auto compile = [&](compile_context& context) { found.result.code = work.call.compile(work.g, context); };
      if (std::optional<cache_entry> entry = record(work, found, compile)) {
        books_.save(inner, *entry, found.result);
        held->compiled().push_back(std::move(*entry));
      }
    }
    books_.hand_over(inner, found.result, found.counters, work.shapes);
    return std::move(found.result);
  }

  template <class G, class B>
  program_result<G> run_outer(const job<G, B>& work) {
    std::optional<turn> held;
    lookup found = open(work, held);
    if (found.result.outcome == cache_outcome::hit) return restore<G>(std::move(found), work.shapes);

    lowered_program<G> lowered;
    std::optional<cache_entry> entry = record(work, found, [&](compile_context& context) {
      lowered = work.call.lower(work.g, context);
      found.result.code = std::move(lowered.code);
    });
    books_.hand_over(outer, found.result, found.counters, work.shapes);
    program_result<G> program{std::move(found.result)};
    // The parts may guard only on symbols that a hit on the outer entry will know.
    std::optional<shape_env> shapes;
    if (work.shapes == nullptr && program.symbols.empty()) shapes.emplace();
    if (work.shapes != nullptr) shapes = program.key ? work.shapes->restricted_to(program.symbols) : *work.shapes;
    for (const auto& part : lowered.now) add_part(program, part, work.ops, shapes, work.call);
    if (work.shapes != nullptr) {
      for (const guard& each : program.guards) work.shapes->add_guard(each);
    }
    if (!lowered.later.empty()) {
      program.unfinished = {std::move(lowered.later), work.call.request(), std::move(shapes), std::move(entry)};
    } else if (save_outer(program, entry)) {
      held->compiled().push_back(std::move(*entry));
    }
    return program;
  }

  template <class G>
  program_result<G> restore(lookup found, shape_env* shapes) {
    books_.hand_over(outer, found.result, found.counters, shapes);
    program_result<G> program{std::move(found.result)};
    for (lookup& part : found.parts) {
      books_.count_outcome(inner, cache_outcome::hit);
      books_.hand_over(inner, part.result, part.counters, shapes);
      append_part(program, std::move(part.result));
    }
    return program;
  }

  template <class G, class B>
  void add_part(program_result<G>& program, const typename lowered_program<G>::part& part, const op_table& ops,
                std::optional<shape_env>& shapes, const detail::caching::backend_call<B>& call) {
    append_part(program,
                run_inner(job<G, B>{inner, part.graph, ops, part.inputs, shapes ? &*shapes : nullptr, call, false}));
  }

  template <class G>
  static void append_part(program_result<G>& program, compile_result part) {
    for (const guard& each : part.guards) {
      if (std::find(program.guards.begin(), program.guards.end(), each) == program.guards.end())
        program.guards.push_back(each);
    }
    program.time_saved += part.time_saved;
    detail::caching::append_all(program.warnings, part.warnings);
    program.parts.push_back(std::move(part));
  }

  /// Links `entry` to the parts. False if there is no entry that a hit could restore them from.
  template <class G>
  bool save_outer(program_result<G>& program, std::optional<cache_entry>& entry) {
    if (!entry) return false;
    for (const compile_result& part : program.parts) {
      std::optional<inner_link> link = detail::caching::link_to(part, program);
      if (!link) {
        books_.skip_save(outer, "a lowered graph has no key, or an attribute that the captured graph lacks", program);
        return false;
      }
      entry->links.push_back(std::move(*link));
    }
    books_.save(outer, *entry, program);
    return true;
  }

  detail::caching::bookkeeper<Store> books_;
  detail::caching::flights flights_;
};

}  // namespace hoplite
