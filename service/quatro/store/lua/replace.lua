#!lua flags=allow-oom
-- Replaces a game and its log with the packed form. This frees memory, so it runs on a full Redis.
-- KEYS and ARGV are those of a commit, but ARGV[3] is unused, and ARGV[4] is a new version to
-- announce, or ''.
local commit = redis.call('HGET', KEYS[1], 'commit')
if commit == ARGV[2] then return 1 end
if commit ~= ARGV[1] then return 0 end

local last = 6 + ARGV[6]
-- If this user may not write, that must show before anything is deleted.
redis.call('HSET', KEYS[1], 'commit', commit)
redis.call('UNLINK', KEYS[1], KEYS[2])
redis.call('HSET', KEYS[1], unpack(ARGV, 7, last))
for index = 3, #KEYS do
  local change, member, channel = unpack(ARGV, last + 3 * (index - 3) + 1)
  if change == 'remove' then
    redis.call('ZREM', KEYS[index], member)
  else
    redis.call('ZADD', KEYS[index], change, member)
    if channel ~= '' then redis.pcall('PUBLISH', channel, change .. ' ' .. member) end
  end
end
if ARGV[4] ~= '' then redis.pcall('PUBLISH', ARGV[5], ARGV[4]) end
return 1
