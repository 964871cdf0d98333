#include "arguments/pack_format.h"

#include "arguments/host_types.h"
#include "arguments/signature.h"
#include "support/collections.h"
#include "support/limits.h"

namespace abicheck {
namespace {

struct Code {
  std::string_view letters;
  std::string_view native;
  /// After '=' or '<'; empty if Python refuses the code there.
  std::string_view standard;
};

constexpr Code codes[] = {
    {"cbB?", "char", "char"},         {"hH", "short", "short"},  {"iI", "int", "int"},      {"lL", "long", "int"},
    {"qQ", "long long", "long long"}, {"nN", "size_t", ""},      {"P", "CUdeviceptr", ""},  {"e", "half", "half"},
    {"f", "float", "float"},          {"d", "double", "double"}, {"F", "float2", "float2"}, {"D", "double2", "double2"},
};

std::string codeFor(const Parameter& parameter, const Abi& abi) {
  if (parameter.kind == ValueKind::Float && (parameter.size == 4 || parameter.size == 8))
    return parameter.size == 4 ? "f" : "d";
  if (parameter.kind == ValueKind::Pointer && parameter.size == pointerType(abi).size)
    return "P";
  const std::size_t index = std::string_view("\1\2\4\10").find(static_cast<char>(std::min(parameter.size, 9U)));
  return parameter.kind == ValueKind::Aggregate || index == std::string_view::npos ? format("{}s", parameter.size)
                                                                                   : std::string(1, "bhiq"[index]);
}

} // namespace

HostArguments parsePackFormat(std::string_view text, const Abi& abi) {
  HostArguments host{.form = HostArguments::Form::PythonFormat};
  std::size_t position = std::min(text.find_first_not_of(" \t"), text.size());
  const char order = position < text.size() && contains("@=<>!", text.substr(position, 1)) ? text[position++] : '@';
  if (order == '>' || order == '!')
    throwAt(text, position - 1, "this packs big-endian values, and GPUs are little-endian: use '<' or no prefix");
  host.prefix = order == '@' ? "" : std::string(1, order);
  std::uint64_t size = 0;
  for (; position < text.size(); ++position) {
    if (isSpace(text[position]))
      continue;
    const std::size_t start = position;
    position = std::min(text.find_first_not_of("0123456789", start), text.size());
    const auto count = position == start ? 1 : parseNumber(text.substr(start, position - start));
    if (!count || size + *count > 2 * limits::kernelParameters)
      throwAt(text, start, "no kernel takes this many bytes");
    const std::string_view letter = text.substr(position, 1);
    if (letter == "x" || letter == "s" || letter == "p") {
      if (letter != "x" && *count > 0)
        host.values.push_back({static_cast<std::uint32_t>(size), static_cast<std::uint32_t>(*count), 1,
                               ValueKind::Aggregate, format("{}s", *count)});
      size += *count;
      continue;
    }
    const Code* code =
        letter.empty() ? nullptr : findIf(codes, [&](const Code& row) { return contains(row.letters, letter); });
    std::optional<Parameter> value =
        code ? builtinType(order == '@' ? code->native : code->standard, abi) : std::nullopt;
    if (!value)
      throwAt(text, position,
              code ? "Python takes this code only with native sizes: drop the prefix, or use 'Q'"
                   : "a format code is expected here");
    // A complex number is aligned as its parts are.
    if (value->kind == ValueKind::Aggregate)
      value->alignment = builtinType(letter == "F" ? "float" : "double", abi).value_or(*value).alignment;
    value->type = letter;
    size = alignUp(size, order == '@' ? value->alignment : 1);
    for (int repeat = 0; repeat < *count; ++repeat, size += value->size) {
      value->offset = static_cast<std::uint32_t>(size);
      host.values.push_back(*value);
    }
  }
  host.bufferSize = size;
  return host;
}

std::string paddedFormat(const HostArguments& host, std::span<const Parameter> kernel, const Abi& abi) {
  std::string text = host.prefix;
  std::uint32_t size = 0;
  std::size_t next = 0;
  const auto padTo = [&](std::uint32_t offset) {
    if (offset > size)
      text += format("{}x", offset - size);
    size = std::max(size, offset);
  };
  for (const Parameter& parameter : kernel) {
    padTo(parameter.offset);
    const bool keepsCode = next < host.values.size() && fits(host.values[next], parameter);
    const std::string code = keepsCode ? host.values[next].type : codeFor(parameter, abi);
    text += code == "P" && !host.prefix.empty() ? codeFor({.size = parameter.size}, abi) : code;
    size += parameter.size;
    // A struct may have been packed as several values.
    for (std::uint32_t covered = 0;
         next < host.values.size() && (covered == 0 || (parameter.kind == ValueKind::Aggregate &&
                                                        covered + host.values[next].size <= parameter.size));)
      covered += host.values[next++].size;
  }
  return text;
}

} // namespace abicheck
