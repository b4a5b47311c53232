#!lua flags=allow-oom
-- Records that a player was seen, unless their token has changed, and prunes the online list.
-- KEYS: the player, and the online list.
-- ARGV: the hash of their token, their name, the time, and the time before which one is offline.
if redis.call('HGET', KEYS[1], 'proof') ~= ARGV[1] then return end
redis.call('HSET', KEYS[1], 'seen', ARGV[3])
redis.call('ZADD', KEYS[2], ARGV[3], ARGV[2])
redis.call('ZREMRANGEBYSCORE', KEYS[2], 0, ARGV[4])
