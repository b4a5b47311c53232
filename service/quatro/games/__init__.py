"""Load a game, change it, commit it, wait for it; and the jobs that fall due."""
