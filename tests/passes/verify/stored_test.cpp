// Verdicts on stored graphs.
#include <filesystem>

#include "passes/verify/sketch.hpp"

namespace verify_tests {

TEST_CASE("verify rejects what release 0.1 made of the stored faults") {
  const auto [name, because] = GENERATE(table<std::string, std::string>({
      {"batch_norm_then_store.fx", "output 0 holds other values"},
      {"cat_into_padded_row.fx", "not proven for this layout"},
      {"channels_last_silent.fx", "holds other values"},
      {"column_at_batch_one.mut.fx", "not proven for this overlap"},
      {"conj_from_subgraph.fx", "output 0 holds other values"},
      {"floor_divide_then_store.fx", "output 0 holds other values"},
      {"foreach_unused_item.fx", "cannot cast its f32 result to i32"},
      {"gelu_into_columns.mut.fx", "not proven for this layout"},
      {"index_put_empty.fx", "not proven for this overlap"},
      {"log_softmax_backward_out.fx", "not proven"},
      {"loss_into_element.mut.fx", "not proven"},
      {"max_unpool2d_out.fx", "not proven"},
      {"reduce_part_then_wait.mut.fx", "races with sent"},
      {"reflection_pad3d_out.fx", "not proven"},
      {"stacked_carry_updated.fx", "output 0 holds other values"},
      {"update_after_no_trip.fun.fx", "returns copies of its carries"},
      {"view_copy_offset.fx", "no whole number of i64"},
      {"windows_input.fun.fx", "ends with other values"},
      {"write_before_wait.fun.fx", "races with sent"},
  }));
  const module original = hoplite_test::read_file(HOPLITE_TEST_DATA "/faults/" + name);
  const module wrong = hoplite_test::read_file(HOPLITE_TEST_DATA "/wrong/" + name);
  const verify_result result = verify(original.graph, wrong.graph, original.ops);
  CHECK(to_string(result.verdict) == "differs");
  CHECK_THAT(result.message, mentions(because));
}

TEST_CASE("verify runs stored graphs, and notices a dropped copy-back") {
  std::size_t spoiled = 0;
  for (const char* folder : {"graphs", "inplace"}) {
    for (const auto& file : std::filesystem::directory_iterator(std::filesystem::path(HOPLITE_TEST_DATA) / folder)) {
      const std::string name = file.path().filename().string();
      // The large ones are too slow for a build without optimization.
      if (!name.ends_with(".fx") || file.file_size() > 20'000 || name.starts_with("cond_buffer")) continue;
      const module stored = hoplite_test::read_file(file.path().string());
      const verify_params params{.inputs = stored.inputs, .trials = 2};
      const verify_result same = verify(stored.graph, stored.graph, stored.ops, params);
      INFO(name << ": " << same.message);
      CHECK(same);
      node_id last;
      for (const node_id node : stored.graph.nodes(graph::entry())) last = node;
      const argument_span outputs = elements_of(stored.graph.outputs(graph::entry()));
      if (!name.ends_with(".fun.fx") || stored.ops[stored.graph.op(last)].role != role::copy_into ||
          std::count(outputs.begin(), outputs.end(), argument(last)) > 0) {
        continue;
      }
      graph without_copy_back = stored.graph;
      without_copy_back.erase(last);
      CHECK(verify(stored.graph, without_copy_back, stored.ops, params).verdict == verdict::differs);
      ++spoiled;
    }
  }
  CHECK(spoiled > 20);
}

}  // namespace verify_tests
