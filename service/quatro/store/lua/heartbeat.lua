#!lua
-- Records a heartbeat, notes the time if the beat ends a gap, and returns the fields of `Beats`.
-- ARGV: now, the longest silence that is no gap, and 1 for a worker or 3 for an API server.
local names = {'beat', 'resumed', 'api_beat', 'api_resumed'}
local times = redis.call('HMGET', KEYS[1], unpack(names))
local now, beat, resumed = ARGV[1], tonumber(ARGV[3]), ARGV[3] + 1
local silence = now - (times[beat] or 0)
if silence > 0 then times[beat] = now end
if silence > tonumber(ARGV[2]) or not times[resumed] then times[resumed] = now end
redis.call('HSET', KEYS[1], names[beat], times[beat], names[resumed], times[resumed])
return times
