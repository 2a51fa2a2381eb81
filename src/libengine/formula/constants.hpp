// The constants in a formula. Each function takes the one that is next.
#pragma once

#include "formula/token_cursor.hpp"
#include "value/text_pool.hpp"

namespace filldown {

double take_number(token_cursor& tokens);
cell take_text(token_cursor& tokens, text_pool& texts);
expression take_array(token_cursor& tokens, text_pool& texts);

}  // namespace filldown
