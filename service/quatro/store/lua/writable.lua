#!lua
-- Tests that Redis takes writes, without writing.
-- Redis refuses to start a script that may write for the same reasons as it would refuse a move.
return 1
