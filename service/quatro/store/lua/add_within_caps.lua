#!lua
-- Adds a game to all of these sets and returns -1, or else returns the position of a full set.
-- KEYS: sets of games by time. ARGV: the game, the time, then two for each set: the most that it
-- may hold, and how long an entry lasts, or 0 for as long as its game waits.
local now = tonumber(ARGV[2])
for index, key in ipairs(KEYS) do
  local max_size, window_ms = tonumber(ARGV[2 * index + 1]), tonumber(ARGV[2 * index + 2])
  if window_ms > 0 then redis.call('ZREMRANGEBYSCORE', key, 0, now - window_ms) end
  if not redis.call('ZSCORE', key, ARGV[1]) and redis.call('ZCARD', key) >= max_size then
    return index
  end
end
for index, key in ipairs(KEYS) do
  local window_ms = tonumber(ARGV[2 * index + 2])
  redis.call('ZADD', key, ARGV[2], ARGV[1])
  if window_ms > 0 then redis.call('EXPIRE', key, math.ceil(window_ms / 1000)) end
end
return -1
