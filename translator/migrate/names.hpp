// What programs and translated files are called in the new folder.
#pragma once

#include <map>
#include <span>
#include <string>

#include "translator/layout.hpp"
#include "translator/migrate/migration.hpp"
#include "translator/migrate/repository.hpp"

namespace avrasm::migrate {

/// The entry file's stem and the configuration, after as many of its folders as tell the programs apart.
void name_programs(std::span<Program> programs);

/// A translation lies where its source did: `src/main.S`, `lib/uart.sinc`. Files from outside the repository
/// go to `devices/` and `external/`.
class FileNames {
 public:
  FileNames(const Repository& repository, std::span<const Program> programs);

  /// `owner` tells a private copy from the shared file, as in `lib/uart.blink.sinc`; else it is empty.
  [[nodiscard]] std::string main_file(const std::string& path, std::string_view owner) const;
  [[nodiscard]] std::string include(const std::string& path, std::string_view owner) const;

 private:
  [[nodiscard]] std::string place_of(const std::string& path) const;

  const Repository& repository_;
  std::map<std::string, std::string> includes_;  ///< By path.
};

}  // namespace avrasm::migrate
