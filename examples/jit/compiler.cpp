#include "compiler.hpp"

#include <hoplite/cache/compile_cache.hpp>
#include <hoplite/dialects/shipped.hpp>
#include <hoplite/passes/functionalize.hpp>
#include <hoplite/passes/reinplace.hpp>
#include <hoplite/text/printer.hpp>
#include <hoplite/text/reader.hpp>

namespace jit {

using namespace hoplite;

namespace {

/// What the cache stores. Planning is quick and repeatable, so a hit plans again, with the widths that were guarded.
struct artifact {
  std::string widths;  // '3' or '6' for each question that planning asks
  std::string graph_text;
  std::string device_code;

  std::string encode() const { return widths + '\0' + graph_text + '\0' + device_code; }
  static artifact decode(const std::string& code) {
    const std::size_t first = code.find('\0'), second = code.find('\0', first + 1);
    return {code.substr(0, first), code.substr(first + 1, second - first - 1), code.substr(second + 1)};
  }
};

/// The outer layer of the cache saves `lower`, and the inner one `compile`.
struct backend_base {
  using options = compile_options;

  device& on;
  const module& source;
  bool reinplaces;

  /// Raise the number whenever planning, the printed code or the artifact changes.
  std::string version() const { return reinplaces ? "2" : "2, pure"; }
  std::string target() const { return on.target(); }

  lowered_program<graph> lower(const graph& captured, compile_context& context, const options&) const {
    graph g = captured;
    functionalize(g, context.ops, {.inputs = context.inputs});
    // Its kernels are fused, so most temporaries never reach memory.
    if (reinplaces) reinplace(g, context.ops, {.inputs = context.inputs, .lower_peak = false});
    return {.now = {{std::move(g), context.inputs}}};
  }

  std::string compile(const graph& g, compile_context& context, const options& chosen) const {
    module named{context.ops, g, context.inputs, source.declarations};
    name_nodes(named);
    artifact result{{}, print_graph(named), {}};
    const plan planned = make_plan(named.graph, context.ops, chosen, [&](const tensor_type& type) {
      return result.widths.append(1, context.shapes.fits_in_32_bits(type) ? '3' : '6').back() == '3';
    });
    build_options build{chosen.cpp.threads, chosen.max_autotune, chosen.coordinate_descent_tuning};
    for (const sym& count : planned.typical_counts)
      build.typical_counts.push_back(context.shapes.hint(count).value_or(1));
    result.device_code = on.build(planned.kernels, build);
    return result.encode();
  }
};

struct eager_backend : backend_base {
  static constexpr std::string_view name = "eager";
};

struct cuda_backend : backend_base {
  static constexpr std::string_view name = "cuda";
};

}  // namespace

module read(std::string_view text, std::string_view file_name) { return read_graph(text, shipped_ops(), file_name); }

std::string print(const module& source) { return print_graph(source); }

std::vector<value_type> input_types(const module& source, const std::map<std::string, std::int64_t>& symbols) {
  const auto fill = [&](sym& number) {
    number = substitute(number, [&](std::string_view name) {
      const auto found = symbols.find(std::string(name));
      if (found == symbols.end()) fail("the symbol ", name, " has no value");
      return found->second;
    });
  };
  std::vector<value_type> types;
  for (const node_id input : source.graph.inputs(graph::entry())) {
    const value_type& declared = source.graph.type(input);
    if (declared.is_scalar()) {
      sym number = declared.scalar();
      fill(number);
      types.push_back(value_type::of_scalar(number, declared.scalar_kind()));
    } else {
      if (!declared.is_tensor()) fail("the input ", source.graph.name(input), " is neither a tensor nor a number");
      tensor_type tensor = declared.tensor();
      for (dims* list : {&tensor.sizes, &tensor.strides}) std::for_each(list->begin(), list->end(), fill);
      fill(tensor.offset);
      types.emplace_back(std::move(tensor));
    }
  }
  return types;
}

compiler::compiler(std::string backend, std::string cache_directory)
    : backend_(std::move(backend)),
      cache_directory_(cache_directory.empty() ? default_cache_directory() : std::move(cache_directory)),
      device_(backend_ == cuda_backend::name ? open_gpu() : open_host()) {
  if (!device_) fail("the cuda backend needs a GPU, and a build with the CUDA toolkit");
}

compiled compiler::compile(const module& source, const std::vector<value_type>& inputs, const compile_params& params) {
  // As in PyTorch, the outer layer keeps one entry, and finds the code for other guards through the inner one.
  compile_cache cache(disk_store({cache_directory_}), {.outer_policy = keep::last});
  const backend_base base{*device_, source, params.reinplace};
  compile_request request = params.request;
  request.key.inputs = source.inputs;
  program_result<graph> result =
      backend_set(eager_backend{base}, cuda_backend{base}).with(backend_, [&](auto& backend) {
        return cache.get_or_compile(source.graph, source.ops, inputs, backend, request);
      });

  const artifact stored = artifact::decode(result.parts.at(0).code);
  const auto options = with_mode_or_options(compile_options{}, request.mode, request.options);
  module lowered = read(stored.graph_text, "<cached>");
  std::size_t asked = 0;
  plan planned = make_plan(lowered.graph, lowered.ops, options,
                           [&](const tensor_type&) { return stored.widths.at(asked++) == '3'; });
  return {program(std::move(lowered), std::move(planned), *device_, stored.device_code, options.triton.cudagraphs),
          result.outcome, std::move(result.guards), std::move(result.warnings), cache.counters()};
}

}  // namespace jit
