#!lua flags=allow-oom
-- Sets memory aside for a game, or releases it. Returns 0, and changes nothing, if there is no room.
-- Each key holds a total and the time of its last change. The totals fade, as in add_usage.lua, so
-- that a release which a crash has lost does not hold room for ever.
-- KEYS: everyone's total, and one address's.
-- ARGV: now, the bytes to add or take away, the time of fading, and the most that each key may hold.
--   There is room if either of the two totals is within its limit.
local now, size, fade_ms = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local totals, has_room = {}, size < 0
for index, key in ipairs(KEYS) do
  local total, at = string.match(redis.call('GET', key) or '', '^(%d+) (%d+)$')
  total = total and total * math.exp(math.min(0, at - now) / fade_ms) or 0
  totals[index] = math.max(0, total + size)
  has_room = has_room or totals[index] <= tonumber(ARGV[3 + index])
end
if not has_room then return 0 end
for index, total in ipairs(totals) do
  redis.call('SET', KEYS[index], string.format('%.0f %s', total, ARGV[1]), 'PX', ARGV[3])
end
return 1
