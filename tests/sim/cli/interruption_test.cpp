#include <gmock/gmock.h>

#include <filesystem>
#include <string>

#include "isa/support/files.h"
#include "tests/support/portent.h"

namespace portent::test {
namespace {

/// A kernel that spins until stopped, in a folder of its own that is also the program's TMPDIR.
class Interruption : public testing::Test {
 protected:
  Interruption() {
    folder_.write("spin.c",
                  "void spin(volatile int *p, long n) { for (long i = 0; i < n; i++) while (*p == 0) {} }");
    folder_.write("spin.yaml",
                  "sources: [spin.c]\nfunction: spin\nbuffers: {p: {type: i32, count: 1}}\nargs: [p, 4]\n"
                  "limits: {instructions: 100000000000}\n");
    std::filesystem::create_directory(folder_.path() / "tmp");
  }

  /// Runs a bash script in which `running` lists the processes that name the temporary folder.
  std::string script(const std::string& text) const {
    const std::string prelude = R"(set -m; running() { pgrep -f "$TMPDIR/"; }
await_qemu() { until pgrep -f "qemu.*$TMPDIR/" >/dev/null; do sleep 0.05; done; }
)";
    return run_process({.arguments = {"bash", "-c", prelude + text, build_path("portent")},
                        .environment = {"TMPDIR=" + (folder_.path() / "tmp").string()},
                        .directory = folder_.path()})
        .output;
  }

 private:
  TemporaryDirectory folder_;
};

TEST_F(Interruption, CtrlCLeavesNothingBehind) {
  for (const std::string command : {"run spin.yaml -o out.txt", "trace spin.yaml -o out.ptrace",
                                    "compare spin.yaml --vary unroll=2,4 -o out.txt"}) {
    EXPECT_EQ(
        script("\"$0\" " + command +
               " --core neoverse-v1 & await_qemu; kill -INT %1; wait -f $!; echo $?; running; ls -A . tmp"),
        "130\n.:\nspin.c\nspin.yaml\ntmp\n\ntmp:\n")
        << command;
  }
}

TEST_F(Interruption, AKilledWorkerFailsItsJobAndLeavesNothingBehind) {
  EXPECT_EQ(
      script(R"(echo '{workloads: spin.yaml, cores: z15}' > plan.yaml; "$0" sweep plan.yaml -o out > out.txt &
await_qemu; pkill -KILL -P $!; wait -f $!; echo $?; grep -c 'died: Killed' out.txt; running; ls -A tmp)"),
      "1\n1\n");
}

TEST_F(Interruption, WorkersOfAKilledProgramClearUpAfterThemselves) {
  EXPECT_EQ(script(R"(echo '{workloads: spin.yaml, cores: z15}' > plan.yaml; "$0" sweep plan.yaml -o out &
await_qemu; kill -KILL $!; for try in $(seq 200); do [[ $(running; ls -A tmp) ]] && sleep 0.05; done; running; ls -A tmp out/results)"),
            "out/results:\n\ntmp:\n");
}

TEST_F(Interruption, AnOutputThatDoesNotFitKeepsTheOldFile) {
  EXPECT_EQ(
      script(
          R"(echo old > out.html; echo nop | prlimit --fsize=4096 "$0" run - --core neoverse-v1 -o out.html 2>&1; echo $?; cat out.html; ls -A)"),
      "portent: error: out.html: cannot write: File too large\n2\nold\nout.html\nspin.c\nspin.yaml\ntmp\n");
}

TEST_F(Interruption, AClosedPipeLeavesNothingBehind) {
  EXPECT_EQ(
      script(
          R"(yes nop | head -50000 > big.s; "$0" decode big.s --core neoverse-v1 | true; echo ${PIPESTATUS[0]}; ls -A tmp)"),
      "141\n");
}

}  // namespace
}  // namespace portent::test
