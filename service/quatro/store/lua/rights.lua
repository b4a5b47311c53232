#!lua flags=no-writes,allow-oom
-- Returns the places of the commands that this user may not run. ARGV[1] is a JSON list of them.
local denied = {}
for index, command in ipairs(cjson.decode(ARGV[1])) do
  if not redis.acl_check_cmd(unpack(command)) then table.insert(denied, index) end
end
return denied
