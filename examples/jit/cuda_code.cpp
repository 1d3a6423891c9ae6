#include "cuda_code.hpp"

#include <nvrtc.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <hoplite/support/digest.hpp>
#include <hoplite/support/error.hpp>
#include <memory>
#include <set>
#include <sstream>

namespace jit {
namespace {

std::string_view stored_type(dtype type) {
  constexpr std::string_view names[] = {"bool",      "unsigned char", "signed char",   "short", "int",
                                        "long long", "__half",        "__nv_bfloat16", "float", "double"};
  return names[static_cast<std::size_t>(type)];
}

/// Only numbers and the fixed text of the function table reach the source, never a name from the graph.
void print_term(std::ostream& out, const term& each) {
  if (each.kind == term::input) {
    out << 'x' << each.value;
  } else if (each.kind == term::scalar) {
    out << "scalars[" << each.value << ']';
  } else if (each.kind == term::constant) {
    out << (each.type == dtype::f64 ? "__longlong_as_double(" : "(long long)(")
        << static_cast<std::uint64_t>(each.value) << "ULL)";
  } else {
    out << "rounded<" << stored_type(each.type) << ">([&] { using T = " << stored_type(each.compute) << "; ";
    for (std::size_t i = 0; i < each.operands.size(); ++i)
      out << "const T "
          << "abc"[i] << " = t" << each.operands[i] << "; ";
    out << "return T(" << each.callee->expression << "); }())";
  }
}

void print_functor(std::ostream& out, const kernel& code, std::size_t number) {
  out << "struct body" << number << " {\n  long long scalars[" << std::max<std::size_t>(code.scalars, 1) << "];\n";
  out << "  __device__ auto operator()(";
  for (std::size_t i = 0; i < code.inputs.size(); ++i) out << (i > 0 ? ", " : "") << "auto x" << i;
  out << ") const {\n";
  for (std::size_t i = 0; i < code.terms.size(); ++i) {
    out << "    const auto t" << i << " = ";
    print_term(out, code.terms[i]);
    out << ";\n";
  }
  out << "    return cuda::std::make_tuple(";
  for (std::size_t i = 0; i < code.results.size(); ++i) out << (i > 0 ? ", t" : "t") << code.results[i];
  out << ");\n  }\n};\n";
}

std::string source_of(std::span<const kernel> kernels) {
  std::ostringstream out;
  out << "#include <hoplite/cuda/kernels/map.cuh>\n";
  if (std::any_of(kernels.begin(), kernels.end(), [](const kernel& code) { return code.use == kernel::scan; })) {
    out << "#include <hoplite/cuda/kernels/scan.cuh>\n";
  }
  out << "namespace gpu = hoplite::gpu;\n"
         "template <class To, class From>\n__device__ auto rounded(From x) {\n"
         "  if constexpr (cuda::std::is_integral_v<To> && !cuda::std::is_same_v<To, bool>) return To((long long)x);\n"
         "  else return gpu::compute_t<To>(To(gpu::compute_t<To>(x)));\n}\n";
  for (std::size_t i = 0; i < kernels.size(); ++i) print_functor(out, kernels[i], i);
  return out.str();
}

std::string type_list(const std::vector<dtype>& types) {
  std::string text;
  for (const dtype type : types) text.append(text.empty() ? "" : ", ").append(stored_type(type));
  return ", gpu::types<" + text + ">";
}

std::vector<std::string> instances_of(const kernel& code, std::size_t number) {
  std::vector<dtype> outputs;
  for (const std::size_t result : code.results) outputs.push_back(code.terms[result].type);
  const std::string head = "<body" + std::to_string(number) + type_list(outputs);
  const std::string index = code.wide ? ", cuda::std::int64_t" : ", cuda::std::int32_t";
  if (code.use == kernel::scan) {
    const std::string scan = "gpu::scan_kernel" + head + index + ", gpu::scan_method::";
    return {scan + "along>", scan + "across>"};
  }
  const std::string map = "gpu::map_kernel" + head + type_list(code.inputs) + index;
  std::vector<std::string> names{map + ", false>", map + ", true>"};
  if (code.use == kernel::foreach) names.push_back("gpu::foreach_kernel" + head + type_list(code.inputs) + ">");
  return names;
}

void check(nvrtcResult status) {
  if (status != NVRTC_SUCCESS) hoplite::fail("NVRTC: ", nvrtcGetErrorString(status));
}

template <class Size, class Get>
std::string fetch(nvrtcProgram program, Size size_of, Get get) {
  std::size_t size = 0;
  check(size_of(program, &size));
  std::string bytes(size, '\0');
  check(get(program, bytes.data()));
  return bytes;
}

}  // namespace

cuda_module compile_cuda(std::span<const kernel> kernels, const std::string& architecture) {
  cuda_module result;
  if (kernels.empty()) return result;
  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, source_of(kernels).c_str(), "jit.cu", 0, nullptr, nullptr));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program, nvrtcDestroyProgram);
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    for (const std::string& name : result.entry_points.emplace_back(instances_of(kernels[i], i))) {
      check(nvrtcAddNameExpression(program, name.c_str()));
    }
  }

  // Without fused multiply-adds, a result does not depend on where fusion stops.
  const std::string target = "-arch=" + architecture;
  const std::array flags{target.c_str(),           "-std=c++20",          "-fmad=false",
                         "-I" JIT_HOPLITE_HEADERS, "-I" JIT_CUDA_HEADERS, "-I" JIT_CUDA_HEADERS "/cccl"};
  if (nvrtcCompileProgram(program, static_cast<int>(flags.size()), flags.data()) != NVRTC_SUCCESS) {
    hoplite::fail("NVRTC: ", fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog).c_str());
  }
  result.cubin = fetch(program, nvrtcGetCUBINSize, nvrtcGetCUBIN);
  for (auto& names : result.entry_points) {
    for (std::string& name : names) {
      const char* mangled = nullptr;
      check(nvrtcGetLoweredName(program, name.c_str(), &mangled));
      name = mangled;
    }
  }
  return result;
}

std::string cuda_toolkit_version() {
  int major = 0, minor = 0;
  check(nvrtcVersion(&major, &minor));
  using walk = std::filesystem::recursive_directory_iterator;
  std::ostringstream text;
  for (const auto& path : std::set<std::filesystem::path>(walk(JIT_HOPLITE_HEADERS "/hoplite/cuda"), walk())) {
    // Streaming an empty file would fail `text`, and leave all later headers out of the key.
    if (is_regular_file(path) && !is_empty(path)) text << std::ifstream(path).rdbuf();
  }
  for (const function& each : functions) text << each.name << ' ' << each.expression << '\n';
  return "NVRTC " + std::to_string(major) + '.' + std::to_string(minor) + ", headers " +
         to_string(hoplite::digest_of(text.str()));
}

}  // namespace jit
