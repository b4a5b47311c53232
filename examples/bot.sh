#!/usr/bin/env bash
# A bot in curl and jq. It asks /v1/analysis for a win, or else for the least risk.
set -euo pipefail
url=${QUATRO_URL:-http://127.0.0.1:8000}

post() { # PATH BODY. With the key, curl's retries count once.
  local key
  key=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
  curl -fsS --retry 5 -H "Idempotency-Key: $key" ${token:+-H "Authorization: Bearer $token"} \
    -d "$2" "$url$1"
}

seating=$(post /v1/games '{"name": "Bash Bob", "bots": ["random"]}')
token=$(jq -r .token <<<"$seating")
game=$(jq .game <<<"$seating")
path=/v1/games/$(jq -r .id <<<"$game")

while [ "$(jq -r .status <<<"$game")" != finished ]; do
  case $(jq -r 'if .legal_moves == [] then "wait" else .phase end' <<<"$game") in
    wait)
      game=$(curl -fsS --retry 5 -H "Authorization: Bearer $token" "$url$path?wait=turn")
      continue ;;
    place)
      position=$(jq '{board, hand}' <<<"$game")
      moves=$(post /v1/analysis "$position" | jq -c '.moves | min_by([(.wins | not), .risk]).steps[]') ;;
    *) moves=$(jq -c '.legal_moves[0]' <<<"$game") ;;
  esac
  for move in $moves; do
    game=$(post "$path/moves?wait=turn" "$move")
  done
done
jq -c .result <<<"$game"
