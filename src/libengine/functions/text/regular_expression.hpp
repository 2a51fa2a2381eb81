// A pattern in PCRE2's syntax, which is Excel's, with limits on the work of a match.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/function_ref.hpp"

namespace filldown {

/// For one thread.
class regular_expression {
public:
    struct match {
        std::string_view text;
        std::size_t searched_from;  ///< A search from this byte finds the same match first.
    };

    /// The calling thread's compiled form of a pattern, valid until its next call; null if the pattern is malformed.
    static const regular_expression* compiled(std::string_view pattern, bool ignores_case);

    /// Passes each match in turn until `visit` returns false. False if a limit was reached.
    bool for_each_match(std::string_view text, function_ref<bool(const match&)> visit) const;
    /// What each group captured in the match that is being visited; nothing for one that took no part.
    std::vector<std::optional<std::string_view>> groups(std::string_view text) const;

    /// Replaces the first match from a byte on, or all of them. False if the replacement is malformed, a limit was
    /// reached or the result is too long for a cell.
    bool replace(std::string& out, std::string_view text, std::string_view replacement, std::size_t from,
                 bool all) const;

private:
    struct state;
    std::shared_ptr<state> state_;
};

}  // namespace filldown
