// Entries in Redis, for many machines. Only this header needs hiredis.
#pragma once

#include <hoplite/cache/detail/redis_connection.hpp>
#include <hoplite/cache/record.hpp>
#include <hoplite/cache/store.hpp>
#include <map>
#include <mutex>

namespace hoplite {

/// Connects on first use; copies share the connection. A server that is down or hangs costs one wait and one warning,
/// and is then left alone for `retry_after`.
class redis_store {
 public:
  explicit redis_store(redis_params params) : params_(std::move(params)) {}
  explicit redis_store(std::string_view url) : redis_store(parse_redis_url(url)) {}

  find_result find(digest key, entry_filter accept) const {
    decoded_record record;
    store_status status = session([&](connection& redis, deadline end) { record = read(redis, key, end); });
    if (!record.damage.empty()) status.warnings.push_back(warning("skipped ", name_of(key), ": ", record.damage));
    find_result result{first_accepted(std::move(record.entries), accept), std::move(status.warnings)};
    if (result.entry && params_.expiry.count() > 0) {
      const store_status renewal = session([&](connection& redis, deadline end) { renew(redis, key, end); });
      detail::caching::append_all(result.warnings, renewal.warnings);
    }
    return result;
  }

  store_status save(digest key, const cache_entry& entry, keep policy) const {
    return session([&](connection& redis, deadline end) {
      // Each lost race means that another writer has won one, and the deadline ends the loop.
      while (!try_save(redis, key, entry, policy, end)) {
      }
    });
  }

  store_usage usage() const {
    // By name, since SCAN may give a key more than once.
    std::map<std::string, std::uint64_t> sizes;
    store_status status =
        for_each_page([&](connection& redis, const std::vector<std::string_view>& names, deadline end) {
          for (const std::string_view name : names) redis.send({"STRLEN", name}, end);
          for (const std::string_view name : names) {
            const auto length = receive_for_string(redis, end);
            sizes[std::string(name)] = length ? static_cast<std::uint64_t>(length->integer) : 0;
          }
        });
    store_usage total{sizes.size(), 0, std::move(status.warnings)};
    for (const auto& [name, bytes] : sizes) total.bytes += bytes;
    return total;
  }

  store_status clear() const {
    return for_each_page([](connection& redis, const std::vector<std::string_view>& names, deadline end) {
      // One by one, since a cluster refuses a command whose keys lie in several slots.
      for (const std::string_view name : names) redis.send({"DEL", name}, end);
      for (std::size_t i = 0; i < names.size(); ++i) redis.receive(end);
    });
  }

 private:
  using connection = detail::caching::redis_connection;
  using deadline = detail::caching::deadline;

  /// Well within what both Redis (512 MiB) and hiredis's `int` lengths take.
  static constexpr std::size_t max_record_bytes = std::size_t{500} << 20;

  struct link_state {
    std::mutex mutex;
    std::optional<connection> open;
    deadline quiet_until = deadline::min();
  };

  std::string name_of(digest key) const { return detail::concat(params_.prefix, key); }

  template <class... Parts>
  std::string warning(const Parts&... parts) const {
    return detail::concat("Redis at ", params_.host, ':', params_.port, ": ", parts...);
  }

  static constexpr std::string_view one_shard = "hoplite needs a single server, or a cluster of one shard";

  /// What to change, for the refusals that come from how the server is set up.
  std::string advice_on(std::string_view refusal) const {
    constexpr std::string_view aborted = "EXECABORT Transaction discarded because of: ";
    if (refusal.starts_with(aborted)) refusal.remove_prefix(aborted.size());
    const std::string_view code = refusal.substr(0, refusal.find(' '));
    if (code == "OOM") return " (the server is full and evicts nothing: set its maxmemory-policy to allkeys-lru)";
    if (code == "NOPERM") {
      return detail::concat(" (the ACL must allow the keys ", params_.prefix, "* and GET to look up; WATCH, UNWATCH, ",
                            "MULTI, SET and EXEC to save; SCAN, STRLEN and DEL to count and clear)");
    }
    if (code == "MOVED" || code == "ASK") return detail::concat(" (another node has the key: ", one_shard, ')');
    if (code == "READONLY") return " (to save, name the primary in the URL)";
    return {};
  }

  /// Runs `work` under one deadline. After any failure the connection is dropped, since replies may be outstanding.
  template <class Work>
  store_status session(Work work) const {
    const std::lock_guard lock(link_->mutex);
    if (deadline::clock::now() < link_->quiet_until) return {false};
    try {
      run_connected(work, detail::caching::deadline_after(params_.timeout));
      return {};
    } catch (const detail::caching::command_refused& refusal) {
      link_->open.reset();
      return {false, {warning(refusal.what(), advice_on(refusal.what()))}};
    } catch (const detail::caching::io_error& problem) {
      link_->open.reset();
      link_->quiet_until = detail::caching::deadline_after(params_.retry_after);
      return {false, {warning(problem.what())}};
    }
  }

  template <class Work>
  void run_connected(Work& work, deadline end) const {
    std::optional<connection>& open = link_->open;
    if (open && open->belongs_to_this_process()) {
      try {
        return work(*open, end);
      } catch (const detail::caching::connection_lost&) {
        open.reset();
      }
    }
    work(open.emplace(params_, end), end);
  }

  /// The reply to a command for strings, or null if its key holds something else.
  static detail::caching::redis_reply receive_for_string(connection& redis, deadline end) {
    try {
      return redis.receive(end);
    } catch (const detail::caching::command_refused& refusal) {
      if (!std::string_view(refusal.what()).starts_with("WRONGTYPE")) throw;
      return nullptr;
    }
  }

  decoded_record read(connection& redis, digest key, deadline end) const {
    redis.send({"GET", name_of(key)}, end);
    const auto reply = receive_for_string(redis, end);
    if (!reply) return {{}, "it is not a cache entry"};
    if (reply->type == REDIS_REPLY_NIL) return {};
    if (reply->type != REDIS_REPLY_STRING) return {{}, "the reply is not a string"};
    return decode_record(key, detail::caching::text_of(*reply));
  }

  void renew(connection& redis, digest key, deadline end) const {
    try {
      redis.call({"EXPIRE", name_of(key), std::to_string(params_.expiry.count())}, end);
    } catch (const detail::caching::command_refused&) {
      // A replica, or a user who may only read. The hit and the connection are good all the same.
    }
  }

  /// False if another writer changed the key meanwhile.
  bool try_save(connection& redis, digest key, const cache_entry& entry, keep policy, deadline end) const {
    const std::string name = name_of(key);
    redis.call({"WATCH", name}, end);
    std::vector<cache_entry> entries = read(redis, key, end).entries;
    if (!add_entry(entries, entry, policy)) {
      redis.call({"UNWATCH"}, end);
      return true;
    }
    const std::optional<std::string> bytes =
        detail::caching::encode_record_within(key, std::move(entries), max_record_bytes);
    if (!bytes) fail_with(detail::caching::command_refused("the entry is too large"));
    const std::string seconds = std::to_string(params_.expiry.count());
    std::vector<std::string_view> set{"SET", name, *bytes};
    if (params_.expiry.count() > 0) set.insert(set.end(), {"EX", seconds});
    redis.call({"MULTI"}, end);
    redis.call(set, end);
    const auto outcome = redis.call({"EXEC"}, end);
    if (outcome->type != REDIS_REPLY_ARRAY) return false;
    // A command that fails inside a transaction reports it only here.
    if (outcome->elements == 1 && outcome->element[0]->type == REDIS_REPLY_ERROR) {
      fail_with(detail::caching::command_refused(std::string(detail::caching::text_of(*outcome->element[0]))));
    }
    return true;
  }

  /// SCAN sees one node's keys, and doesn't say that there are more.
  static void refuse_shards(connection& redis, deadline end) {
    std::string facts;
    try {
      facts = detail::caching::text_of(*redis.call({"CLUSTER", "INFO"}, end));
    } catch (const detail::caching::command_refused&) {
      return;  // no cluster
    }
    if (facts.find("cluster_size:1\r") != std::string::npos) return;
    fail_with(detail::caching::command_refused(detail::concat("other nodes may have entries too: ", one_shard)));
  }

  /// Hands our keys to `visit` a page at a time, each page under a deadline of its own.
  template <class Visit>
  store_status for_each_page(Visit visit) const {
    std::string pattern;
    for (const char letter : params_.prefix) pattern += {'\\', letter};
    for (int digit = 0; digit < 32; ++digit) pattern += "[0-9a-f]";
    std::string cursor = "0";
    store_status status;
    do {
      status = session([&](connection& redis, deadline end) {
        if (cursor == "0") refuse_shards(redis, end);
        const auto page = redis.call({"SCAN", cursor, "MATCH", pattern, "COUNT", "1000"}, end);
        if (page->elements != 2) fail_with(detail::caching::io_error("the reply to SCAN is malformed"));
        std::vector<std::string_view> names;
        for (std::size_t i = 0; i < page->element[1]->elements; ++i) {
          names.push_back(detail::caching::text_of(*page->element[1]->element[i]));
        }
        if (!names.empty()) visit(redis, names, end);
        cursor = detail::caching::text_of(*page->element[0]);
      });
    } while (status.ok && cursor != "0");
    if (!status.ok && status.warnings.empty()) status.warnings.push_back(warning("not tried, after a recent failure"));
    return status;
  }

  redis_params params_;
  std::shared_ptr<link_state> link_ = std::make_shared<link_state>();
};

}  // namespace hoplite
