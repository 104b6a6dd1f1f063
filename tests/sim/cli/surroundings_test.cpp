// What Portent says when something that it needs is broken, missing or full.

#include <fmt/format.h>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "tests/support/paths.h"
#include "tests/support/user_folder.h"

namespace portent::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
using testing::StartsWith;

class Surroundings : public UserFolder {
 protected:
  fs::path path(const std::string& name) const { return command({}).directory / name; }

  std::string script(const std::string& name, const std::string& text) const {
    fs::permissions(path(write(name, "#!/bin/sh\n" + text)), fs::perms::owner_all);
    return path(name);
  }

  /// "state: problem" for each entry that `doctor` tried, and found at fault.
  std::map<std::string, std::string> faults(const std::vector<std::string>& environment) const {
    Command doctor = command({"doctor", "--format", "json"});
    doctor.environment = environment;
    const nlohmann::json report = nlohmann::json::parse(run_or_throw(doctor));
    std::map<std::string, std::string> all;
    for (const nlohmann::json& entry : report["programs"]) {
      const std::string state = entry["state"];
      if (state != "found" && state != "untried" && entry["optional"] == false)
        all[entry["name"]] = state + ": " + entry["problem"].get<std::string>();
    }
    return all;
  }

  /// A copy of share/portent, made of links, without one part.
  std::string data_without(const std::string& part) const {
    const fs::path copy = path("no " + part);
    fs::create_directory(copy);
    for (const fs::directory_entry& entry : fs::directory_iterator(data_path(""))) {
      if (entry.path().filename() != part) fs::create_symlink(entry.path(), copy / entry.path().filename());
    }
    return "PORTENT_DATA=" + copy.string();
  }
};

TEST_F(Surroundings, DoctorFindsNoFaultAfterSetUp) { EXPECT_THAT(faults({}), IsEmpty()); }

TEST_F(Surroundings, DoctorBlamesAMissingOrBrokenToolAndNotWhatNeedsIt) {
  script("bin/ld.lld-22", "echo 'libLLVM.so: cannot open' >&2; exit 127");
  EXPECT_THAT(faults({"PATH=" + path("bin").string()}),
              ElementsAre(Pair("clang-22", "missing: run: sudo apt install clang-22"),
                          Pair("ld.lld-22", AllOf(StartsWith("broken"), HasSubstr("libLLVM.so"),
                                                  HasSubstr("install lld-22")))));
}

TEST_F(Surroundings, DoctorSaysHowToGetEachQemu) {
  const std::string without_plugins = script("qemu", "echo \"qemu: unknown option 'plugin'\" >&2; exit 1");
  EXPECT_THAT(
      faults({data_without("qemu"), "PORTENT_QEMU_AARCH64=" + without_plugins, "PORTENT_QEMU_ARM=/no/qemu"}),
      ElementsAre(
          Pair("QEMU for AArch64", AllOf(StartsWith("broken"), HasSubstr("unknown option"),
                                         HasSubstr("unset PORTENT_QEMU_AARCH64"))),
          Pair("QEMU for Cortex-M", AllOf(StartsWith("missing"), HasSubstr("unset PORTENT_QEMU_ARM"))),
          Pair("QEMU for z", AllOf(StartsWith("missing"), HasSubstr("scripts/setup")))));
}

TEST_F(Surroundings, DoctorTriesItsOwnFilesAndTheTemporaryFolder) {
  EXPECT_THAT(faults({data_without("portent_qemu_plugin.so"), "TMPDIR=/no/folder"}),
              ElementsAre(Pair("Portent's own files",
                               AllOf(HasSubstr("lacks portent_qemu_plugin.so"), HasSubstr("PORTENT_DATA"))),
                          Pair("the temporary folder", AllOf(HasSubstr("/no/folder"), HasSubstr("TMPDIR")))));
}

TEST_F(Surroundings, DoctorLinksWithEachTargetsLibraries) {
  script("bin/arm-none-eabi-gcc", "echo /no/libraries");
  EXPECT_THAT(
      faults({"PATH=" + path("bin").string() + ":/usr/bin"}),
      ElementsAre(Pair("libraries for Cortex-M",
                       AllOf(StartsWith("broken"), HasSubstr("--reinstall picolibc-arm-none-eabi")))));
}

// The disk fills while a worker verifies one variant, which is no reason to call that variant wrong.
TEST_F(Surroundings, AFullTemporaryFolderEndsASearchWithOneMessage) {
  const std::string qemu =
      script("qemu", fmt::format("case $TMPDIR in */portent-*) for f in results room; do ln -s /dev/full "
                                 "portent.$f; done;; esac\nexec '{}' \"$@\"",
                                 data_path("qemu/bin/qemu-s390x").string()));
  Command compare =
      command({"compare", source_path("workloads/saxpy"), "--core", "z15", "--vary", "unroll=off,2"});
  compare.environment = {"PORTENT_QEMU_S390X=" + qemu, "TMPDIR=/var/tmp"};
  const ProcessResult result = run_process(compare);
  expect_refusal(result, "the temporary folder /var/tmp is full");
  EXPECT_EQ(result.output, "");
}

}  // namespace
}  // namespace portent::test
