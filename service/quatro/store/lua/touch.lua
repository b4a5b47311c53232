#!lua flags=allow-oom
-- Notes that someone is present, without bringing a deleted game back. ARGV: the field, the time.
if redis.call('EXISTS', KEYS[1]) == 1 then redis.call('HSET', KEYS[1], ARGV[1], ARGV[2]) end
