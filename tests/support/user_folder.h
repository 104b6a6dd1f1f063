#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "isa/support/files.h"
#include "tests/support/portent.h"

namespace portent::test {

/// A user's folder of files, in which portent runs.
class UserFolder : public testing::Test {
 protected:
  std::string write(const std::string& name, std::string_view text) const {
    folder_.write(name, text);
    return name;
  }

  Command command(std::vector<std::string> arguments) const {
    Command here = portent_command(std::move(arguments));
    here.directory = folder_.path();
    return here;
  }

  ProcessResult run(std::vector<std::string> arguments) const {
    return run_process(command(std::move(arguments)));
  }

  /// Of a command that must succeed.
  nlohmann::json results(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin() + 1, {"--format", "json"});
    return nlohmann::json::parse(run_or_throw(command(std::move(arguments)))).at("results");
  }

  static void expect_refusal(const ProcessResult& result, const std::string& message) {
    EXPECT_EQ(result.status, 2) << result.errors;
    EXPECT_THAT(result.errors, testing::HasSubstr(message));
  }

 private:
  TemporaryDirectory folder_;
};

}  // namespace portent::test
