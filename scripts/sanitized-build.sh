# Sourced with a target's name: builds it with the sanitizers, and sets their options.
[[ -x build/portent ]] || scripts/setup --development --no-example
cmake -S . -B build-sanitize -G Ninja --log-level=WARNING -DPORTENT_SANITIZE=ON -DPORTENT_STATIC_LLVM=OFF \
  -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_CXX_COMPILER_LAUNCHER=ccache \
  -DCMAKE_CXX_FLAGS_RELEASE=-O0
cmake --build build-sanitize --parallel "$(nproc)" --target "$1"
export ASAN_SYMBOLIZER_PATH=/usr/bin/llvm-symbolizer-22 UBSAN_OPTIONS=print_stacktrace=1
# LLVM's library is not instrumented, so memory that its headers poison would stay poisoned.
export ASAN_OPTIONS=allow_user_poisoning=0
