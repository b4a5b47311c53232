#!lua flags=allow-oom
-- Moves or removes a job, unless someone has given it another time since it was leased.
-- KEYS: the queue. ARGV: the job, the end of the lease, its new time or 'remove', the channel.
if tonumber(redis.call('ZSCORE', KEYS[1], ARGV[1])) ~= tonumber(ARGV[2]) then return 0 end
if ARGV[3] == 'remove' then
  redis.call('ZREM', KEYS[1], ARGV[1])
else
  redis.call('ZADD', KEYS[1], ARGV[3], ARGV[1])
  redis.pcall('PUBLISH', ARGV[4], ARGV[3] .. ' ' .. ARGV[1])
end
return 1
