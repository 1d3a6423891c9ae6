#include <hoplite/cache/redis_store.hpp>

#include "cache/child.hpp"
#include "cache/redis_server.hpp"
#include "cache/store_contract.hpp"

using namespace hoplite;
using namespace hoplite::testing;

namespace {

std::string name_of(digest key) { return "hoplite:" + to_string(key); }

redis_store store_at(const loopback_socket& socket, int timeout_ms) {
  return redis_store(detail::concat("redis://127.0.0.1:", socket.port(), "?timeout_ms=", timeout_ms));
}

std::string bulk(std::string_view text) { return detail::concat('$', text.size(), "\r\n", text, "\r\n"); }

}  // namespace

TEST_CASE("Redis URLs") {
  const redis_params full =
      parse_redis_url("redis://me:a%2Fb:c@d@[::1]:7000/3?timeout_ms=50&expiry_s=0&prefix=ci%20&retry_after_s=9");
  CHECK(std::tuple(full.user, full.password, full.host, full.port, full.database, full.prefix) ==
        std::tuple("me", "a/b:c@d", "::1", 7000, 3, "ci "));
  CHECK(std::tuple(full.timeout.count(), full.expiry.count(), full.retry_after.count()) == std::tuple(50, 0, 9));
  const redis_params plain = parse_redis_url("redis://secret@cache.invalid/");
  CHECK(std::tuple(plain.password, plain.host, plain.port, plain.database) ==
        std::tuple("secret", "cache.invalid", 6379, 0));
  for (const char* url : {"http://:secret@h", "rediss://:secret@h", "redis://:secret@", "redis://:secret@h:0",
                          "redis://:secret@h:", "redis://:secret@h/x", "redis://:secret%2@h", "redis://:secret",
                          "redis://:secret@[::1", "redis://h?secret=1", "redis://:secret@h?prefix=ci@main"}) {
    CHECK_THROWS_WITH(parse_redis_url(url), mentions("bad Redis URL") && !mentions("secret"));
  }
}

TEST_CASE("The Redis store, on a real server") {
  redis_server server;
  const digest key = key_number(1);
  redis_store store(server.url("?timeout_ms=30000&expiry_s=1000"));

  SECTION("keeps the store contract, and leaves other keys alone") {
    server.call({"SET", "hoplite:notes", "mine"});
    store.save(key, full_entry(), keep::all);
    check_store_contract(redis_store(server.url("?timeout_ms=30000&prefix=*")));
    CHECK(store.usage().keys == 1);
    CHECK(store.clear().ok);
    CHECK(server.call({"DBSIZE"})->integer == 1);
  }
  SECTION("uses its database, and renews the expiry on a hit") {
    redis_store other(server.url("/2?timeout_ms=30000&expiry_s=0"));
    other.save(key, full_entry(), keep::all);
    CHECK_FALSE(find_guarded(store, key).entry);
    CHECK(server.call({"TTL", name_of(key)}, "/2")->integer == -1);
    store.save(key, full_entry(), keep::all);
    CHECK(server.call({"TTL", name_of(key)})->integer > 500);
    server.call({"EXPIRE", name_of(key), "400"});
    CHECK(find_guarded(store, key).entry);
    CHECK(server.call({"TTL", name_of(key)})->integer > 500);
  }
  SECTION("carries an entry larger than the socket's buffers") {
    const cache_entry large{.code = std::string(std::size_t{8} << 20, 'x')};
    CHECK(store.save(key, large, keep::all).ok);
    CHECK((find_guarded(store, key).entry == large));
  }
  SECTION("loses no entry when connections race for one key") {
    std::vector<std::thread> writers;
    for (const char letter : {'a', 'b', 'c', 'd'}) {
      writers.emplace_back([&, letter] {
        const redis_store own(server.url("?timeout_ms=30000"));
        for (const char digit : std::string("0123456789")) own.save(key, {.guards = {letter, digit}}, keep::all);
      });
    }
    for (std::thread& writer : writers) writer.join();
    CHECK(guards_under(store, key).size() == 80);
  }
  SECTION("replaces a damaged value, or one of another type") {
    for (const char* command : {"SET", "LPUSH"}) {
      server.call({"DEL", name_of(key)});
      server.call({command, name_of(key), "this is no entry"});
      CHECK_THAT(find_guarded(store, key).warnings.at(0), mentions("not a cache entry"));
      CHECK(store.usage().keys == 1);
      CHECK(store.save(key, full_entry(), keep::first).ok);
      CHECK(find_guarded(store, key).entry == full_entry());
    }
  }
  SECTION("reports a full server, and still reads from it") {
    store.save(key, full_entry(), keep::all);
    server.call({"CONFIG", "SET", "maxmemory", "1"});
    CHECK_THAT(store.save(key_number(2), {}, keep::all).warnings.at(0),
               mentions("OOM") && mentions("maxmemory-policy"));
    CHECK(find_guarded(store, key).entry == full_entry());
  }
  SECTION("goes on saving past maxmemory, if the policy lets the server evict its entries") {
    const auto [policy, expiry, evicts] = GENERATE(table<const char*, const char*, bool>(
        {{"allkeys-lru", "0", true}, {"volatile-lru", "99", true}, {"volatile-lru", "0", false}}));
    server.call({"CONFIG", "SET", "maxmemory-policy", policy});
    server.call({"CONFIG", "SET", "maxmemory", "4mb"});
    const redis_store bounded(server.url(std::string("?timeout_ms=30000&expiry_s=") + expiry));
    store_status last;
    for (int i = 0; i < 100; ++i) last = bounded.save(key_number(i), {.code = std::string(60'000, 'x')}, keep::all);
    CHECK(last.ok == evicts);
    CHECK(bounded.usage().keys < 100);
  }
  SECTION("needs just the commands that its warning names") {
    redis_params params = parse_redis_url(server.url("?timeout_ms=30000"));
    params.user = "builder";
    params.password = "word";
    const std::string denied =
        GENERATE("get", "watch", "unwatch", "multi", "set", "exec", "scan", "strlen", "del", "ping");
    server.call({"ACL", "SETUSER", "builder", "on", ">word", "~hoplite:*", "+get", "+watch", "+unwatch", "+multi",
                 "+set", "+exec", "+expire", "+scan", "+strlen", "+del", "-" + denied});
    const redis_store builder(params);
    std::vector<std::string> warnings = builder.save(key, full_entry(), keep::first).warnings;
    detail::caching::append_all(warnings, builder.save(key, {.guards = "other"}, keep::first).warnings);
    detail::caching::append_all(warnings, builder.usage().warnings);
    detail::caching::append_all(warnings, builder.clear().warnings);
    CHECK(warnings.empty() == (denied == "ping"));
    for (const std::string& each : warnings)
      CHECK_THAT(each, mentions('\'' + denied + '\'') && mentions("ACL must allow"));
  }
  SECTION("hits without a warning, on one connection, for a user who may only read") {
    store.save(key, full_entry(), keep::all);
    server.call({"ACL", "SETUSER", "reader", "on", ">word", "~*", "+get"});
    redis_params params = parse_redis_url(server.url("?timeout_ms=30000"));
    params.user = "reader";
    params.password = "word";
    redis_store reader(params);
    const find_result found = find_guarded(reader, key);
    CHECK(found.entry == full_entry());
    CHECK(found.warnings.empty());
    CHECK(server.call({"CLIENT", "KILL", "USER", "reader"})->integer == 1);
  }
  SECTION("takes the longest durations to mean forever") {
    redis_params params = parse_redis_url(server.url());
    params.timeout = std::chrono::milliseconds::max();
    params.retry_after = std::chrono::seconds::max();
    CHECK(redis_store(params).save(key, full_entry(), keep::all).ok);
    params.password = "wrong";
    redis_store locked_out(params);
    CHECK(find_guarded(locked_out, key).warnings.size() == 1);
    CHECK(find_guarded(locked_out, key).warnings.empty());
  }
  SECTION("gives a forked child a connection of its own") {
    store.save(key, full_entry(), keep::all);
    const auto connections = [&] { return server.call({"CLIENT", "ID"})->integer; };
    const auto before = connections();
    CHECK(status_of(in_child([&] { return find_guarded(store, key).entry == full_entry(); })) == 0);
    CHECK(find_guarded(store, key).entry == full_entry());
    CHECK(connections() == before + 2);  // the child's, and the one that asks
  }
  SECTION("reports a wrong password without showing it") {
    redis_params params = parse_redis_url(server.url());
    params.password = "hunter2";
    redis_store locked_out(params);
    CHECK_THAT(find_guarded(locked_out, key).warnings.at(0), mentions("password") && !mentions("hunter2"));
  }
  SECTION("reconnects after the server has dropped it") {
    store.save(key, full_entry(), keep::all);
    CHECK(server.call({"CLIENT", "KILL", "TYPE", "normal"})->integer == 1);
    const find_result found = find_guarded(store, key);
    CHECK(found.entry == full_entry());
    CHECK(found.warnings.empty());
  }
}

TEST_CASE("A Redis cluster of one shard keeps the store contract") {
  const redis_server server(true);
  server.form_cluster();
  check_store_contract(redis_store(server.url("?timeout_ms=30000")));
}

TEST_CASE("A Redis cluster of several shards gets a warning wherever one node is not enough") {
  const redis_server server(true);
  const redis_server other(true);
  server.form_cluster(&other);
  const redis_store store(server.url("?timeout_ms=30000"));
  int number = 0;
  while (server.call({"CLUSTER", "KEYSLOT", name_of(key_number(number))})->integer < 8192) ++number;
  CHECK_THAT(find_guarded(store, key_number(number)).warnings.at(0), mentions("one shard"));
  CHECK_THAT(store.save(key_number(number), {}, keep::all).warnings.at(0), mentions("one shard"));
  CHECK_THAT(store.usage().warnings.at(0), mentions("one shard"));
  CHECK_THAT(store.clear().warnings.at(0), mentions("one shard"));
}

TEST_CASE("A Redis server that is down, hangs or misbehaves costs one warning") {
  const loopback_socket socket;
  std::jthread peer;
  std::string cause;
  int timeout_ms = 30'000;
  SECTION("down") { cause = "cannot connect"; }
  SECTION("silent") {
    socket.listen();
    cause = "timed out";
    timeout_ms = 200;
  }
  SECTION("a reply that never ends") {
    peer = socket.answer("$100000000\r\n", true);
    cause = "timed out";
    timeout_ms = 200;
  }
  SECTION("half a reply") {
    peer = socket.answer("$100\r\nshort", false);
    cause = "hung up";
  }
  SECTION("another protocol") {
    peer = socket.answer("HTTP/1.1 400 Bad Request\r\n", true);
    cause = "not Redis";
  }
  redis_store store = store_at(socket, timeout_ms);
  const find_result first = find_guarded(store, key_number(1));
  CHECK_FALSE(first.entry);
  REQUIRE(first.warnings.size() == 1);
  CHECK_THAT(first.warnings[0], mentions(cause));
  const store_status saved = store.save(key_number(1), {}, keep::all);
  CHECK_FALSE(saved.ok);
  CHECK(saved.warnings.empty());
  CHECK(find_guarded(store, key_number(2)).warnings.empty());
}

TEST_CASE("A server that hangs after a hit costs one warning too") {
  const loopback_socket socket;
  const auto peer = socket.answer(bulk(encode_record(key_number(1), {full_entry()})) + "$100000000\r\n", true);
  redis_store store = store_at(socket, 1000);
  const find_result found = find_guarded(store, key_number(1));
  CHECK(found.entry == full_entry());
  REQUIRE(found.warnings.size() == 1);
  CHECK_THAT(found.warnings[0], mentions("timed out"));
}

TEST_CASE("A key that SCAN gives twice counts once") {
  const loopback_socket socket;
  const auto page = [](const char* cursor) {
    return "*2\r\n" + bulk(cursor) + "*1\r\n" + bulk(name_of(key_number(1))) + ":5\r\n";
  };
  const auto peer = socket.answer("-ERR no cluster\r\n" + page("7") + page("0"), true);
  const store_usage usage = store_at(socket, 30'000).usage();
  CHECK(usage.keys == 1);
  CHECK(usage.bytes == 5);
}

TEST_CASE("Signals don't cut short the wait for a connection") {
  const loopback_socket socket;
  socket.listen(0);
  // This connection fills the backlog, so that the next one has to wait.
  store_at(socket, 10).usage();
  CHECK(status_of(in_child([&] {
          std::signal(SIGALRM, [](int) {});
          ::ualarm(5000, 5000);
          return store_at(socket, 200).usage().warnings.at(0).ends_with("timed out");
        })) == 0);
}
