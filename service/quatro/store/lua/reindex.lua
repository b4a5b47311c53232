#!lua flags=allow-oom
-- Applies index changes with no new version, if the game is still as it was read. The script can
-- also delete the game, which is how a full Redis gets room again.
-- KEYS: the game, its log, then the indexes.
-- ARGV: the commit, 'delete' or '', then the changes as for a commit.
if (redis.call('HGET', KEYS[1], 'commit') or '') ~= ARGV[1] then return 0 end
if ARGV[2] == 'delete' then redis.call('UNLINK', KEYS[1], KEYS[2]) end
for index = 3, #KEYS do
  local change, member, channel = unpack(ARGV, 3 * index - 6, 3 * index - 4)
  if change == 'remove' then
    redis.call('ZREM', KEYS[index], member)
  else
    redis.call('ZADD', KEYS[index], change, member)
    if channel ~= '' then redis.pcall('PUBLISH', channel, change .. ' ' .. member) end
  end
end
return 1
