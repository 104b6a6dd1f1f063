#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <iterator>
#include <string>

#include "isa/support/expression.h"
#include "isa/support/files.h"
#include "isa/support/llvm_guard.h"
#include "isa/support/process.h"
#include "isa/support/yaml.h"
#include "tests/support/errors.h"

namespace portent {
namespace {

using test::error_of;
using testing::HasSubstr;
namespace fs = std::filesystem;

std::int64_t value_of(std::string_view text) {
  return Expression(text, {"f", 3}).evaluate([](const std::string& name, auto arguments) -> std::int64_t {
    return name == "n" ? 10 : arguments[0] * 2;
  });
}

std::ptrdiff_t entries_in(const fs::path& folder) {
  return std::distance(fs::directory_iterator(folder), {});
}

TEST(Expression, FollowsPrecedence) {
  EXPECT_EQ(value_of("2 + 3 * n - 4 / 2"), 30);
  EXPECT_EQ(value_of("n - 3 - 2"), 5);
  EXPECT_EQ(value_of("-n * -2 + 010 + 0x10"), 46);
  EXPECT_EQ(value_of("n & 3 == 2"), 1);
  EXPECT_EQ(value_of("1 << 2 + 1 <= 8 and not n < 5"), 1);
  EXPECT_EQ(value_of("if(n > 5, max(twice(n), 7), 1 / 0)"), 20);
}

TEST(Expression, RefusesWhatIsUndefinedOrEndless) {
  EXPECT_THAT(error_of([] { value_of("n / (n - 10)"); }),
              HasSubstr("f:3: 'n / (n - 10)' overflows or divides by zero"));
  EXPECT_THAT(error_of([] { value_of("1 << 62 << 1"); }), HasSubstr("overflows"));
  EXPECT_THAT(error_of([] { value_of("4n"); }), HasSubstr("a whole number"));
  EXPECT_THAT(error_of([] { value_of("(1"); }), HasSubstr("expected ')' at its end"));
  EXPECT_THAT(error_of([] { value_of("min(1)"); }), HasSubstr("2 arguments"));
  EXPECT_THAT(error_of([] { value_of(std::string(100'000, '(')); }), HasSubstr("at most 400 terms"));
}

TEST(Yaml, ErrorsNameTheLineAndTheNearestKey) {
  const YamlNode node = parse_yaml("width: 4\n\nlatncy: x\n", "a.yaml");
  EXPECT_EQ(error_of([&] { node.allow_keys({"width", "latency"}); }),
            "a.yaml:3: unknown key 'latncy'; did you mean 'latency'?");
  EXPECT_EQ(error_of([&] { node.at("width").as_integer(5, 9); }),
            "a.yaml:1: 'width' must be a whole number from 5 to 9, not '4'");
  EXPECT_THAT(error_of([] { parse_yaml("a: 1\nb: 2\na: 3", "f"); }),
              HasSubstr("f:3: 'a' was already given on line 1"));
  EXPECT_THAT(error_of([] { parse_yaml("a:\n\tb: 2\n", "f"); }),
              HasSubstr("f:2: this line is indented with a tab"));
  EXPECT_THAT(error_of([] { check_format_version(parse_yaml("version: 2", "f"), 1); }),
              HasSubstr("newer Portent"));
}

TEST(Yaml, RefusesDeepNestingAndAliasExplosions) {
  EXPECT_THAT(error_of([] { parse_yaml(std::string(100, '[') + std::string(100, ']'), "f"); }),
              HasSubstr("32 deep"));
  EXPECT_THAT(error_of([] { parse_yaml("a: &a [*a]", "f"); }), HasSubstr("its own anchor"));
  std::string bomb = "a: &a [x, x]\n";
  for (char name = 'b'; name <= 'z'; ++name) {
    const std::string inner{'*', static_cast<char>(name - 1)};
    bomb += std::string{name} + ": &" + name + " [" + inner + ", " + inner + ", " + inner + "]\n";
  }
  EXPECT_THAT(error_of([&] { parse_yaml(bomb, "f"); }), HasSubstr("once aliases are expanded"));
}

TEST(Yaml, WritesTextThatReadsBackTheSame) {
  const YamlNode node = parse_yaml(to_yaml(parse_yaml("a: 'x: #y'\nb: ['*z', '', 'null']", "f")), "f");
  EXPECT_EQ(node.at("a").as_text(), "x: #y");
  ASSERT_EQ(node.at("b").as_list().size(), 3);
  EXPECT_EQ(node.at("b").as_list()[0].as_text(), "*z");
  EXPECT_EQ(node.at("b").as_list()[2].as_text(), "null");
}

TEST(Files, TextLosesItsByteOrderMarkAndCarriageReturns) {
  const TemporaryDirectory folder;
  EXPECT_EQ(read_text(folder.write("a", "\xEF\xBB\xBFx\r\ny\rz")), "x\ny\nz");
  EXPECT_THAT(error_of([&] { read_text(folder.write("b", std::string("\xFF\xFEx\0", 4))); }),
              HasSubstr("UTF-16"));
  EXPECT_THAT(error_of([] { read_bytes("/dev/zero", 1 << 20); }), HasSubstr("limit of 1 MiB"));
}

TEST(Files, AnUnfinishedOutputLeavesTheOldFileAndNothingElse) {
  const TemporaryDirectory folder;
  const fs::path path = folder.write("out", "old");
  AtomicFile(path).stream() << "new";
  EXPECT_EQ(read_text(path), "old");
  EXPECT_EQ(entries_in(folder.path()), 1);
  EXPECT_THAT(error_of([] { write_atomically("/dev/full", "x"); }), HasSubstr("No space left"));
}

TEST(Files, AFullTemporaryFolderIsNoFaultOfTheInput) {
  const TemporaryDirectory folder;
  fs::create_symlink("/dev/full", folder.path() / "full");
  EXPECT_THROW(folder.write("full", "x"), OutOfRoom);
  EXPECT_THROW(
      run_or_throw({.arguments = {"clang-22", "-c", "-xassembler", "-", "-o", folder.path() / "full"},
                    .opens_user_files = true}),
      OutOfRoom);
  EXPECT_NO_THROW(folder.require_room());
}

TEST(Process, ArgumentsAreNotInterpreted) {
  EXPECT_EQ(run_or_throw({.arguments = {"echo", "$HOME; *"}}), "$HOME; *\n");
  EXPECT_EQ(run_or_throw({.arguments = {"cat"}, .input = std::string(1 << 20, 'x')}).size(), 1 << 20);
  EXPECT_THAT(error_of([] { run_or_throw({.arguments = {"no-such-program"}}); }),
              HasSubstr("cannot run no-such-program"));
}

TEST(Process, IsStoppedAtItsTimeLimit) {
  EXPECT_TRUE(run_process({.arguments = {"sleep", "100"}, .time_limit = std::chrono::seconds(0)}).timed_out);
}

TEST(Cleanup, ASignalRemovesFoldersAndDrafts) {
  const TemporaryDirectory outer;
  const pid_t child = fork();
  if (child == 0) {
    setenv("TMPDIR", outer.path().c_str(), 1);
    const TemporaryDirectory inner;
    inner.write("deep/er/file", "x");
    const AtomicFile draft(outer.path() / "out");
    if (entries_in(outer.path()) == 2) std::raise(SIGTERM);
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  EXPECT_EQ(WTERMSIG(status), SIGTERM);
  EXPECT_EQ(entries_in(outer.path()), 0);
}

TEST(LlvmGuard, StopsWorkThatNeverEndsAndSurvivesACrash) {
  const auto spin = [] {
    for (volatile bool forever = true; forever;) {
    }
  };
  EXPECT_EQ(guard_llvm(spin, {std::chrono::milliseconds(50)}), "it took more than the limit of 0.05 s");
  EXPECT_EQ(guard_llvm([] { std::abort(); }), "it crashed");
  EXPECT_EQ(guard_llvm([] {}), std::nullopt);

  const auto hangs_after_an_inner_crash = [&] {
    limit_llvm_step(std::chrono::milliseconds(100), "a pass");
    EXPECT_EQ(guard_llvm([] { std::abort(); }), "it crashed");
    spin();
  };
  EXPECT_EQ(guard_llvm(hangs_after_an_inner_crash), "it hangs in a pass, and was stopped after 0.1 s");
}

TEST(Files, AReplacedFileKeepsItsPermissions) {
  const TemporaryDirectory folder;
  const std::filesystem::path file = folder.write("private", "old");
  std::filesystem::permissions(file, std::filesystem::perms::owner_all);
  write_atomically(file, "new");
  EXPECT_EQ(std::filesystem::status(file).permissions(), std::filesystem::perms::owner_all);
}

}  // namespace
}  // namespace portent
