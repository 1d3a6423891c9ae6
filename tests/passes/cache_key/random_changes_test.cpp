// Keys under random changes to real graphs.
#include <bit>
#include <map>
#include <random>

#include "cache/renaming.hpp"
#include "passes/cache_key/sketch.hpp"
#include "support/list_ir.hpp"

namespace cache_key_tests {

using namespace hoplite::testing;

namespace {

cache_key_params with_every_operator_marked(const module& m) {
  cache_key_params params{.inputs = m.inputs};
  for (std::size_t i = 0; i < m.ops.size(); ++i) {
    if (!m.ops[op_id{i}].cacheable) params.marked_cacheable.emplace(m.ops[op_id{i}].name, "1");
  }
  return params;
}

/// Makes one change of meaning, or none if the place that it picks has nothing to change.
class mutator {
 public:
  mutator(graph& g, const op_table& ops, std::mt19937& random) : g_(g), ops_(ops), random_(random) {}

  std::string_view change(input_facts& facts) {
    const std::vector<node_id> nodes = live_nodes(g_);
    const node_id node = nodes[pick(nodes.size())];
    switch (pick(10)) {
      case 0: return change_operator(node);
      case 1:
      case 2: return change_type(node);
      case 3: return change_outputs(node);
      case 4: return pick(2) == 0 ? change_range(node) : change_facts(facts);
      default: return change_argument(node);
    }
  }

 private:
  std::size_t pick(std::size_t count) { return random_() % count; }

  std::string_view change_facts(input_facts& facts) {
    const std::size_t count = g_.inputs(top).size();
    if (count < 2) return {};
    if (pick(2) == 0) return facts.donated.push_back(pick(count)), "donation";
    return facts.shared.push_back({0, 1 + pick(count - 1)}), "sharing";
  }

  std::string_view change_operator(node_id node) {
    if (g_.is_input(node)) return {};
    const op_info& other = ops_[op_id{pick(ops_.size())}];
    if (other.id == g_.op(node) || other.parameters.size() != g_.arguments(node).size()) return {};
    if (other.role != role::none || !other.def.cacheable_with.empty()) return {};
    if (ops_[g_.op(node)].takes_code) return {};
    g_.set_call(node, other.id, g_.arguments(node));
    return "operator";
  }

  std::string_view change_type(node_id node) {
    if (!g_.type(node).is_tensor()) return {};
    tensor_type type = g_.type(node).tensor();
    const std::size_t part = pick(type.rank() == 0 ? 3 : 5);
    if (part == 0) type.dtype = type.dtype == dtype::f16 ? dtype::bf16 : dtype::f16;
    if (part == 1) ++type.device.index;
    if (part == 2) type.offset += 1;
    if (part >= 3) (part == 3 ? type.sizes : type.strides)[pick(type.rank())] += 1;
    if (type == g_.type(node).tensor()) return {};
    g_.set_type(node, type);
    return std::array{"dtype", "device", "offset", "size", "stride"}[part];
  }

  std::string_view change_range(node_id node) {
    std::string chosen;
    detail::typing::for_each_sym(g_.type(node), [&](const sym& value) {
      for_each_symbol(value, [&](std::string_view name, interval range) {
        if (range.high > 1'000'000) chosen = name;
      });
    });
    if (chosen.empty()) return {};
    change_symbols(g_, [&](const sym_atom& atom) {
      return sym::symbol(atom.name, {atom.range.low, atom.name == chosen ? 1'000'000 : atom.range.high});
    });
    return "range";
  }

  std::string_view change_outputs(node_id node) {
    const body_id body = g_.body_of(node);
    const argument_span old = elements_of(g_.outputs(body));
    std::vector<argument> outputs(old.begin(), old.end());
    if (outputs.empty() || std::exchange(outputs[pick(outputs.size())], node) == argument(node)) return {};
    g_.set_outputs(body, argument::tuple(outputs));
    return "output";
  }

  std::string_view change_argument(node_id node) {
    if (g_.is_input(node) || g_.arguments(node).empty()) return {};
    const op_info& op = ops_[g_.op(node)];
    const std::size_t position = pick(op.parameters.size());
    if (op.unkeyed[position] || (op.role == role::attribute && position == 0)) return {};
    std::size_t leaves = 0;
    const argument_span given = g_.arguments(node).subspan(position, 1);
    for_each_leaf(given, [&](const argument& /*leaf*/) { ++leaves; });
    if (leaves == 0) return {};
    std::size_t countdown = pick(leaves);
    std::string_view what;
    arena scratch;
    const argument changed = map_leaves(scratch, given, [&](const argument& leaf) {
      return countdown-- == 0 ? changed_leaf(node, leaf, what) : leaf;
    })[0];
    if (changed == given[0]) return {};
    g_.set_argument(node, position, changed);
    return what;
  }

  argument changed_leaf(node_id user, const argument& leaf, std::string_view& what) {
    what = "literal";
    switch (leaf.kind()) {
      case argument_kind::none: return argument::integer(0);
      case argument_kind::boolean:
        return pick(2) == 0 ? argument::boolean(!leaf.as_boolean()) : argument::integer(leaf.as_integer());
      case argument_kind::integer:
        return pick(2) == 0 ? argument::integer(leaf.as_integer() ^ (std::int64_t{1} << pick(64)))
                            : argument::real(static_cast<double>(leaf.as_integer()));
      case argument_kind::real:
        return argument::real(std::bit_cast<double>(leaf.as_integer() ^ (std::int64_t{1} << pick(64))));
      case argument_kind::dtype: return argument::of(leaf.as_dtype() == dtype::f16 ? dtype::bf16 : dtype::f16);
      case argument_kind::device: return argument::of(device{device_kind::cuda, 3});
      case argument_kind::named: return argument::string(leaf.text());
      // A wrapper may hold an unkeyed string of the operator that it wraps.
      case argument_kind::string: return ops_[g_.op(user)].takes_code ? leaf : argument::string("changed");
      case argument_kind::value: break;
      default: return leaf;
    }
    what = "wiring";
    const auto inputs = g_.inputs(g_.body_of(user));
    return g_.previous(user) && (inputs.empty() || pick(2) == 0) ? g_.previous(user) : inputs[pick(inputs.size())];
  }

  graph& g_;
  const op_table& ops_;
  std::mt19937& random_;
};

}  // namespace

TEST_CASE("in the corpus, a change of meaning always changes the key, and a rename or another IR never does") {
  struct sample {
    std::string name;
    module m;
    cache_key_params params;
    digest key;
  };
  std::vector<sample> samples;
  for (const auto& file : corpus_files()) {
    INFO(file);
    module m = hoplite_test::read_file(file);
    add_digests(m);
    const cache_key_params params = with_every_operator_marked(m);
    const cache_key_result keyed = cache_key(m.graph, m.ops, params);
    if (keyed.bypassed) FAIL(keyed.bypassed->reason);
    CHECK(cache_key(hoplite_test::to_list_ir(m.graph, m.ops), m.ops, params).key == keyed.key);
    samples.push_back({file.filename(), std::move(m), params, keyed.key.value()});
  }

  std::mt19937 random(1);
  std::map<std::string_view, int> kinds;
  for (int trial = 0; trial < 10'000;) {
    sample& chosen = samples[random() % samples.size()];
    const graph original = chosen.m.graph;
    cache_key_params params = chosen.params;
    const bool renames = trial % 5 == 0;
    if (renames) rename_everything(chosen.m, random);
    const std::string_view kind =
        renames ? "rename" : mutator(chosen.m.graph, chosen.m.ops, random).change(params.inputs);
    const graph changed = std::exchange(chosen.m.graph, original);
    if (kind.empty()) continue;
    params.describe = trial % 50 <= 1;
    const cache_key_result keyed = cache_key(changed, chosen.m.ops, params);
    if ((keyed.key.value() == chosen.key) != renames) FAIL("trial " << trial << ", " << kind << " in " << chosen.name);
    if (params.describe) {
      params.inputs = chosen.params.inputs;
      CHECK(explain(cache_key(original, chosen.m.ops, params).facts, keyed.facts).empty() == renames);
    }
    ++kinds[kind];
    ++trial;
  }
  CHECK(kinds.size() == 13);
}

}  // namespace cache_key_tests
