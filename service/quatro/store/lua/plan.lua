#!lua
-- A compare-and-set within one hash slot. ARGV[1] is JSON: the checks, then the writes.
-- A check is [expected, command, index into KEYS, ...]; a write is the same without `expected`.
local own = {}

function own.PUBLISH(_, channel, message)
  redis.pcall('PUBLISH', channel, message or '')
end

-- Gives a notice the id after the last one's.
function own.NOTICE(key, channel, most, text)
  local last = redis.call('LRANGE', key, -1, -1)[1]
  local id = string.format('%d', (last and string.match(last, '^%d+') or 0) + 1)
  redis.call('RPUSH', key, id .. ' ' .. text)
  redis.call('LTRIM', key, -most, -1)
  redis.pcall('PUBLISH', channel, id)
end

-- Adds a record. If that set and the other one then have too many, their oldest goes.
function own.RECORD(key, other_index, most, record)
  local other = KEYS[tonumber(other_index)]
  redis.call('ZADD', key, 0, record)
  if redis.call('ZCARD', key) + redis.call('ZCARD', other) > tonumber(most) then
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
  if own[write[1]] then
    own[write[1]](KEYS[write[2]], unpack(write, 3))
  else
    redis.call(write[1], KEYS[write[2]], unpack(write, 3))
  end
end
return 1
