// One connection to Redis, on which every call ends by a deadline.
//
// hiredis opens the socket, formats and parses. Waiting and transfers are ours, since its blocking calls time each read
// rather than the whole reply, give up connecting on any signal, and raise SIGPIPE when the server has gone.
#pragma once

#include <hiredis/hiredis.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <climits>
#include <hoplite/cache/detail/deadline.hpp>
#include <hoplite/cache/detail/files.hpp>
#include <hoplite/cache/redis_url.hpp>

namespace hoplite::detail::caching {

/// The server closed the connection, as it does with idle ones and on a restart.
class connection_lost : public io_error {
 public:
  using io_error::io_error;
};

/// The server answered with an error, so it is alive.
class command_refused : public io_error {
 public:
  using io_error::io_error;
};

struct reply_deleter {
  void operator()(redisReply* reply) const { freeReplyObject(reply); }
};
using redis_reply = std::unique_ptr<redisReply, reply_deleter>;

inline std::string_view text_of(const redisReply& reply) { return {reply.str, reply.len}; }

class redis_connection {
 public:
  redis_connection(const redis_params& params, deadline end) {
    connect(params, end);
    try {
      if (!params.user.empty()) {
        call({"AUTH", params.user, params.password}, end);
      } else if (!params.password.empty()) {
        call({"AUTH", params.password}, end);
      }
    } catch (const command_refused&) {
      // The server's own words may quote the command, and with it the password.
      fail_with(io_error("the server refused the user name or password"));
    }
    if (params.database == 0) return;
    try {
      call({"SELECT", std::to_string(params.database)}, end);
    } catch (const command_refused& refusal) {
      fail_with(io_error(refusal.what()));
    }
  }

  /// A child process must not speak on its parent's socket.
  bool belongs_to_this_process() const { return process_ == ::getpid(); }

  redis_reply call(const std::vector<std::string_view>& words, deadline end) {
    send(words, end);
    return receive(end);
  }

  /// Commands may be sent ahead; `receive` gives their replies in order.
  void send(const std::vector<std::string_view>& words, deadline end) {
    std::vector<const char*> starts;
    std::vector<std::size_t> sizes;
    for (const std::string_view word : words) {
      starts.push_back(word.empty() ? "" : word.data());
      sizes.push_back(word.size());
    }
    char* formatted = nullptr;
    const auto size = redisFormatCommandArgv(&formatted, static_cast<int>(words.size()), starts.data(), sizes.data());
    if (size < 0) fail_with(io_error("cannot format a command"));
    const std::unique_ptr<char, void (*)(char*)> owner(formatted, redisFreeCommand);
    for (std::string_view rest(formatted, static_cast<std::size_t>(size)); !rest.empty();) {
      wait_for(POLLOUT, end);
      rest.remove_prefix(transferred(::send(context_->fd, rest.data(), rest.size(), MSG_NOSIGNAL | MSG_DONTWAIT)));
    }
  }

  redis_reply receive(deadline end) {
    std::array<char, 16384> chunk{};
    for (;;) {
      void* parsed = nullptr;
      if (redisReaderGetReply(context_->reader, &parsed) != REDIS_OK) {
        fail_with(io_error(concat("the reply is not Redis: ", context_->reader->errstr)));
      }
      if (redis_reply reply{static_cast<redisReply*>(parsed)}) {
        if (reply->type == REDIS_REPLY_ERROR) fail_with(command_refused(std::string(text_of(*reply))));
        return reply;
      }
      wait_for(POLLIN, end);
      const std::size_t count = transferred(::recv(context_->fd, chunk.data(), chunk.size(), MSG_DONTWAIT));
      if (redisReaderFeed(context_->reader, chunk.data(), count) != REDIS_OK) fail_with(io_error("out of memory"));
    }
  }

 private:
  struct context_deleter {
    void operator()(redisContext* context) const { redisFree(context); }
  };

  void connect(const redis_params& params, deadline end) {
    context_.reset(redisConnectNonBlock(params.host.c_str(), params.port));
    if (!context_) fail_with(io_error("cannot connect: out of memory"));
    if (context_->err != 0) fail_with(io_error(concat("cannot connect: ", context_->errstr)));
    ::fcntl(context_->fd, F_SETFD, FD_CLOEXEC);
    wait_for(POLLOUT, end);
    int cause = 0;
    socklen_t size = sizeof cause;
    if (::getsockopt(context_->fd, SOL_SOCKET, SO_ERROR, &cause, &size) != 0) cause = errno;
    if (cause != 0) fail_with(io_error(concat("cannot connect: ", std::generic_category().message(cause))));
  }

  static int milliseconds_until(deadline end) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(end - deadline::clock::now()).count();
    if (left <= 0) fail_with(io_error("timed out"));
    return left > INT_MAX ? INT_MAX : static_cast<int>(left);
  }

  void wait_for(short event, deadline end) const {
    pollfd watched{context_->fd, event, 0};
    const int ready = uninterrupted([&] { return ::poll(&watched, 1, milliseconds_until(end)); });
    if (ready < 0) fail_io("wait for", "the server");
    if (ready == 0) fail_with(io_error("timed out"));
  }

  /// The bytes that a `send` or `recv` moved; zero means try again.
  static std::size_t transferred(ssize_t count) {
    if (count > 0) return static_cast<std::size_t>(count);
    if (count == 0 || errno == EPIPE || errno == ECONNRESET) fail_with(connection_lost("the server hung up"));
    if (errno != EINTR && errno != EAGAIN) fail_io("talk to", "the server");
    return 0;
  }

  std::unique_ptr<redisContext, context_deleter> context_;
  pid_t process_ = ::getpid();
};

}  // namespace hoplite::detail::caching
