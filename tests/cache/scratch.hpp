// Temporary directories and whole files, for tests of stores.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <hoplite/support/error.hpp>
#include <sstream>
#include <string>

namespace hoplite::testing {

class scratch_directory {
 public:
  scratch_directory() {
    if (::mkdtemp(path_.data()) == nullptr) fail("cannot create ", path_);
  }
  scratch_directory(const scratch_directory&) = delete;
  scratch_directory& operator=(const scratch_directory&) = delete;
  ~scratch_directory() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + '/' + name; }

 private:
  std::string path_ = (std::filesystem::temp_directory_path() / "hoplite-test-XXXXXX").string();
};

inline std::string contents_of(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

inline void overwrite(const std::string& path, const std::string& bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

}  // namespace hoplite::testing
