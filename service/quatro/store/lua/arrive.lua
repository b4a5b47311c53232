#!lua flags=allow-oom
-- Notes when a release after 1.0 first came to this Redis, or 0 if none was here before it.
-- KEYS: the pulse. ARGV: now, and '1' if any game or player is stored. Returns what was noted.
local noted, beat = unpack(redis.call('HMGET', KEYS[1], 'upgraded_at', 'beat'))
if noted then return noted end
noted = (beat or ARGV[2] == '1') and ARGV[1] or '0'
redis.call('HSET', KEYS[1], 'upgraded_at', noted)
return noted
