# Sourced with a target's name: builds it with the sanitizers, and sets their options.
[[ -x build/portent ]] || scripts/setup --development --no-example
cmake --preset sanitize --log-level=WARNING
cmake --build build-sanitize --parallel "$(nproc)" --target "$1"
scripts/qemu/build build-sanitize
export ASAN_SYMBOLIZER_PATH=/usr/bin/llvm-symbolizer-22 UBSAN_OPTIONS=print_stacktrace=1
# LLVM's library is not instrumented, so memory that its headers poison would stay poisoned.
export ASAN_OPTIONS=allow_user_poisoning=0
# SystemC's switch between coroutines discards the fake stack that this check keeps locals on.
ASAN_OPTIONS+=:detect_stack_use_after_return=0
# The memory limits rely on malloc failing.
ASAN_OPTIONS+=:allocator_may_return_null=1
export LSAN_OPTIONS=suppressions=$PWD/scripts/leaks.supp:print_suppressions=0
