// Logs and command output that are read in chunks.
#include <gtest/gtest.h>

#include "doctor/causes.h"
#include "doctor/clean_text.h"
#include "doctor/sources.h"

namespace gpulab::testing {
namespace {

constexpr const char* kMessage = " no kernel image is available for execution on the device\n";

std::string repeat_text(const std::string& text, size_t size) {
  std::string repeated;
  while (repeated.size() < size) repeated += text;
  return repeated;
}

TEST(LongInput, CleaningDoesNotDependOnTheChunkSize) {
  const std::string utf8 = repeat_text("\x1b[1;31m\u201cgpu\u201d  &quot;x\r\n> - y\n", 3000);
  // A surrogate pair, and a lone surrogate.
  const std::string utf16 = "\xff\xfe" + repeat_text({"a\0\x3d\xd8\x00\xde\x00\xdc\n\0", 10}, 3000);
  for (const std::string& bytes : {utf8, utf16}) {
    const std::string expected = doctor::TextCleaner().clean(bytes, true);
    ASSERT_GT(expected.size(), 900);
    for (const size_t chunk_size : {1, 7, 1000}) {
      doctor::TextCleaner cleaner;
      std::string actual;
      for (size_t start = 0; start < bytes.size(); start += chunk_size) {
        actual += cleaner.clean(bytes.substr(start, chunk_size), false);
      }
      EXPECT_EQ(actual + cleaner.clean({}, true), expected) << chunk_size;
    }
  }
}

TEST(LongInput, AMessageIsFoundWhereTheBufferIsCut) {
  for (const char* filler : {"step done\n", "step done "}) {
    for (size_t offset = (1 << 20) - 24000; offset < (1 << 20) + 4000; offset += 4099) {
      const std::string text = repeat_text(filler, offset) + kMessage + repeat_text(filler, 100000);
      doctor::TextReader reader;
      for (size_t start = 0; start < text.size(); start += 4096)
        reader.append(text.substr(start, 4096));
      EXPECT_EQ(doctor::diagnose(reader.finish())[0].cause, "arch-missing") << offset;
    }
  }
}

TEST(LongInput, ARareXidIsFoundAmongRepeatedOnes) {
  const std::string noise = repeat_text("NVRM: Xid (PCI:0000:01:00): 13, error\n", 100000);
  const auto facts =
      doctor::facts_from_text(noise + "NVRM: Xid (PCI:0000:01:00): 48, DBE\n" + noise);
  EXPECT_NE(facts.find(doctor::Key::xid, "48"), nullptr);
}

#ifndef __SANITIZE_ADDRESS__
TEST(LongInput, ALogLargerThanTheMemoryLimitIsExplained) {
  StagedMachine machine;
  const auto log = machine.write("log", repeat_text("step done ", 48 << 20) + kMessage);
  const auto run_limited = [&](const std::string& kibibytes, const std::string& arguments) {
    return machine.run({"/bin/sh", "-c", "ulimit -v " + kibibytes + "; exec \"$0\" " + arguments,
                        gpulab_program(), log});
  };
  EXPECT_EQ(causes_in(run_limited("48000", "explain \"$1\"")), "arch-missing");
  // A snapshot is read whole.
  const auto result = run_limited("32000", "doctor --from /dev/zero");
  EXPECT_EQ(result.exit_code, 2);
  EXPECT_EQ(result.errors, "gpulab: out of memory\n");
}
#endif

TEST(LongInput, AnErrorInTheMiddleOfACommandsOutputIsExplained) {
  StagedMachine machine;
  const std::string filler = repeat_text("step done\n", 7 << 20);
  const auto log = machine.write("log", filler + kMessage + filler);
  const auto result = machine.gpulab({"doctor", "--root", machine.path(""), "--", "/bin/cat", log});
  EXPECT_TRUE(result.output.contains("[arch-missing]"));
}

}  // namespace
}  // namespace gpulab::testing
