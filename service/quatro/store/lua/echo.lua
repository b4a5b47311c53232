#!lua flags=allow-oom
-- Publishes a message from the node that has KEYS[1]. ARGV: the channel, the message.
redis.call('PUBLISH', ARGV[1], ARGV[2])
