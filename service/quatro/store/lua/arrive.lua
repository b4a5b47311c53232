#!lua flags=allow-oom
-- Notes when a release after 1.0 came to this Redis, or 0 if none was here before it.
-- KEYS: the pulse. ARGV: now, and '1' if any game or player is stored. Returns what is noted.
local noted, beat, ours = unpack(redis.call('HMGET', KEYS[1], 'upgraded_at', 'beat', 'newer_beat'))
-- Workers of 1.0 have been beating alone, so an earlier upgrade was undone or has not reached them.
if beat and beat - (ours or 0) > 3000 then
  redis.call('HSET', KEYS[1], 'api_beat', 0)
  noted = false
end
if noted then return noted end
noted = (beat or ARGV[2] == '1') and ARGV[1] or '0'
redis.call('HSET', KEYS[1], 'upgraded_at', noted)
return noted
