bin_PROGRAMS = filldown
filldown_LDADD = libfilldown.la -lboost_program_options $(CORE_LIBS)
filldown_SOURCES = \
	src/cli/arguments.cpp \
	src/cli/arguments.hpp \
	src/cli/calc.cpp \
	src/cli/commands.hpp \
	src/cli/engines.cpp \
	src/cli/eval.cpp \
	src/cli/formula_columns.cpp \
	src/cli/formula_columns.hpp \
	src/cli/functions.cpp \
	src/cli/invocation.cpp \
	src/cli/invocation.hpp \
	src/cli/main.cpp \
	src/cli/table_files.cpp \
	src/cli/table_files.hpp \
	src/cli/terminal.cpp \
	src/cli/terminal.hpp
