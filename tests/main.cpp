#include <gmock/gmock.h>

#include <cstdlib>
#include <string>

#include "isa/support/files.h"

// Our own main: SystemC exports one too, which would run no test and succeed.
int main(int argc, char** argv) {
  // A test that starts QEMU itself gets Portent's own.
  const char* path = std::getenv("PATH");
  setenv("PATH", (portent::data_path("qemu/bin").string() + ":" + (path != nullptr ? path : "")).c_str(), 1);
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
