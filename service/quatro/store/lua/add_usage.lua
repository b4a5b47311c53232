#!lua flags=allow-oom
-- Adds to the bytes that an address has stored, and returns the total, which fades with time.
-- The key holds the total and the time at which it was last changed.
-- ARGV: now, the bytes to add or take away, and the time in which they fade to 1/e.
local now, fade_ms = tonumber(ARGV[1]), tonumber(ARGV[3])
local usage, at = string.match(redis.call('GET', KEYS[1]) or '', '^(%d+) (%d+)$')
usage = usage and usage * math.exp(math.min(0, at - now) / fade_ms) or 0
usage = math.max(0, usage + ARGV[2])
redis.call('SET', KEYS[1], string.format('%.0f %s', usage, ARGV[1]), 'PX', ARGV[3])
return usage
