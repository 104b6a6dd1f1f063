// A build step: make_snapshot DESCRIPTION.yaml OUTPUT
#include <cstdio>
#include <exception>

#include "isa/support/files.h"
#include "models/description/snapshot.h"

int main(int argc, char** argv) {
  try {
    portent::check(argc == 3, "make_snapshot takes two files");
    portent::write_atomically(argv[2], portent::make_snapshot(portent::read_text(argv[1]), argv[1]));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
