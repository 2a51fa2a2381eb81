// What the C API's handles hold, and how its functions keep exceptions from their callers.
#pragma once

#include "filldown/filldown.h"
#include "filldown/formula.hpp"
#include "support/function_ref.hpp"

struct filldown_engine {
    filldown::engine held;
};

struct filldown_column {
    filldown::column held;
};

/// Its first columns come from Arrow, and the rest were added.
struct filldown_table {
    filldown::lazy_table source;
    filldown::table added;

    std::size_t width() const { return source.names.size() + added.size(); }
    /// This must outlive it.
    filldown::lazy_table view() const;
    filldown::table fetch_all() const;
};

namespace filldown::c {

filldown_status guarded(function_ref<void()> work) noexcept;

[[noreturn]] void refuse_null(const char* name);

template <class Target>
Target& needed(Target* given, const char* name) {
    if (given == nullptr) refuse_null(name);
    return *given;
}

inline const char* text(const char* given, const char* name) { return &needed(given, name); }

template <class Element>
std::span<const Element> elements(const Element* given, std::size_t count, const char* name) {
    return {count == 0 ? given : &needed(given, name), count};
}

std::vector<std::string> texts(const char* const* given, std::size_t count, const char* name);

/// Makes a handle of what `make` returns.
template <class Handle, class Make>
filldown_status create(Handle** result, Make make) noexcept {
    return guarded([&] {
        std::unique_ptr<Handle> made(new Handle{make()});
        needed(result, "the result") = made.release();
    });
}

inline filldown_table table_of(table columns) { return {.added = std::move(columns)}; }

value from_c(const filldown_value& given);
filldown_value to_c(const value& given);

const engine& engine_of(const filldown_options* options);
surroundings surroundings_of(const filldown_options* options);

}  // namespace filldown::c
