#!lua flags=allow-oom
-- Removes games from a player's set, except any that were created after the time in ARGV[1].
-- KEYS: the set. The other ARGV are the games' ids.
for index = 2, #ARGV do
  local added = redis.call('ZSCORE', KEYS[1], ARGV[index])
  if added and tonumber(added) <= tonumber(ARGV[1]) then
    redis.call('ZREM', KEYS[1], ARGV[index])
  end
end
