#!/bin/sh
# quatro arena 'exec:sh examples/starters/bot.sh' random
# It keeps its action tiles for as long as it has a plain one that fits.
choose='
  .seed as $seed
  | .game.legal_moves
  | (map(select(.tile | length == 2)) | select(length > 0)) // .
  | select(length > 0)
  | .[$seed % length]
'

# With no legal moves, the line only tells how the game ended, and jq writes nothing.
# Standard output is for moves alone. Debug with `debug` in jq, or `echo ... >&2`.
while IFS= read -r line; do
  printf '%s\n' "$line" | jq -c "$choose"
done
