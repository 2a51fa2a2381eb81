# The sanitizers' options, for scripts/sanitize and scripts/fuzz.
export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1
# Up to clang 16, the leak check misreads some thread-local blocks of a newer glibc, and crashes.
export ASAN_OPTIONS=allocator_may_return_null=1:intercept_tls_get_addr=0
export LSAN_OPTIONS=print_suppressions=0:suppressions=$(realpath "$(dirname "${BASH_SOURCE[0]}")/leaks.supp")
ulimit -s 65536 # Frames are several times as large, and the tests go as deep as a formula may.
