// Makes a row of the function table from a function of the embedding program.
#pragma once

#include "filldown/workbook.hpp"
#include "functions/function.hpp"

namespace filldown {

std::shared_ptr<const function> make_function(own_function own);

}  // namespace filldown
