#!lua flags=no-writes,allow-oom
-- Returns the positions of the commands that this user may not run. ARGV[1] is a JSON list of them.
local check, denied = assert(redis.acl_check_cmd), {}
for index, command in ipairs(cjson.decode(ARGV[1])) do
  -- The check raises an error for a command that the host has removed.
  local exists, is_allowed = pcall(check, unpack(command))
  if not (exists and is_allowed) then table.insert(denied, index) end
end
return denied
