# `make check` builds and runs the examples.
EXAMPLES = examples/price_orders
examples_price_orders_SOURCES = examples/price_orders.cpp
examples_price_orders_LDADD = libfilldown.la

if WITH_VULKAN
EXAMPLES += examples/own_shader
examples_own_shader_SOURCES = examples/own_shader.cpp
examples_own_shader_LDADD = libfilldown.la
endif

check_PROGRAMS += $(EXAMPLES)
TESTS += $(EXAMPLES)
EXTRA_DIST += examples/options.csv
