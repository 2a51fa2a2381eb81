// Keeps the last few formats or patterns that a thread compiled, since a column uses the same ones in every row.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace filldown {

template <class Compiled>
class compiled_cache {
public:
    /// The result is valid until the next call.
    template <class Compile>
    const Compiled& get(std::string_view source, Compile compile) {
        for (const entry& each : entries_) {
            if (each.source == source) return each.compiled;
        }
        if (entries_.size() == capacity) entries_.erase(entries_.begin());
        return entries_.emplace_back(entry{std::string(source), compile(source)}).compiled;
    }

private:
    static constexpr std::size_t capacity = 16;

    struct entry {
        std::string source;
        Compiled compiled;
    };
    std::vector<entry> entries_;
};

}  // namespace filldown
