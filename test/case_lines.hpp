// Reads the text cases in test/cases, which docs/testing.md describes.
#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace filldown::test {

inline std::vector<std::filesystem::path> case_files() {
    std::vector<std::filesystem::path> paths(std::filesystem::directory_iterator(FILLDOWN_SOURCE_DIR "/test/cases"),
                                             {});
    std::ranges::sort(paths);
    return paths;
}

/// A call as it is written, so that its arguments can be exchanged.
struct written_call {
    std::string name;
    std::vector<std::string> arguments;

    /// Nothing unless the whole formula is one call.
    static std::optional<written_call> of(std::string_view formula) {
        const std::size_t open = formula.find('(');
        if (open == std::string_view::npos) return std::nullopt;
        written_call found{std::string(formula.substr(0, open)), {""}};
        int depth = 0;
        bool is_quoted = false;
        for (std::size_t at = open + 1; at < formula.size(); ++at) {
            const char letter = formula[at];
            is_quoted ^= letter == '"';
            if (!is_quoted) depth += int{letter == '(' || letter == '{'} - int{letter == ')' || letter == '}'};
            if (depth < 0) return at + 1 == formula.size() ? std::optional(found) : std::nullopt;
            if (letter == ',' && depth == 0 && !is_quoted) {
                found.arguments.emplace_back();
            } else {
                found.arguments.back() += letter;
            }
        }
        return std::nullopt;
    }

    /// The call in a line of a case file, if it is a case that gives no error.
    static std::optional<written_call> in_case(std::string_view line) {
        const std::size_t arrow = line.rfind(" -> ");
        if (!line.starts_with('=') || arrow == std::string_view::npos || line[arrow + 4] == '#') return std::nullopt;
        return of(line.substr(1, arrow - 1));
    }

    std::string text() const {
        std::string joined = name + '(';
        for (const std::string& each : arguments) joined += (&each == arguments.data() ? "" : ",") + each;
        return joined + ')';
    }
};

}  // namespace filldown::test
