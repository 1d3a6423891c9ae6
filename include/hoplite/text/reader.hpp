// Reads the text that PyTorch's `print_readable` prints, with hoplite's header lines: see docs/text-format.md.
#pragma once

#include <cstddef>
#include <hoplite/support/linkage.hpp>
#include <string_view>

#include <hoplite/text/detail/limits.hpp>
#include <hoplite/text/module.hpp>
#include <hoplite/text/text_error.hpp>

namespace hoplite {

struct read_params {
  /// Which graph of a log to read, counting from 1. With 0, the text must hold exactly one.
  std::size_t graph = 0;
  /// Refuse a view that doesn't fit its operand's annotation. Turn it off if `update_meta` is to correct those.
  bool check_views = true;
};

/// `check_text_size(bytes, file_name)` fails as `read_graph` would on a text of that size, so it need not be loaded.
using detail::text::check_text_size;  // NOLINT(misc-unused-using-decls)

/// The module's table is `ops` with the text's own declarations. Fails with a `text_error`.
HOPLITE_DECL module read_graph(std::string_view text, op_table ops, std::string_view file_name = "<text>",
                               const read_params& params = {});

/// A warning for each annotation that contradicts its operator, up to 20. It runs every shape rule, so it costs about
/// as much as `update_meta`.
HOPLITE_DECL std::vector<std::string> check_annotations(const module& source);

}  // namespace hoplite

#ifndef HOPLITE_SEPARATE_COMPILATION
#include <hoplite/text/detail/read/reader_impl.hpp>
#endif
