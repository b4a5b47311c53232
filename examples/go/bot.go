// Plays a game through a client from openapi-generator.
//
//	openapi-generator-cli generate -i ../../openapi.yaml -g go -o build
//	go run -mod=mod .
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"

	quatro "github.com/GIT_USER_ID/GIT_REPO_ID"
)

// answer returns what a call gave, and stops the program if the call failed.
func answer[T any](value T, _ *http.Response, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// choose returns the move to play. Put your own strategy here.
func choose(legal []quatro.Move) *quatro.Move {
	return &legal[len(legal)-1]
}

// printEvent prints a line about an event.
func printEvent(event quatro.Event) {
	// Go by the type. A kind from a later release may be put in the field of one that it resembles.
	fields, _ := event.ToMap()
	switch fields["type"] {
	case "placed":
		fmt.Println("placed", event.PlacedEvent.Tile.Code, "in column", event.PlacedEvent.Column)
	case "swapped":
		fmt.Println("swapped", event.SwappedEvent.Columns)
	case "round_ended":
		if line := event.RoundEndedEvent.Line.Get(); line != nil {
			fmt.Println("a line by", line.Match)
		}
	default:
		fmt.Println(fields["type"])
	}
}

func main() {
	url, isSet := os.LookupEnv("QUATRO_URL")
	if !isSet {
		url = "http://127.0.0.1:8000"
	}
	config := quatro.NewConfiguration()
	config.Servers = quatro.ServerConfigurations{{URL: url}}
	client := quatro.NewAPIClient(config)

	request := quatro.CreateRequest{Bots: []string{"random"}}
	request.SetName("Gus")
	guest := context.Background()
	seating := answer(client.GamesAPI.GamesCreate(guest).CreateRequest(request).Execute())
	me := context.WithValue(guest, quatro.ContextAccessToken, seating.GetToken())

	game, id := &seating.Game, seating.Game.Id
	for game.Status != "finished" {
		if len(game.LegalMoves) == 0 {
			game = answer(client.GamesAPI.GamesGet(me, id).Wait("turn").Execute())
			continue
		}
		move := quatro.MovesPlayRequest{Move: choose(game.LegalMoves)}
		game = answer(client.MovesAPI.MovesPlay(me, id).MovesPlayRequest(move).Wait("turn").Execute())
	}

	for _, event := range answer(client.GamesAPI.GamesEvents(me, id).Execute()).Events {
		printEvent(event)
	}
	result := game.GetResult()
	fmt.Println("winners", result.Winners, "by", result.Reason)
	replay := answer(client.GamesAPI.GamesReplay(me, id).Execute())
	fmt.Println("the replay has", len(replay.Moves), "moves")

	swap := quatro.SwapRequest{Columns: []int32{0, 1}}
	_, _, err := client.MovesAPI.MovesSwap(me, id).SwapRequest(swap).Execute()
	var refusal *quatro.GenericOpenAPIError
	if errors.As(err, &refusal) {
		fmt.Println("one more move is refused with", refusal.Model().(quatro.Problem).Code)
	}
}
