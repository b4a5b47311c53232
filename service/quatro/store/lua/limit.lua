#!lua flags=allow-oom
-- Counts a request in a leaky bucket. The key holds the time at which the bucket is empty again.
-- ARGV: now, the milliseconds that this request costs, the window. Returns the wait, or 0.
local now, cost, window = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local empty_at = math.max(tonumber(redis.call('GET', KEYS[1])) or 0, now) + cost
if empty_at - now > window + 0.5 then return math.ceil(empty_at - now - window) end
redis.call('SET', KEYS[1], string.format('%.3f', empty_at), 'PX', math.ceil(empty_at - now))
return 0
