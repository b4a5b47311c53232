#!lua
-- One version of a game. Lua does not roll back, so every check comes before the first write.
-- KEYS: the game, its log, then one key for each index change.
-- ARGV: the commit that was read, the new commit, a field that must be absent, the log entry,
--   the channel, the number of hash arguments, those arguments, then a pair for each index change.
local found = redis.call('HMGET', KEYS[1], 'commit', ARGV[3])
if found[1] == ARGV[2] then return 1 end
if (found[1] or '') ~= ARGV[1] or found[2] then return 0 end

local last = 6 + ARGV[6]
for index = 3, #KEYS do
  if ARGV[last + 2 * index - 5] == 'claim' and redis.call('EXISTS', KEYS[index]) == 1 then
    return 0
  end
end

redis.call('HSET', KEYS[1], 'commit', ARGV[2], unpack(ARGV, 7, last))
local version = ARGV[4] ~= '' and redis.call('RPUSH', KEYS[2], ARGV[4]) or ''
for index = 3, #KEYS do
  local change, member = ARGV[last + 2 * index - 5], ARGV[last + 2 * index - 4]
  if change == 'claim' then
    redis.call('SET', KEYS[index], member, 'EX', 86400)
  elseif change == 'remove' then
    redis.call('ZREM', KEYS[index], member)
  else
    redis.call('ZADD', KEYS[index], change, member)
    if string.sub(KEYS[index], -5) == ':bots' then redis.call('PUBLISH', 'quatro:bots', member) end
  end
end
redis.call('PUBLISH', ARGV[5], version)
return 1
