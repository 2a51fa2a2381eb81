# Built by `make bench` alone.
EXTRA_PROGRAMS = bench-calls bench-columns bench-functions bench-kernels bench-ranges bench-recalculation bench-sweeps
CLEANFILES += $(EXTRA_PROGRAMS)
BENCH_LIBS = libfilldown.la $(CORE_LIBS)

bench_calls_SOURCES = bench/calls.cpp
bench_calls_LDADD = $(BENCH_LIBS)
bench_columns_SOURCES = bench/columns.cpp
bench_columns_LDADD = $(BENCH_LIBS)
bench_functions_SOURCES = bench/functions.cpp
bench_functions_CPPFLAGS = $(AM_CPPFLAGS) -DFILLDOWN_SOURCE_DIR='"$(abs_srcdir)"'
bench_functions_LDADD = $(BENCH_LIBS)
bench_kernels_SOURCES = bench/kernels.cpp
bench_kernels_LDADD = $(BENCH_LIBS)
bench_ranges_SOURCES = bench/ranges.cpp
bench_ranges_LDADD = $(BENCH_LIBS)
bench_recalculation_SOURCES = bench/recalculation.cpp
bench_recalculation_LDADD = $(BENCH_LIBS)
bench_sweeps_SOURCES = bench/sweeps.cpp
bench_sweeps_LDADD = $(BENCH_LIBS)

EXTRA_DIST += \
	bench/calls.py \
	bench/chart.py \
	bench/run \
	bench/columns.py \
	bench/csv_files.py \
	bench/functions.txt \
	bench/kernel_data.hpp \
	bench/kernels.py \
	bench/kernels_cub.cu \
	bench/recalculation.py \
	bench/sweeps.py \
	bench/results.hpp \
	bench/timing.hpp \
	bench/workbooks.py \
	bench/workloads.hpp

.PHONY: bench
bench: all
	$(MAKE) $(AM_MAKEFLAGS) $(EXTRA_PROGRAMS)
