#!lua flags=allow-oom
-- Leases a due job by postponing it, so that it falls due again if its worker dies.
-- Returns 0 if the job is missing or is not due.
-- KEYS: the queue. ARGV: the job, now, the end of the lease.
local due = redis.call('ZSCORE', KEYS[1], ARGV[1])
if not due or tonumber(due) > tonumber(ARGV[2]) then return 0 end
redis.call('ZADD', KEYS[1], ARGV[3], ARGV[1])
return 1
