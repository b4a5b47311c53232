#!lua flags=allow-oom
-- Adds to what an address has stored, unless that is over the most already. The key holds the
-- weight and its time. ARGV: now, the bytes to add, the most, the time in which it all fades.
local now, fades_in = tonumber(ARGV[1]), tonumber(ARGV[4])
local weight, at = string.match(redis.call('GET', KEYS[1]) or '', '^(%d+) (%d+)$')
weight = weight and weight * math.min(1, math.max(0, 1 - (now - at) / fades_in)) or 0
if weight > tonumber(ARGV[3]) then return 0 end
redis.call('SET', KEYS[1], string.format('%.0f %s', weight + ARGV[2], ARGV[1]), 'PX', ARGV[4])
return 1
