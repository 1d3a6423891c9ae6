// An operator's traits as the `key = value` pairs of a `# traits:` line, in both directions.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include <hoplite/ops/op_table.hpp>
#include <hoplite/text/detail/python.hpp>

namespace hoplite::detail::text {

template <class Value>
struct trait_field {
  std::string_view name;
  Value op_def::*member;
};

inline constexpr auto text_traits = std::to_array<trait_field<std::string_view>>({
    {"cacheable_with", &op_def::cacheable_with},
    {"unkeyed", &op_def::unkeyed},
    {"overwrites", &op_def::overwrites},
    {"also_writes", &op_def::also_writes},
    {"also_writes_if", &op_def::also_writes_if},
    {"shape_only", &op_def::shape_only},
    {"aliases", &op_def::aliases},
    {"may_alias", &op_def::may_alias},
    {"in_place", &op_def::in_place},
    {"out", &op_def::out},
    {"scatter_of", &op_def::scatter_of},
    {"restrides", &op_def::restrides},
    {"wrapped_names", &op_def::wrapped_names},
    {"lists_writes_in", &op_def::lists_writes_in},
    {"waits_for", &op_def::waits_for},
    {"elementwise_in", &op_def::elementwise_in},
    {"joins", &op_def::joins},
});

inline constexpr auto flag_traits = std::to_array<trait_field<bool>>({
    {"elementwise", &op_def::elementwise},
    {"factory", &op_def::factory},
    {"undefined", &op_def::undefined},
    {"keeps_layout", &op_def::keeps_layout},
    {"addresses_storage", &op_def::addresses_storage},
    {"transforms", &op_def::transforms},
    {"out_tagged", &op_def::out_tagged},
    {"opaque", &op_def::opaque},
    {"copies_base", &op_def::copies_base},
    {"asynchronous", &op_def::asynchronous},
    {"returns_contiguous", &op_def::returns_contiguous},
    {"exchanges_carries", &op_def::exchanges_carries},
});

// Each lists an enumeration's names in order.
inline constexpr std::string_view effect_names = "none, ordered, random, collective, assertion, stream";
inline constexpr std::string_view written_layouts_names = "none, all_contiguous, contiguous, dense, any";
inline constexpr std::string_view overlap_names = "none, identical, same_elements";
inline constexpr std::string_view runs_names = "once, one_of, repeatedly, per_element, in_parallel";
inline constexpr std::string_view slot_names =
    "capture, carry, slice, accumulated, shard, synthesized, synthesized_indices, predicate, forwarded, stacked, "
    "stacked_carry, internal";

template <class Enum>
Enum enumerator(std::string_view names, std::string_view wanted) {
  std::string_view rest = names;
  for (std::uint8_t i = 0; !rest.empty(); ++i) {
    if (trim(cut(rest, ',')) == wanted) return static_cast<Enum>(i);
  }
  fail('\'', wanted, "' is not one of: ", names);
}

template <class Enum>
std::string_view name_of(std::string_view names, Enum value) {
  for (auto i = static_cast<int>(value); i > 0; --i) cut(names, ',');
  return trim(cut(names, ','));
}

inline std::string_view string_of(const argument& value) {
  if (!value.is(argument_kind::string)) fail("expected a string");
  return value.text();
}

inline bool flag_of(const argument& value) {
  if (!value.is(argument_kind::boolean)) fail("expected True or False");
  return value.as_boolean();
}

/// From "carry(state), predicate".
template <class Slots>
void read_slots(std::string_view spelled, Slots& slots) {
  for_each_name(spelled, [&](std::string_view one) {
    slot read{.kind = enumerator<slot_kind>(slot_names, cut(one, '(')), .argument = cut(one, ')')};
    if (read.kind == slot_kind::index) {
      const auto count = whole_number<std::uint8_t>(read.argument);
      if (!count) fail("synthesized_indices takes a count below 256");
      read = synthesized_indices(*count);
    }
    slots.push_back(read);
  });
}

template <class Slots>
std::string spell_slots(const Slots& slots) {
  std::string spelled;
  for (const slot& each : slots) {
    spelled += concat(spelled.empty() ? "" : ", ", name_of(slot_names, each.kind));
    if (each.kind == slot_kind::index) spelled += concat('(', int{each.count}, ')');
    if (!each.argument.empty()) spelled += concat('(', each.argument, ')');
  }
  return spelled;
}

inline void read_layouts(op_def& def, const argument& layouts) {
  def.subgraphs = {};
  for (const argument& each : elements_of(layouts)) {
    const argument_span fields = each.items();
    if (fields.size() != 4) fail("expected layouts such as [('body', 'once', 'capture(operands)', 'forwarded')]");
    subgraph_def layout{string_of(fields[0]), enumerator<runs>(runs_names, string_of(fields[1]))};
    read_slots(string_of(fields[2]), layout.inputs);
    read_slots(string_of(fields[3]), layout.results);
    def.subgraphs.push_back(layout);
  }
}

inline constexpr std::string_view proof_device_names = "cpu, cuda, elsewhere";
inline constexpr std::array proof_devices{&twin_proof::cpu, &twin_proof::cuda, &twin_proof::elsewhere};

/// A device that is not listed is unproven.
inline twin_proof read_proof(const argument& domains) {
  twin_proof proof{unproven, unproven, unproven};
  for (const argument& each : elements_of(domains)) {
    const argument_span fields = each.items();
    if (fields.size() != 4) fail("expected domains such as [('cpu', 'contiguous', 'identical', True)]");
    proof.*proof_devices[enumerator<std::size_t>(proof_device_names, string_of(fields[0]))] = {
        enumerator<written_layouts>(written_layouts_names, string_of(fields[1])),
        enumerator<operand_overlap>(overlap_names, string_of(fields[2])), flag_of(fields[3])};
  }
  return proof;
}

inline argument spell_proof(const twin_proof& proof, arena& storage) {
  std::vector<argument> domains;
  for (std::size_t i = 0; i < proof_devices.size(); ++i) {
    const twin_domain domain = proof.*proof_devices[i];
    if (domain == unproven) continue;
    domains.push_back(argument::tuple(storage.copy({argument::string(name_of(proof_device_names, i)),
                                                    argument::string(name_of(written_layouts_names, domain.layouts)),
                                                    argument::string(name_of(overlap_names, domain.overlap)),
                                                    argument::boolean(domain.takes_empty)})));
  }
  return argument::list(storage.copy<argument>(domains));
}

/// `def` then points into the value's strings.
inline void set_trait(op_def& def, std::string_view name, const argument& value) {
  std::string known = "cacheable, version, effects, subgraphs, proven";
  const auto field = [&](const auto& fields) {
    for (const auto& each : fields) known += concat(", ", each.name);
    const auto found = std::find_if(fields.begin(), fields.end(), [&](const auto& each) { return each.name == name; });
    return found == fields.end() ? nullptr : found->member;
  };
  if (const auto text = field(text_traits)) {
    def.*text = string_of(value);
  } else if (const auto flag = field(flag_traits)) {
    def.*flag = flag_of(value);
  } else if (name == "cacheable") {
    def.cacheable = flag_of(value);
  } else if (name == "version") {
    if (!value.is_integer() || !std::in_range<int>(value.as_integer())) fail("expected a 32-bit integer");
    def.version = static_cast<int>(value.as_integer());
  } else if (name == "effects") {
    def.effects = enumerator<effect>(effect_names, string_of(value));
  } else if (name == "subgraphs") {
    read_layouts(def, value);
  } else if (name == "proven") {
    def.proven = read_proof(value);
  } else {
    fail("unknown trait '", name, "'. The traits are: ", known);
  }
}

/// Empty if every trait has its default.
inline std::string spell_traits(const op_def& def) {
  std::string out;
  const auto put = [&](std::string_view name, const argument& value) {
    out += concat(out.empty() ? "" : ", ", name, " = ");
    append_constant(out, value);
  };
  if (def.cacheable.value_or(true) == def.cacheable.value_or(false)) {
    put("cacheable", argument::boolean(def.cacheable.value_or(false)));
  }
  if (def.version != 0) put("version", argument::integer(def.version));
  for (const auto& [name, member] : text_traits) {
    if (!(def.*member).empty()) put(name, argument::string(def.*member));
  }
  for (const auto& [name, member] : flag_traits) {
    if (def.*member) put(name, argument::boolean(true));
  }
  if (def.effects != effect::none) put("effects", argument::string(name_of(effect_names, def.effects)));
  arena storage;
  std::vector<argument> layouts;
  const auto kept = [&](std::string_view text) { return argument::string(storage.copy(text)); };
  for (const subgraph_def& each : def.subgraphs) {
    layouts.push_back(argument::tuple(storage.copy({kept(each.argument), kept(name_of(runs_names, each.runs)),
                                                    kept(spell_slots(each.inputs)), kept(spell_slots(each.results))})));
  }
  if (!layouts.empty()) put("subgraphs", argument::list(layouts));
  if (def.proven != twin_proof{}) put("proven", spell_proof(def.proven, storage));
  return out;
}

}  // namespace hoplite::detail::text
