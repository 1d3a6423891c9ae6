// Made-up inputs, the same on every run and on both backends.
#pragma once

#include <hoplite/text/module.hpp>

#include "value.hpp"

namespace jit {

/// Floats are eighths from -1 to 1. Integers count up from 0, so that they serve as distinct indices.
inline double sample_element(dtype type, std::size_t input, std::int64_t position) {
  const std::int64_t mixed = (position * 7 + static_cast<std::int64_t>(input) * 5) % 17;
  return is_floating(type) ? static_cast<double>(mixed - 8) / 8
                           : static_cast<double>(type == dtype::b8 ? mixed % 2 : position);
}

/// Inputs that the graph says share memory get one storage.
inline std::vector<value> sample_inputs(device& on, const hoplite::module& source,
                                        const std::vector<hoplite::value_type>& types) {
  std::vector<value> inputs(types.size());
  const auto make_storage = [&](const std::vector<std::size_t>& sharers) {
    const dtype type = types[sharers[0]].tensor().dtype;
    std::int64_t bytes = 0;
    for (const std::size_t i : sharers) bytes = std::max(bytes, bytes_needed(types[i].tensor()));
    const value storage = upload(on, hoplite::contiguous(type, {(bytes + element_size(type) - 1) / element_size(type)}),
                                 [&](std::int64_t position) { return sample_element(type, sharers[0], position); });
    for (const std::size_t i : sharers) inputs[i] = view(storage, types[i].tensor());
  };
  for (const auto& group : source.inputs.shared) make_storage(group);
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (!types[i].is_tensor())
      inputs[i] = {types[i]};
    else if (!inputs[i].storage)
      make_storage({i});
  }
  return inputs;
}

}  // namespace jit
