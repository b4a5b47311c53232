#!lua flags=no-writes,allow-oom
-- Returns Redis's time. KEYS[1] only picks the node of a cluster whose clock everyone follows.
return redis.call('TIME')
