# People save Games, Updates, events and Replays, and today's SDK must load those of every release.
# So the generator gives a default to each field that such a model did not have from the start.

# The fields that each model had in the first release that had it. Never change a line.
first_fields:
  Cell: [column, row]
  CountedEvent: [version, at, seat, type, tiles, points]
  DeclinedEvent: [version, at, type, name]
  DrewEvent: [version, at, seat, count, tiles, type]
  ExchangeMove: [type, tile]
  ExchangedEvent: [version, at, seat, count, tiles, type]
  FinishedEvent: [version, at, type, result]
  Game: [id, version, status, round, turn, phase, board, bag, seats, you, hand, legal_moves,
    deadline, rounds, result, rematch, rematch_of, options, custom, rated, commitment, created_at,
    stream_url]
  JoinedEvent: [version, at, seat, type, name]
  LeftEvent: [version, at, seat, type, reason]
  Line: [match, cells]
  Options: [players, bots, public, first_seat, rounds, target_score, scoring, turn_seconds]
  PlaceMove: [type, tile, column]
  PlacedEvent: [version, at, seat, type, tile, column, row, pushed_out]
  RematchDeclinedEvent: [version, at, seat, type]
  RematchEvent: [version, at, type, game]
  Replay: [format, id, seed, commitment, custom, options, setup, seats, opener, moves, events,
    rounds, result]
  ReplayStep: [version, seat, move, left]
  Result: [winners, reason]
  RoundEndedEvent: [winner, points, line, version, at, type, board]
  RoundResult: [winner, points, line]
  RoundStartedEvent: [version, at, type, round, board]
  Seat: [seat, name, bot, player, tiles, score, out]
  Setup: [hands, board, draws]
  SwapMove: [type, columns]
  SwappedEvent: [version, at, seat, type, columns]
  TakenEvent: [version, at, seat, count, tiles, type]
  Tile: [code, color, number, action]
  TurnStartedEvent: [version, at, seat, type, deadline]
  UnknownEvent: [version, at, type]
  UnknownMove: [type]
  Update: [events, game]

# A later field defaults to None if it may be null, and a list is empty. Any other needs a line here:
# a Python expression, in which `fields` is a dict of the model's fields that come before it.
defaults:
  # Why a round was drawn follows from the rules, which the SDK does not have.
  RoundEndedEvent.reason: &reason '"line" if fields.get("line") else "unknown"'
  RoundResult.reason: *reason
