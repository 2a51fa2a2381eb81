#version 450
// The fold of each row's window: cell by cell, or from a pyramid of the extremes of each 8 values, each 64, and so on.
#extension GL_GOOGLE_include_directive : require
#include "cells.glsl"

layout(constant_id = 0) const uint kind = sum;
layout(constant_id = 1) const bool has_pyramid = false;

struct window_edge {
    address listed;
    uint start;
    uint step;
};

// An address of 0 stands for an empty array.
layout(push_constant) uniform arguments {
    address values;
    address pyramid;
    address before;
    address centres;
    address results;
    window_edge first_edge;
    window_edge end_edge;
    uint value_count;
    uint first_row;
    uint end_row;
};

const uint fan = 8, longest_ordered_window = 1024;

uint position_of(window_edge edge, uint row) {
    if (edge.listed != 0) return min(word_at(edge.listed, row), value_count);
    return uint(min(edge.start + uint64_t(edge.step) * row, uint64_t(value_count)));
}

cell fold_in_order(cell state, uint first, uint end, uint row) {
    if (end - first > longest_ordered_window) return state;
    const double centre = kind == squared_distance ? number_of(cell_at(centres, row)) : 0;
    for (; first < end; ++first) {
        cell value = cell_at(values, first);
        if (kind == squared_distance && is_number(value)) {
            precise const double square = (number_of(value) - centre) * (number_of(value) - centre);
            value = to_cell(square);
        }
        state = fold_step(kind, state, value);
    }
    return state;
}

cell fold_from_pyramid(cell left, uint first, uint end) {
    cell right = blank;
    address level = values, above = pyramid;
    for (uint count = value_count / fan; first < end; first /= fan, end /= fan, count /= fan) {
        while (first < end && first % fan != 0) left = fold_step(kind, left, cell_at(level, first++));
        while (first < end && end % fan != 0) {
            right = fold_step(kind, fold_step(kind, blank, cell_at(level, --end)), right);
        }
        level = above;
        above += 8ul * count;
    }
    return fold_step(kind, left, right);
}

void main() {
    const uint row = first_row + own_row();
    if (row >= end_row) return;
    const uint first = position_of(first_edge, row), end = position_of(end_edge, row);
    const cell state = before != 0 ? cell_at(before, row) : blank;
    set_cell(results, row, has_pyramid ? fold_from_pyramid(state, first, end) : fold_in_order(state, first, end, row));
}
