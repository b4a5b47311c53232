#!lua
-- A heartbeat. It notes when it last came back after a gap. Returns all the fields asked for.
-- ARGV: now, the longest silence that is no gap, the fields of this beat's time and of its
--   resumption, then the fields to return.
local now, beat = tonumber(ARGV[1]), tonumber(redis.call('HGET', KEYS[1], ARGV[3])) or 0
if now - beat > tonumber(ARGV[2]) then
  redis.call('HSET', KEYS[1], ARGV[3], ARGV[1], ARGV[4], ARGV[1])
elseif now > beat then
  redis.call('HSET', KEYS[1], ARGV[3], ARGV[1])
end
if ARGV[3] == 'beat' then redis.call('HSET', KEYS[1], 'newer_beat', ARGV[1]) end -- see arrive.lua
return redis.call('HMGET', KEYS[1], unpack(ARGV, 5))
