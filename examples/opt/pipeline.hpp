// One graph on its way through the steps that the command line names.
#pragma once

#include <string>
#include <string_view>

#include <hoplite/cache/pass_notes.hpp>
#include <hoplite/text/module.hpp>
#include <hoplite/text/report.hpp>

#include "options.hpp"

namespace opt {

class pipeline {
 public:
  /// Reads the graph. `chosen` must outlive this object.
  pipeline(const options& chosen, const std::string& path);

  /// Runs the steps, then the checks. Fails if a check does.
  void run();
  std::string graph_text();

  const hoplite::module& current() const { return module_; }
  const hoplite::report& report() const { return report_; }
  /// Of each graph that `--reinplace` was given, or else of the last one.
  const std::string& analysis() const { return analysis_; }

 private:
  template <class Work>
  auto timed(std::string_view stage, Work&& work);

  std::string analyse() const;
  void donate(const std::string& name);
  void run_pass(step pass);
  hoplite::pass_notes run_uncached(step pass, hoplite::graph& g) const;
  void take_notes(step pass, const hoplite::pass_notes& notes);
  void verify(const hoplite::graph& original);
  void refuse_copies() const;
  void warn(const std::string& text);

  const options& chosen_;
  hoplite::reinplace_params reinplace_;
  hoplite::module module_;
  hoplite::report report_;
  std::string analysis_;
};

}  // namespace opt
