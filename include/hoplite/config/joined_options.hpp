// How a host adds its own options to ours.
#pragma once

namespace hoplite {

/// The options of several structs side by side, as one.
template <class... Groups>
struct joined_options : Groups... {};

}  // namespace hoplite
