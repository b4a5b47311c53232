#!lua
-- Stores a change to a game by compare-and-set. Returns 1 if it is stored, even by an earlier try,
-- and otherwise 0. Lua does not roll back, so every check comes before the first write.
-- KEYS: the game, its log, then one key for each index change.
-- ARGV: the commit that was read, the new commit, a field that must be absent, the log entry,
--   the channel, the number of hash arguments, those arguments, then for each index change:
--   what to do, the member, and a channel to announce it on or ''. Last comes what waiters are told
--   after the version's number.
local found = redis.call('HMGET', KEYS[1], 'commit', ARGV[3])
if found[1] == ARGV[2] then return 1 end
if (found[1] or '') ~= ARGV[1] or found[2] then return 0 end

local last = 6 + ARGV[6]
local function change_of(index)
  local first = last + 3 * (index - 3) + 1
  return unpack(ARGV, first, first + 2)
end

for index = 3, #KEYS do
  if change_of(index) == 'claim' and redis.call('EXISTS', KEYS[index]) == 1 then return 0 end
end

-- A wake-up that is refused only costs time, so it must not turn a commit into an error.
redis.call('HSET', KEYS[1], unpack(ARGV, 7, last))
local version = ARGV[4] ~= '' and redis.call('RPUSH', KEYS[2], ARGV[4]) or ''
for index = 3, #KEYS do
  local change, member, channel = change_of(index)
  if change == 'claim' then
    redis.call('SET', KEYS[index], member, 'EX', 86400)
  elseif change == 'remove' then
    redis.call('ZREM', KEYS[index], member)
  else
    redis.call('ZADD', KEYS[index], change, member)
    if channel ~= '' then redis.pcall('PUBLISH', channel, change .. ' ' .. member) end
  end
end
redis.pcall('PUBLISH', ARGV[5], version .. ARGV[#ARGV])
return 1
