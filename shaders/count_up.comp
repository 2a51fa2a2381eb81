#version 450
// positions[i] = i.
#extension GL_GOOGLE_include_directive : require
#include "cells.glsl"

layout(push_constant) uniform arguments {
    address positions;
    uint64_t count;
};

void main() {
    if (own_row() < count) words_from(positions, own_row()).at[0] = own_row();
}
