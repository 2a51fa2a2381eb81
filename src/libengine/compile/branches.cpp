#include "compile/branches.hpp"

namespace filldown {

void place_in_branches(plan& built) {
    struct branch {
        std::size_t parent;  ///< It comes earlier.
        term call;
        std::size_t index;
    };
    constexpr std::size_t everywhere = 0, unused = ~std::size_t{0};
    std::vector<branch> branches(1);
    std::vector<std::size_t> home(built.steps.size(), unused);
    const auto use = [&](term step, std::size_t place) {
        std::size_t& known = home[step.index];
        while (known != unused && known != place) {
            std::size_t& later = known > place ? known : place;
            later = branches[later].parent;
        }
        known = place;
    };
    for (const term result : built.results) use(result, everywhere);
    for (auto index = static_cast<std::uint32_t>(built.steps.size()); index-- > 0;) {
        if (home[index] == unused) continue;
        const plan_step& step = built.steps[index];
        if (step.does == plan_step::action::operation && !built.operations[step.immediate].chosen.goes_row_by_row)
            home[index] = everywhere;
        const bool selects = step.does == plan_step::action::lane_call && step.callee->has(trait::selects) &&
                             !step.by_element && built[step.operands[0]].by_row &&
                             !built[step.operands[0]].by_earlier_rows;
        for (std::size_t place = 0; place < step.operands.size(); ++place) {
            if (selects && place > 0) branches.push_back({home[index], {index}, place});
            use(step.operands[place], selects && place > 0 ? branches.size() - 1 : home[index]);
        }
        if (step.does != plan_step::action::operation) continue;
        // The calls inside an array formula read terms that are none of the step's operands.
        for (const operation& site : built.operations[step.immediate].sites) {
            for (const argument& given : site.arguments) {
                if (given.one) use(given.one->value, everywhere);
                if (given.element) use(*given.element, everywhere);
            }
        }
        for (std::size_t place = home[index]; place != everywhere; place = branches[place].parent)
            built.operations[step.immediate].branches.emplace_back(branches[place].call, branches[place].index);
    }
}

}  // namespace filldown
