#include "translator/lint/annotations.hpp"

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

std::vector<rewrite::Annotation> annotations(const eval::Run& run, const Sources& sources,
                                             abi::Boundary boundary) {
  const abi::Analysis analysis(run, std::move(boundary), abi::Effort::quick);
  return annotations(analysis, open_findings(analysis, sources));
}

}  // namespace avrasm::lint
