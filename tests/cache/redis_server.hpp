// Servers on loopback that a test owns: a real redis-server, and a socket that misbehaves.
#pragma once

#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/wait.h>

#include <csignal>
#include <hoplite/cache/redis_store.hpp>
#include <thread>

#include "cache/scratch.hpp"

namespace hoplite::testing {

/// Holds a free port. It refuses connections until `listen`, and then takes them and says nothing.
class loopback_socket {
 public:
  loopback_socket() {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    socklen_t size = sizeof(address);
    auto* const generic = reinterpret_cast<sockaddr*>(&address);
    if (::bind(socket_.get(), generic, size) != 0 || ::getsockname(socket_.get(), generic, &size) != 0) {
      fail("cannot bind to loopback");
    }
    port_ = ntohs(address.sin_port);
  }

  int port() const { return port_; }
  void listen(int backlog = 8) const { ::listen(socket_.get(), backlog); }
  detail::caching::descriptor accept() const {
    return detail::caching::descriptor(::accept(socket_.get(), nullptr, nullptr));
  }

  /// Sends `replies` to one client, whatever it asks. With `trickle`, stray bytes follow until the client leaves.
  std::jthread answer(const std::string& replies, bool trickle) const {
    listen();
    return std::jthread([this, replies, trickle] {
      const auto client = accept();
      ::send(client.get(), replies.data(), replies.size(), MSG_NOSIGNAL);
      while (trickle && ::send(client.get(), "x", 1, MSG_NOSIGNAL) == 1) ::usleep(5000);
    });
  }

 private:
  detail::caching::descriptor socket_{::socket(AF_INET, SOCK_STREAM, 0)};
  int port_ = 0;
};

class redis_server {
 public:
  static constexpr const char* password = "p@ss w/rd";

  explicit redis_server(bool in_cluster = false) : in_cluster_(in_cluster) {
    // Another process may take the port between our releasing it and the server's binding it.
    for (int attempt = 0; attempt < 5; ++attempt) {
      port_ = loopback_socket().port();
      bus_port_ = loopback_socket().port();
      if (start()) return;
    }
    fail("cannot start redis-server, which tests/run installs");
  }
  redis_server(const redis_server&) = delete;
  redis_server& operator=(const redis_server&) = delete;
  ~redis_server() { stop(); }

  std::string url(std::string_view rest = "") const {
    return detail::concat("redis://:p%40ss%20w%2Frd@127.0.0.1:", port_, rest);
  }

  detail::caching::redis_reply call(const std::vector<std::string_view>& words, std::string_view database = "") const {
    const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(30);
    return detail::caching::redis_connection(parse_redis_url(url(database)), end).call(words, end);
  }

  /// Makes this server and `other`, which has the upper half of the slots, one cluster; alone, it gets them all.
  void form_cluster(const redis_server* other = nullptr) const {
    call({"CLUSTER", "ADDSLOTSRANGE", "0", other != nullptr ? "8191" : "16383"});
    if (other != nullptr) {
      other->call({"CLUSTER", "ADDSLOTSRANGE", "8192", "16383"});
      call({"CLUSTER", "MEET", "127.0.0.1", std::to_string(other->port_), std::to_string(other->bus_port_)});
    }
    for (int attempt = 0; attempt < 3000; ++attempt, ::usleep(20'000)) {
      if (detail::caching::text_of(*call({"CLUSTER", "INFO"})).starts_with("cluster_state:ok")) return;
    }
    fail("the cluster did not form");
  }

 private:
  /// True once this very process has said that it listens.
  bool start() {
    const std::string log = scratch_ / "log";
    const std::string port = std::to_string(port_);
    const std::string bus_port = std::to_string(bus_port_);
    overwrite(log, "");
    process_ = ::fork();
    if (process_ == 0) {
      ::execlp("redis-server", "redis-server", "--bind", "127.0.0.1", "--port", port.c_str(), "--requirepass", password,
               "--save", "", "--dir", scratch_.path().c_str(), "--logfile", log.c_str(),
               in_cluster_ ? "--cluster-enabled" : nullptr, "yes", "--cluster-port", bus_port.c_str(), nullptr);
      ::_exit(127);
    }
    while (::waitpid(process_, nullptr, WNOHANG) == 0) {
      if (contents_of(log).find("Ready to accept") != std::string::npos) return true;
      ::usleep(2000);
    }
    process_ = 0;
    return false;
  }

  void stop() {
    if (process_ <= 0) return;
    ::kill(process_, SIGKILL);
    ::waitpid(std::exchange(process_, 0), nullptr, 0);
  }

  bool in_cluster_;
  scratch_directory scratch_;
  int port_ = 0;
  int bus_port_ = 0;
  pid_t process_ = 0;
};

}  // namespace hoplite::testing
