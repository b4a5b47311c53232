#!lua flags=allow-oom
-- Removes games from a player's index, unless their time is after ARGV[1].
for index = 2, #ARGV do
  local added = redis.call('ZSCORE', KEYS[1], ARGV[index])
  if added and tonumber(added) <= tonumber(ARGV[1]) then redis.call('ZREM', KEYS[1], ARGV[index]) end
end
