#!lua
-- Writes one process's heartbeat, and records an outage if any part of the service has been silent.
-- KEYS: the heartbeats' hash, and the outages, whose members are starts and whose scores are ends.
-- ARGV: now, the beating web worker's id or '' for a job worker, the prefix of the web workers'
--   channels, then MAX_GAP_MS, RECONNECT_MS, MAX_FROZEN_MS and MAX_OUTAGES.
-- Returns the time of any web worker's last beat, or 0.
local now, own_id, channel_prefix = tonumber(ARGV[1]), ARGV[2], ARGV[3]
local max_gap, reconnect, max_frozen = tonumber(ARGV[4]), tonumber(ARGV[5]), tonumber(ARGV[6])

local pulse, listed = {}, redis.call('HGETALL', KEYS[1])
for index = 1, #listed, 2 do pulse[listed[index]] = listed[index + 1] end

local function whole(time) return string.format('%.0f', time) end

-- Adds an outage, joined to the last one if they touch. Past the limit, the oldest is folded into
-- the next, so that their total length is kept.
local function record_outage(start, finish)
  local last = redis.call('ZRANGE', KEYS[2], -1, -1, 'WITHSCORES')
  if last[1] and tonumber(last[2]) >= start then start = tonumber(last[1]) end
  redis.call('ZADD', KEYS[2], 'GT', whole(finish), whole(start))
  if redis.call('ZCARD', KEYS[2]) > tonumber(ARGV[7]) then
    local oldest = redis.call('ZRANGE', KEYS[2], 0, 1, 'WITHSCORES')
    redis.call('ZREM', KEYS[2], oldest[1], oldest[3])
    redis.call('ZADD', KEYS[2], oldest[4], whole(oldest[3] - (oldest[2] - oldest[1])))
  end
end

-- A frozen process keeps its subscription, and a dead one's ends with its connection.
local function is_subscribed(id)
  return redis.pcall('PUBLISH', channel_prefix .. id, '') == 1
end

-- Earlier releases wrote no `up_at`.
local up_at = tonumber(pulse.up_at or pulse.beat)
if up_at and now - up_at > max_gap then record_outage(up_at, now + reconnect) end

local role = own_id == '' and 'beat' or 'api_beat'
pulse[role] = whole(math.max(now, tonumber(pulse[role]) or 0))
local changes = {role, pulse[role]}
if own_id ~= '' then
  local field = 'web:' .. own_id
  pulse[field] = ARGV[1] .. (is_subscribed(own_id) and ' subscribed' or '')
  changes[3], changes[4] = field, pulse[field]
end

-- The service is known to have been up until the oldest beat of those that it depends on: any one
-- job worker, any one web worker, and every web worker that may still hold requests.
up_at = math.min(tonumber(pulse.beat) or now, tonumber(pulse.api_beat) or now)
for field, value in pairs(pulse) do
  local id = string.match(field, '^web:(.*)')
  if id then
    local at, was_subscribed = string.match(value, '^(%d+)(.*)')
    local silence = now - at
    local has_died = silence > max_gap / 2 and was_subscribed ~= '' and not is_subscribed(id)
    if has_died or silence > max_frozen then
      redis.call('HDEL', KEYS[1], field)
    else
      up_at = math.min(up_at, tonumber(at))
    end
  end
end
up_at = math.max(up_at, tonumber(pulse.up_at) or 0)
redis.call('HSET', KEYS[1], 'up_at', whole(up_at), unpack(changes))
return tonumber(pulse.api_beat) or 0
