#!lua flags=allow-oom
-- Takes a due job by putting it off: if its taker dies, it simply falls due again.
-- KEYS: the queue. ARGV: the job, now, the end of the lease.
local due = redis.call('ZSCORE', KEYS[1], ARGV[1])
if not due or tonumber(due) > tonumber(ARGV[2]) then return 0 end
redis.call('ZADD', KEYS[1], ARGV[3], ARGV[1])
return 1
