#!lua flags=allow-oom
-- Adds one to the field ARGV[1].
return redis.call('HINCRBY', KEYS[1], ARGV[1], 1)
