// Turns a default as a schema spells it into an argument.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <hoplite/ops/argument.hpp>
#include <hoplite/ops/schema.hpp>
#include <hoplite/support/whole_number.hpp>

namespace hoplite::detail {

inline argument quoted_default(std::string_view text, arena& storage) {
  std::string plain;
  for (std::size_t i = 1; i + 1 < text.size(); ++i) {
    const bool escaped = text[i] == '\\';
    const char letter = text[escaped ? ++i : i];
    plain += escaped && letter == 'n' ? '\n' : escaped && letter == 't' ? '\t' : letter;
  }
  return argument::string(storage.copy(std::string_view(plain)));
}

/// PyTorch prints some enumerators in schemas as their numbers.
inline std::optional<argument> enumerated_default(std::string_view type, std::string_view text, arena& storage) {
  if (type == "MemoryFormat" && (text == "0" || text == "contiguous_format")) {
    return argument::named("torch.contiguous_format");
  }
  if (type == "Layout" && (text == "0" || text == "strided")) return argument::named("torch.strided");
  if (type == "MemoryFormat" && !whole_number<int>(text)) {
    return argument::named(storage.copy(std::string_view("torch." + std::string(text))));
  }
  if (type == "ScalarType" && (text == "4" || text == "long")) return argument::of(dtype::i64);
  if (type == "ScalarType" && (text == "6" || text == "float")) return argument::of(dtype::f32);
  if (text == "Mean") return argument::integer(1);
  return std::nullopt;
}

inline std::optional<argument> scalar_default(std::string_view type, std::string_view text, arena& storage) {
  if (text == "None") return argument{};
  if (text == "True" || text == "False") return argument::boolean(text == "True");
  if (text.size() > 1 && (text[0] == '"' || text[0] == '\'') && text.back() == text[0]) {
    return quoted_default(text, storage);
  }
  if (const auto known = enumerated_default(type, text, storage)) return known;
  if (const auto number = whole_number<std::int64_t>(text); number && type != "float")
    return argument::integer(*number);
  if (const auto number = whole_number<double>(text)) return argument::real(*number);
  return std::nullopt;
}

/// Nothing if the text is no literal.
inline std::optional<argument> default_value(const parameter& of, arena& storage) {
  if (of.rest) return argument::list({});
  if (of.other_keywords) return argument::sequence(argument_kind::dict, {});
  const std::string_view text = of.default_text;
  std::vector<argument> items;
  if (text.size() > 1 && text.front() == '[' && text.back() == ']') {
    bool literal = true;
    for_each_name(trim_spaces(text.substr(1, text.size() - 2)), [&](std::string_view item) {
      const auto value = scalar_default(of.type, item, storage);
      literal = literal && value.has_value();
      items.push_back(value.value_or(argument{}));
    });
    if (!literal) return std::nullopt;
  } else {
    const auto value = scalar_default(of.type, text, storage);
    if (!value || value->is_none() || of.fixed_length == 0) return value;
    items.assign(of.fixed_length, *value);
  }
  return argument::list(storage.copy(argument_span(items)));
}

}  // namespace hoplite::detail
