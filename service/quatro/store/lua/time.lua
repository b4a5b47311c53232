#!lua flags=no-writes,allow-oom
-- KEYS[1] only picks the node of a cluster whose clock everyone follows.
return redis.call('TIME')
