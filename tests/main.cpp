#include <gmock/gmock.h>

// Our own main: SystemC exports one too, which would run no test and succeed.
int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
