#!lua flags=allow-oom
-- Adds to the bytes that an address has stored, and returns them. The key also holds their time.
-- ARGV: now, the bytes to add or take away, the time in which they all fade.
local now, fades_in = tonumber(ARGV[1]), tonumber(ARGV[3])
local weight, at = string.match(redis.call('GET', KEYS[1]) or '', '^(%d+) (%d+)$')
weight = weight and weight * math.min(1, math.max(0, 1 - (now - at) / fades_in)) or 0
weight = math.max(0, weight + ARGV[2])
redis.call('SET', KEYS[1], string.format('%.0f %s', weight, ARGV[1]), 'PX', ARGV[3])
return weight
