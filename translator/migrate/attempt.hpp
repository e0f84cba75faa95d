// One translation of some programs together, in memory.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "translator/migrate/inference.hpp"
#include "translator/migrate/names.hpp"

namespace avrasm::migrate {

/// Programs that are to share one translation of each file.
struct Group {
  std::vector<std::size_t> members;  ///< Indices into `Migration::programs`.
  /// The paths of sources whose usual name holds another translation, and how many names were tried for each.
  std::map<std::string, unsigned> private_sources;
};

struct Attempt {
  std::string refusal;  ///< The rendered errors. If there are any, the rest is empty.
  std::vector<TranslatedFile> files;
  std::vector<ProgramTranslation> members;
};

/// Any thread may call this.
Attempt attempt_translation(const Context& context, const FileNames& names, std::span<const Program> programs,
                            const Group& group);

}  // namespace avrasm::migrate
