# Plays a game through openapi-generator's Ruby client, and prints what the Java example does.
require "openapi_client"
require "uri"

url = URI(ENV.fetch("QUATRO_URL"))
config = OpenapiClient::Configuration.default
config.scheme, config.host, config.ignore_operation_servers = url.scheme, "#{url.host}:#{url.port}", true
games, moves = OpenapiClient::GamesApi.new, OpenapiClient::MovesApi.new

# Without `debug_auth_names`, the client would send an empty token, which is refused.
request = OpenapiClient::CreateRequest.new(name: "Rue", bots: ["random"])
seating = games.games_create(create_request: request, debug_auth_names: [])
config.access_token, game = seating.token, seating.game
until game.status == "finished"
  move = game.legal_moves.last
  game = move ? moves.moves_play(game.id, move, wait: "turn") : games.games_get(game.id, wait: "turn")
end

games.games_events(game.id).events.each do |event|
  case event
  when OpenapiClient::PlacedEvent then puts "placed #{event.tile.code} in column #{event.column}"
  when OpenapiClient::SwappedEvent then puts "swapped #{event.columns}"
  when OpenapiClient::RoundEndedEvent then puts "a line by #{event.line.match}" if event.line
  when OpenapiClient::UnknownEvent then puts "unknown #{event.type}"
  end
end
puts "winners #{game.result.winners} by #{game.result.reason}"
puts "the replay has #{games.games_replay(game.id).moves.size} moves"

begin
  moves.moves_swap(game.id, OpenapiClient::SwapRequest.new(columns: [0, 1]))
rescue OpenapiClient::ApiError => refusal
  puts "one more move is refused with #{JSON.parse(refusal.response_body)["code"]}"
end
