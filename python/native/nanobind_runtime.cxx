// nanobind's own sources, which come with its package and are compiled into each extension.
#include <nb_combined.cpp>
