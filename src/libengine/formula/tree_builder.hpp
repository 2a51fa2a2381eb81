// Puts a formula's tree together, and holds it to the limits that make a recursive walk safe.
#pragma once

#include <string_view>

#include "formula/expression.hpp"

namespace filldown {

struct subtree {
    expression tree;
    std::size_t depth = 1, size = 1;
    bool is_bracketed = false;
};

class tree_builder {
public:
    explicit tree_builder(std::string_view formula) : formula_(formula) {}

    static void append(subtree& parent, subtree&& child) {
        parent.depth = std::max(parent.depth, child.depth + 1);
        parent.size += child.size;
        parent.tree.operands.push_back(std::move(child.tree));
    }

    /// Gives a call, a name or an invocation its ordinal.
    expression counted(expression tree) {
        tree.ordinal = ++ordinals_;
        return tree;
    }

    /// The operands are moved from.
    template <class... Subtrees>
    subtree call(const function& callee, Subtrees&&... operands) {
        subtree whole{counted(expression::call(callee, {}))};
        whole.tree.operands.reserve(sizeof...(operands));
        (append(whole, std::move(operands)), ...);
        finish(whole);
        return whole;
    }

    /// For a tree that has all its operands: replaces it if its function has a `rewrite`, and checks its size.
    void finish(subtree& whole) const;

private:
    std::string_view formula_;
    std::uint16_t ordinals_ = 0;
};

}  // namespace filldown
