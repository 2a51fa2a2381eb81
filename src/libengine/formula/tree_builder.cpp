// Rewrites calls, and bounds trees.
#include "formula/tree_builder.hpp"

#include <fmt/core.h>

#include "formula/parser.hpp"
#include "formula/token_cursor.hpp"
#include "functions/function.hpp"

namespace filldown {
namespace {

/// Rewrites may copy their operands, and so make a tree far larger than its text.
constexpr std::size_t largest_tree = 16 * longest_formula;

void measure(const expression& tree, std::size_t depth, subtree& whole) {
    whole.depth = std::max(whole.depth, depth);
    ++whole.size;
    for (const expression& operand : tree.operands) measure(operand, depth + 1, whole);
}

}  // namespace

void tree_builder::finish(subtree& whole) const {
    if (const auto rewrite = whole.tree.callee != nullptr ? whole.tree.callee->rewrite : nullptr) {
        // The call was no final sum, and so neither is its replacement.
        whole = {.tree = rewrite(std::move(whole.tree)), .size = 0, .is_bracketed = true};
        measure(whole.tree, 1, whole);
    }
    if (whole.depth > deepest_tree || whole.size > largest_tree)
        fail_at(formula_, formula_,
                fmt::format("a formula may chain at most {} operations", deepest_tree - deepest_nesting));
}

}  // namespace filldown
