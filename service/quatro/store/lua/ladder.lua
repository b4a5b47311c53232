#!lua
-- The ladder's compare-and-set. ARGV[1] is JSON: the checks, then the writes.
-- A check is [expected, command, index into KEYS, ...]; a write is the same without `expected`.
local checks, writes = unpack(cjson.decode(ARGV[1]))
for _, check in ipairs(checks) do
  if (redis.call(check[2], KEYS[check[3]], unpack(check, 4)) or '') ~= check[1] then return 0 end
end
for _, write in ipairs(writes) do
  if write[1] == 'PUBLISH' then
    redis.pcall('PUBLISH', write[3], '')
  else
    redis.call(write[1], KEYS[write[2]], unpack(write, 3))
  end
end
return 1
