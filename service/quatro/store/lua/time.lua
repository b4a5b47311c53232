#!lua flags=no-writes
-- KEYS[1] only picks the node of a cluster whose clock everyone follows.
return redis.call('TIME')
