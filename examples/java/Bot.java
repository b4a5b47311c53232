// Plays a game through a client from openapi-generator. It needs Java 17 and Maven.
//
// openapi-generator-cli generate -i ../../openapi.yaml -g java --library native -o build
// mvn -q -f build -DskipTests package
// java -cp 'build/target/classes:build/target/lib/*' Bot.java

import java.util.List;
import org.openapitools.client.ApiClient;
import org.openapitools.client.ApiException;
import org.openapitools.client.api.GamesApi;
import org.openapitools.client.api.MovesApi;
import org.openapitools.client.model.*;

public class Bot {
    public static void main(String[] args) throws Exception {
        var client = new ApiClient();
        client.updateBaseUri(System.getenv().getOrDefault("QUATRO_URL", "http://127.0.0.1:8000"));

        var request = new CreateRequest().name("Jo").addBotsItem(CreateRequest.BotsEnum.RANDOM);
        Seating seating = new GamesApi(client).gamesCreate(null, null, request);

        // An API object copies the client's settings, so make those that need the token after this.
        client.setRequestInterceptor(r -> r.header("Authorization", "Bearer " + seating.getToken()));
        var games = new GamesApi(client);
        var moves = new MovesApi(client);

        Game game = seating.getGame();
        String id = game.getId();
        while (!game.getStatus().equals("finished")) {
            List<Move> legal = game.getLegalMoves();
            if (legal.isEmpty()) {
                game = games.gamesGet(id, null, null, "turn", null);
            } else {
                game = moves.movesPlay(id, new MovesPlayRequest(choose(legal)), null, null, "turn", null);
            }
        }

        for (Event event : games.gamesEvents(id, null, null, null, null).getEvents()) {
            printEvent(event.getActualInstance());
        }
        Result result = game.getResult();
        System.out.println("winners " + result.getWinners() + " by " + result.getReason());
        System.out.println("the replay has " + games.gamesReplay(id, null).getMoves().size() + " moves");

        try {
            moves.movesSwap(id, new SwapRequest().columns(List.of(0, 1)), null, null, null, null);
        } catch (ApiException refusal) {
            Problem problem = client.getObjectMapper().readValue(refusal.getResponseBody(), Problem.class);
            System.out.println("one more move is refused with " + problem.getCode());
        }
    }

    /** Returns the move to play. Put your own strategy here. */
    static Move choose(List<Move> legal) {
        return legal.get(legal.size() - 1);
    }

    /** Prints a line about an event, if it is of a kind that this bot cares about. */
    static void printEvent(Object event) {
        if (event instanceof PlacedEvent placed) {
            System.out.println("placed " + placed.getTile().getCode() + " in column " + placed.getColumn());
        } else if (event instanceof SwappedEvent swapped) {
            System.out.println("swapped " + swapped.getColumns());
        } else if (event instanceof RoundEndedEvent ended && ended.getLine() != null) {
            System.out.println("a line by " + ended.getLine().getMatch());
        } else if (event instanceof UnknownEvent unknown) {
            System.out.println("unknown " + unknown.getType());
        }
    }
}
