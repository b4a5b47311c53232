#!lua flags=no-writes,allow-oom
-- Returns the newest notice's id, and the notices after the id in ARGV[1]. Ids rise by one.
local last = redis.call('LRANGE', KEYS[1], -1, -1)[1]
local newest = tonumber(last and string.match(last, '^%d+') or 0)
local wanted = newest - tonumber(ARGV[1])
return {newest, wanted > 0 and redis.call('LRANGE', KEYS[1], -wanted, -1) or {}}
