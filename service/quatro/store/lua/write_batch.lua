#!lua
-- Runs a WriteBatch within one hash slot. Returns 0, and writes nothing, if any check fails.
-- ARGV[1] is JSON: the checks, then the writes.
-- A check is [expected, command, index into KEYS, ...]; a write is the same without `expected`.

-- A write may name one of these functions instead of a Redis command.
local custom = {}

-- Publishes a message. A refused wake-up must not fail the batch.
function custom.PUBLISH(_, channel, message)
  redis.pcall('PUBLISH', channel, message or '')
end

-- Appends a notice with the next id, trims the list, and announces the id.
function custom.NOTICE(key, channel, max_kept, text)
  local last = redis.call('LRANGE', key, -1, -1)[1]
  local id = string.format('%d', (last and string.match(last, '^%d+') or 0) + 1)
  redis.call('RPUSH', key, id .. ' ' .. text)
  redis.call('LTRIM', key, -max_kept, -1)
  redis.pcall('PUBLISH', channel, id)
end

-- Adds a record. If the player's two sets then hold too many, their oldest record is dropped.
function custom.RECORD(key, other_index, max_kept, record)
  local other = KEYS[tonumber(other_index)]
  redis.call('ZADD', key, 0, record)
  if redis.call('ZCARD', key) + redis.call('ZCARD', other) > tonumber(max_kept) then
    local one, two = redis.call('ZRANGE', key, 0, 0)[1], redis.call('ZRANGE', other, 0, 0)[1]
    if two and tonumber(string.sub(two, 1, 13)) < tonumber(string.sub(one, 1, 13)) then
      redis.call('ZREM', other, two)
    else
      redis.call('ZREM', key, one)
    end
  end
end

local checks, writes = unpack(cjson.decode(ARGV[1]))
for _, check in ipairs(checks) do
  if (redis.call(check[2], KEYS[check[3]], unpack(check, 4)) or '') ~= check[1] then return 0 end
end
for _, write in ipairs(writes) do
  if custom[write[1]] then
    custom[write[1]](KEYS[write[2]], unpack(write, 3))
  else
    redis.call(write[1], KEYS[write[2]], unpack(write, 3))
  end
end
return 1
