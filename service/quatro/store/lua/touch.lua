#!lua flags=allow-oom
-- Sets one field of a game or a tournament to note that someone is present, without bringing a
-- deleted one back. ARGV: the field, its value.
if redis.call('EXISTS', KEYS[1]) == 1 then redis.call('HSET', KEYS[1], ARGV[1], ARGV[2]) end
