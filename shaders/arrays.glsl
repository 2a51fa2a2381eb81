// How the array kernels reach memory: by device address, so that an array may start anywhere and have any length.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_KHR_memory_scope_semantics : require

#define address uint64_t

layout(buffer_reference, std430, buffer_reference_align = 4) buffer words { uint at[]; };
layout(buffer_reference, std430, buffer_reference_align = 8) buffer word_pairs { uvec2 at[]; };

words words_from(address array, uint first) { return words(array + 4ul * first); }
word_pairs pairs_from(address array, uint first) { return word_pairs(array + 8ul * first); }

// An element travels as two words, of which a narrow one uses the first. Give `ahead` the part of the index that is
// known when compiling: it then costs no arithmetic.
uvec2 load(bool wide, address array, uint first, uint ahead) {
    if (wide) return pairs_from(array, first).at[ahead];
    return uvec2(words_from(array, first).at[ahead], 0);
}

void store(bool wide, address array, uint first, uint ahead, uvec2 element) {
    if (wide) {
        pairs_from(array, first).at[ahead] = element;
    } else {
        words_from(array, first).at[ahead] = element.x;
    }
}

// Where another workgroup may write at the same time, any plain access is a data race, even a coherent one.
#define load_relaxed(place) atomicLoad(place, gl_ScopeDevice, gl_StorageSemanticsNone, gl_SemanticsRelaxed)
#define store_relaxed(place, word) atomicStore(place, word, gl_ScopeDevice, gl_StorageSemanticsNone, gl_SemanticsRelaxed)

// One axis holds only 65,535 workgroups, so a long dispatch is folded into rows, and may overshoot.
uint group_index() { return gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x; }

uint divide_rounding_up(uint count, uint size) { return (count + size - 1) / size; }

const uint sign_bit = 0x80000000u;

// Maps a float's bits to an unsigned integer that orders as IEEE 754's totalOrder does.
uvec2 to_ordered(bool wide, uvec2 bits) {
    const uint negative = uint(int(wide ? bits.y : bits.x) >> 31);
    return bits ^ (wide ? uvec2(negative, negative | sign_bit) : uvec2(negative | sign_bit, 0));
}

uvec2 from_ordered(bool wide, uvec2 ordered) {
    const uint negative = ~uint(int(wide ? ordered.y : ordered.x) >> 31);
    return ordered ^ (wide ? uvec2(negative, negative | sign_bit) : uvec2(negative | sign_bit, 0));
}
