#include "translator/lint/annotations.hpp"

#include <future>

#include "rules/abi/allowances.hpp"
#include "rules/abi/comments.hpp"

namespace avrasm::lint {

std::vector<abi::Finding> open_findings(const abi::Analysis& analysis, const Sources& sources) {
  std::vector<abi::Finding> findings = abi::find_violations(analysis);
  Diagnostics left_to_lint;
  abi::remove_allowed(findings, analysis, sources, left_to_lint);
  return findings;
}

std::vector<rewrite::Annotation> annotations(const abi::Analysis& analysis,
                                             std::span<const abi::Finding> findings) {
  std::vector<rewrite::Annotation> result;
  for (abi::Comment& comment : abi::comments_on(analysis, findings))
    result.push_back({comment.place, std::move(comment.text)});
  return result;
}

std::function<std::vector<rewrite::Annotation>()> start_annotating(const eval::Run& run,
                                                                   const Sources& sources) {
  // For a small program, starting the thread takes longer than the analysis.
  const std::launch when = run.instructions.size() > 300 ? std::launch::async : std::launch::deferred;
  const auto analyse = [&run] {
    return std::make_unique<abi::Analysis>(run, abi::Boundary(), abi::Effort::quick);
  };
  return [analysis = std::async(when, analyse).share(), &sources] {
    return annotations(*analysis.get(), open_findings(*analysis.get(), sources));
  };
}

}  // namespace avrasm::lint
