#!lua
-- The workers' heartbeat. Returns when it last came back after a gap. A full Redis refuses this
-- script as it refuses moves, so that time counts as a gap too.
-- ARGV: now, the longest silence that is no gap.
local found = redis.call('HMGET', KEYS[1], 'beat', 'resumed')
local now, beat, resumed = tonumber(ARGV[1]), tonumber(found[1]) or 0, found[2]
if now - beat > tonumber(ARGV[2]) then resumed = ARGV[1] end
if now > beat then redis.call('HSET', KEYS[1], 'beat', ARGV[1], 'resumed', resumed) end
return resumed
