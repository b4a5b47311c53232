<?php
// Plays a game through openapi-generator's PHP client, and prints what the Java example does.

use OpenAPI\Client\{ApiException, Configuration};
use OpenAPI\Client\Api\{GamesApi, MovesApi};
use OpenAPI\Client\Model\{CreateRequest, SwapRequest};

// Composer would do these two, for Guzzle and for the client.
require "GuzzleHttp/autoload.php";
spl_autoload_register(function ($class) {
    $file = strtr($class, ["OpenAPI\\Client" => "build/lib", "\\" => "/"]) . ".php";
    if (is_file($file)) require $file;
});

$config = (new Configuration())->setHost(getenv("QUATRO_URL"));
$games = new GamesApi(config: $config);
$moves = new MovesApi(config: $config);

$seating = $games->gamesCreate(create_request: new CreateRequest(["name" => "Phil", "bots" => ["random"]]));
$config->setAccessToken($seating->getToken());
$game = $seating->getGame();
$id = $game->getId();
while ($game->getStatus() !== "finished") {
    $legal = $game->getLegalMoves();
    $game = $legal ? $moves->movesPlay($id, end($legal), wait: "turn") : $games->gamesGet($id, wait: "turn");
}

foreach ($games->gamesEvents($id)->getEvents() as $event) {
    echo match (true) {
        $event->getType() === "placed" => "placed {$event->getTile()->getCode()} in column {$event->getColumn()}\n",
        $event->getType() === "swapped" => "swapped " . json_encode($event->getColumns()) . "\n",
        $event->getLine() !== null => "a line by {$event->getLine()->getMatch()}\n",
        default => "{$event->getType()}\n",
    };
}
echo "winners ", json_encode($game->getResult()->getWinners()), " by {$game->getResult()->getReason()}\n";
echo "the replay has ", count($games->gamesReplay($id)->getMoves()), " moves\n";

try {
    $moves->movesSwap($id, new SwapRequest(["columns" => [0, 1]]));
} catch (ApiException $refusal) {
    echo "one more move is refused with {$refusal->getResponseObject()->getCode()}\n";
}
