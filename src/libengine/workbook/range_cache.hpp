// Things derived from ranges, such as a lookup's index, shared by all formulas and kept until a range changes.
#pragma once

#include <memory>
#include <span>
#include <typeindex>

#include "formula/address.hpp"
#include "support/function_ref.hpp"

namespace filldown {

class range_cache {
public:
    range_cache();
    ~range_cache();

    /// The `Derived` for these areas and this variant, made by `build` if it is not there. Any thread may ask; one
    /// builds while the others wait.
    template <class Derived, class Build>
    std::shared_ptr<const Derived> get(std::span<const area> sources, std::uint64_t variant, const Build& build) {
        const auto make = [&]() -> std::shared_ptr<const void> { return std::make_shared<const Derived>(build()); };
        return std::static_pointer_cast<const Derived>(find_or_build(typeid(Derived), sources, variant, make));
    }

    /// How often these areas have been asked about in this variant, now included: an index pays only from the second.
    std::size_t count_use(std::span<const area> sources, std::uint64_t variant);

    /// Forgets whatever was derived from these cells. It costs next to nothing when nothing was.
    void invalidate(const area& changed);
    void clear();

private:
    std::shared_ptr<const void> find_or_build(std::type_index type, std::span<const area> sources,
                                              std::uint64_t variant, function_ref<std::shared_ptr<const void>()> build);

    struct state;
    std::unique_ptr<state> state_;
};

}  // namespace filldown
