#!lua
-- Enters a challenge in all its sets, unless one of them is full. Returns that one's place, or -1.
-- KEYS: sets of games by time. ARGV: the game, the time, then two for each set: the most that it
-- may hold, and how long an entry lasts, or 0 for as long as its game waits.
local now = tonumber(ARGV[2])
for index, key in ipairs(KEYS) do
  local most, lasts = tonumber(ARGV[2 * index + 1]), tonumber(ARGV[2 * index + 2])
  if lasts > 0 then redis.call('ZREMRANGEBYSCORE', key, 0, now - lasts) end
  if not redis.call('ZSCORE', key, ARGV[1]) and redis.call('ZCARD', key) >= most then
    return index
  end
end
for index, key in ipairs(KEYS) do
  local lasts = tonumber(ARGV[2 * index + 2])
  redis.call('ZADD', key, ARGV[2], ARGV[1])
  if lasts > 0 then redis.call('EXPIRE', key, math.ceil(lasts / 1000)) end
end
return -1
