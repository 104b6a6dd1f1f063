#include <gmock/gmock.h>

#include <filesystem>

#include "isa/support/files.h"
#include "tests/fuzz/targets.h"
#include "tests/support/errors.h"
#include "tests/support/paths.h"

namespace portent::test {
namespace {

// A file named refused-* once crashed or hung its reader.
TEST(FuzzCorpus, EachInputIsReadOrRefusedAsItsNameSays) {
  for (const FuzzTarget& target : fuzz_targets()) {
    int inputs = 0;
    for (const auto& file :
         std::filesystem::directory_iterator(source_path("tests/fuzz/corpus") / target.name)) {
      const std::string error = error_of([&] { target.read(read_bytes(file.path())); });
      EXPECT_EQ(error != "no error", file.path().filename().string().starts_with("refused-"))
          << file << error;
      EXPECT_THAT(error, testing::Not(testing::HasSubstr("internal error"))) << file;
      ++inputs;
    }
    EXPECT_GT(inputs, 0) << target.name;
  }
}

}  // namespace
}  // namespace portent::test
