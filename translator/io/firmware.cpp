#include "translator/io/firmware.hpp"

#include "translator/io/output.hpp"
#include "translator/io/temporary.hpp"
#include "translator/io/toolchain.hpp"

namespace avrasm {
namespace {

avr::Firmware read_elf(const std::string& path, const TemporaryFolder& scratch) {
  const std::string hex = scratch.path("built.hex");
  const ToolResult copied = run_tool({"avr-objcopy", "-O", "ihex", path, hex});
  // A program that places nothing links to a file that avr-objcopy refuses.
  if (copied.status != 0 && copied.err.find("has no sections") != std::string::npos) return {};
  if (copied.status != 0) throw Failure("avr-objcopy failed: " + copied.err);
  return avr::parse_intel_hex(hex, read_file(hex));
}

BuildResult build_firmware(const rewrite::Build& build, const std::string& folder,
                           const TemporaryFolder& scratch) {
  const std::string elf = scratch.path("built.elf");
  std::vector<std::string> command{"avr-gcc"};
  command.insert(command.end(), build.flags.begin(), build.flags.end());
  command.insert(command.end(), {"./" + build.source, "-o", elf});
  ToolResult built = run_tool(command, folder);
  if (built.status != 0) return {std::nullopt, std::move(built.err)};
  return {read_elf(elf, scratch), std::move(built.err)};
}

}  // namespace

BuildResult build_firmware(const rewrite::Build& build, const std::string& folder) {
  return build_firmware(build, folder, TemporaryFolder());
}

BuildResult build_firmware(const rewrite::Build& build, std::span<const OutputFile> files) {
  const TemporaryFolder scratch;
  Output output(scratch.path());
  for (const OutputFile& file : files) output.add(file.path, file.text);
  output.write();
  return build_firmware(build, scratch.path(), scratch);
}

avr::Firmware read_elf(const std::string& path) { return read_elf(path, TemporaryFolder()); }

}  // namespace avrasm
