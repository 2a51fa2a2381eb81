# Built by `make bench` alone.
EXTRA_PROGRAMS = bench-columns bench-functions bench-kernels
CLEANFILES += $(EXTRA_PROGRAMS)
BENCH_LIBS = libfilldown.la $(FMT_LIBS) $(XXHASH_LIBS)

bench_columns_SOURCES = bench/columns.cpp bench/timing.hpp bench/workloads.hpp
bench_columns_LDADD = $(BENCH_LIBS)
bench_functions_SOURCES = bench/functions.cpp bench/timing.hpp
bench_functions_CPPFLAGS = $(AM_CPPFLAGS) -DFILLDOWN_SOURCE_DIR='"$(abs_srcdir)"'
bench_functions_LDADD = $(BENCH_LIBS)
bench_kernels_SOURCES = bench/kernels.cpp bench/kernel_data.hpp
bench_kernels_LDADD = $(BENCH_LIBS)

EXTRA_DIST += bench/columns.py bench/csv_files.py bench/functions.txt bench/kernels.py bench/kernels_cub.cu

.PHONY: bench
bench: all
	$(MAKE) $(AM_MAKEFLAGS) $(EXTRA_PROGRAMS)
