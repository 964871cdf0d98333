#pragma once

#include <algorithm>
#include <functional>
#include <type_traits>
#include <vector>

namespace abicheck {

template <class Range, class Value> bool includes(const Range& range, const Value& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

/// For short lists whose order matters.
template <class Item, class Value> void appendUnique(std::vector<Item>& items, Value&& value) {
  if (!includes(items, value))
    items.emplace_back(std::forward<Value>(value));
}

template <class Item, class Range> void appendAll(std::vector<Item>& items, const Range& more) {
  items.insert(items.end(), std::begin(more), std::end(more));
}

template <class Item> void sortUnique(std::vector<Item>& items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

/// The first item that satisfies `wanted`, or null.
template <class Range, class Predicate> auto findIf(Range&& range, Predicate wanted) -> decltype(&*std::begin(range)) {
  for (auto& item : range)
    if (std::invoke(wanted, item))
      return &item;
  return nullptr;
}

template <class Range, class Function> auto mapped(const Range& range, Function function) {
  std::vector<std::decay_t<std::invoke_result_t<Function, decltype(*std::begin(range))>>> results;
  results.reserve(std::size(range));
  for (const auto& item : range)
    results.push_back(std::invoke(function, item));
  return results;
}

} // namespace abicheck
