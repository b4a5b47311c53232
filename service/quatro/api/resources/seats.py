"""Serve the routes that take and leave seats, in a new game, an open one or a rematch."""

from dataclasses import replace
from typing import get_args

from marshmallow import ValidationError

from quatro.api.auth import AuthenticatedPlayer, PlayerOrGuest, Seated
from quatro.api.blueprint import GAME_IN_PATH, ApiBlueprint
from quatro.api.context import request, service
from quatro.api.fields import (
    Flag,
    Text,
    TileCode,
    WholeNumber,
    as_sentence,
    board,
    items,
    one_of,
    shown_name,
)
from quatro.api.inputs import Input, Query, nested, optional, required
from quatro.api.resources.game_responses import game_response, seating_response, with_callers_seat
from quatro.api.resources.players import player_name
from quatro.api.responses import Response
from quatro.bots.levels import LEVELS
from quatro.errors import Code
from quatro.games import challenges, playing, rematches, seating
from quatro.games.seating import Applicant
from quatro.model import GameOptions
from quatro.rules import HAND_SIZE, MAX_ROUNDS, TILES, Scoring, Setup
from quatro.rules.scenarios import SCENARIOS
from quatro.views import schemas

MAX_TURN_SECONDS = 604_800
PUBLIC_TURN_SECONDS = 300
SCORINGS: tuple[Scoring, ...] = get_args(Scoring)

blueprint = ApiBlueprint("seats", __name__, tag="games", path_parameters=GAME_IN_PATH)


class JoinRequest(Input):
    """Who is sitting down."""

    name = optional(
        shown_name(), "The name to show, in any script. A player's own by default.", example="Ada"
    )
    age = optional(
        WholeNumber(0, 150), "The youngest player starts. An age is never shown to anyone."
    )

    def applicant(self, who: PlayerOrGuest) -> Applicant:
        """Return the Applicant who asks for a seat: the caller, with this body's name and age."""
        return Applicant(
            caller=who.caller,
            attempt=request.attempt_by(who.caller),
            client=request.client,
            spend=service.spend_rate_limit,
            name=self.name,
            age=self.age,
        )


class SetupRequest(Input):
    """The first round's position, as tile codes. All other tiles are in the bag."""

    hands = required(
        items(items(TileCode(), 1, HAND_SIZE), 2, 4), "Give each seat one to three tiles."
    )
    board = optional(
        board(), "The seven columns, each with its bottom tile first. Its tiles need not match."
    )
    draws = optional(
        items(TileCode(), 0, len(TILES)), "The first tiles to come out of the bag, in order."
    )

    def position(self) -> Setup:
        """Return the rules' Setup for these tiles. Raises ValueError if it is impossible."""
        return Setup.from_dict({"hands": self.hands, "board": self.board, "draws": self.draws})

    def check(self) -> None:
        """Refuse a position that the rules do not allow."""
        try:
            self.position()
        except ValueError as error:
            raise ValidationError(as_sentence(error)) from None


class CreateRequest(JoinRequest):
    """Every field is optional, and so is the body."""

    players = optional(
        WholeNumber(2, 4), "How many seats. By default 2, or as many as `bots` or `setup` call for."
    )
    bots = optional(items(one_of(LEVELS), 0, 3), "The service's bots that take the last seats.")
    public = optional(
        Flag(), "List the game in the lobby. If not, its id is the invitation.", default=False
    )
    first_seat = optional(
        WholeNumber(0, 3),
        "The seat that opens. By default it is the youngest, or else drawn by lot.",
    )
    rounds = optional(
        WholeNumber(1, MAX_ROUNDS),
        "The most rounds to play. By default 1, or 50 with a `target_score`.",
    )
    target_score = optional(
        WholeNumber(1, 10_000), "End the game when someone has this many points."
    )
    scoring = optional(
        one_of(SCORINGS),
        "A round's winner gets 1 point with `wins`, and 10 plus the other hands with `tiles`.",
    )
    turn_seconds = optional(
        WholeNumber(1, MAX_TURN_SECONDS),
        "The seconds for each turn. By default a public game has 300, and a private one no clock.",
    )
    seed = optional(Text(0, 1024), "The same seed, options and moves give the same game.")
    setup = optional(nested(SetupRequest), "Start from this position. Seat 0 opens by default.")
    scenario = optional(
        one_of(tuple(SCENARIOS)),
        "For tests, a ready `setup` for two seats. Seat 0's first legal move brings this about.",
    )

    invite = optional(
        items(player_name(), 0, 3),
        "Challenge these registered players. With any `bots`, they fill all the other seats.",
    )

    def options(self) -> GameOptions:
        """Return the options that were given, with the defaults that depend on other fields."""
        given = {
            name: value
            for name in vars(GameOptions())
            if (value := getattr(self, name)) is not None
        }
        bots, invited = tuple(self.bots or ()), len(self.invite or ())
        if invited:
            players = min(4, 1 + invited + len(bots))
        else:
            players = max(len(self.setup.hands) if self.setup else 2, 1 + len(bots))
        defaults = GameOptions(
            players=players,
            rounds=MAX_ROUNDS if self.target_score else 1,
            turn_seconds=PUBLIC_TURN_SECONDS if self.public else None,
        )
        return replace(replace(defaults, **given), bots=bots)

    def position(self) -> Setup | None:
        """Return the position that `scenario` or `setup` asks for, or None for a normal deal."""
        if self.scenario:
            return SCENARIOS[self.scenario]
        return self.setup.position() if self.setup else None

    def check(self) -> None:
        """Check that the invitations, the position, the bots and `first_seat` fit the seats."""
        options = self.options()
        players, bots = options.players, len(options.bots)
        if self.scenario and self.setup:
            raise ValidationError("A scenario is a `setup`, so give only one of them.", "scenario")
        if self.scenario and (players != 2 or self.first_seat):
            raise ValidationError("A scenario has two seats, and seat 0 opens.", "scenario")
        if self.invite and (filled := 1 + len(self.invite) + bots) != players:
            fault = f"You, those invited and the bots must fill {players} seats, not {filled}."
            raise ValidationError(fault, "invite")
        if self.setup and (hands := len(self.setup.hands)) != players:
            fault = f"Give one hand for each of {players} seats, not {hands}."
            raise ValidationError(fault, "setup")
        if bots >= players:
            fault = f"Seat 0 is yours, so {players} seats have room for {players - 1}, not {bots}."
            raise ValidationError(fault, "bots")
        if (self.first_seat or 0) >= players:
            raise ValidationError(f"The seats are 0 to {players - 1}.", "first_seat")


class BotRequest(Input):
    """The bot that is to sit down."""

    level = required(one_of(LEVELS), "How well it plays.", example="casual")


class LeaveQuery(Query):
    """The query for leaving a game, which says whether to resign if it has begun."""

    resign = optional(
        Flag(), "Give `false` to keep your seat if the game has begun meanwhile.", default=True
    )


def seated_applicant(who: Seated) -> Applicant:
    """Return the Applicant for a caller who already has a seat, to add a bot or ask to rematch."""
    return Applicant(
        caller=who.caller,
        attempt=who.attempt,
        client=request.client,
        spend=service.spend_rate_limit,
    )


@blueprint.post(
    "/v1/games", status=201, limit="create", example={"name": "Ada", "bots": ["careful"]}
)
def create(who: PlayerOrGuest, body: CreateRequest) -> Response[schemas.Seating]:
    """Create a game

    You take seat 0. Keep the token: it is your only key to the seat. The game starts when it is
    full, so give its id to the others, make it `public`, `invite` players, or fill it with `bots`.
    """
    seated = seating.create(
        service.games,
        service.players,
        body.applicant(who),
        options=body.options(),
        seed=body.seed,
        setup=body.position(),
        invite=body.invite or (),
    )
    return seating_response(seated)


@blueprint.post(
    "/v1/games/<id>/seats",
    status=201,
    limit="join",
    errors=[Code.SEAT_RESERVED, Code.GAME_OVER, Code.GAME_FULL],
    example={"name": "Bo"},
)
def join(who: PlayerOrGuest, body: JoinRequest, id: str) -> Response[schemas.Seating]:
    """Join a game

    You take the lowest free seat. The game starts when it is full. This is also how an invited
    player accepts.
    """
    applicant = body.applicant(who)
    return seating_response(seating.join(service.games, service.players, applicant, id))


@blueprint.post(
    "/v1/games/<id>/decline",
    limit="join",
    purpose="exempt",
    errors=[Code.FORBIDDEN, Code.GAME_OVER, Code.ALREADY_STARTED],
)
def decline(who: AuthenticatedPlayer, id: str) -> Response[schemas.Game]:
    """Decline an invitation

    The game is abandoned, and its host is told.
    """
    game = challenges.decline(service.games, who.caller, request.attempt_by(who.caller), id)
    return game_response(who.caller, with_callers_seat(who.caller, game))


@blueprint.post(
    "/v1/games/<id>/leave", purpose="exempt", errors=[Code.GAME_OVER, Code.ALREADY_STARTED]
)
def leave(who: Seated, query: LeaveQuery, id: str) -> Response[schemas.Game]:
    """Leave a game

    Before the start, this frees your seat and ends your token. After it, you resign: your hand
    goes into the bag and play skips you.
    """
    game = playing.leave(
        service.games, id, caller=who.caller, attempt=who.attempt, resign=query.resign
    )
    return game_response(who.caller, with_callers_seat(who.caller, game))


@blueprint.post(
    "/v1/games/<id>/bots",
    limit="join",
    errors=[Code.SEAT_RESERVED, Code.GAME_OVER, Code.GAME_FULL],
    example={"level": "casual"},
)
def add_bot(who: Seated, body: BotRequest, id: str) -> Response[schemas.Game]:
    """Give a seat to a bot

    Anyone who has a seat may do this while the game waits. The bot takes the highest free seat.
    """
    game = seating.add_bot(service.games, seated_applicant(who), id, body.level)
    return game_response(who.caller, with_callers_seat(who.caller, game))


class RematchRequest(Input):
    """The body is optional."""

    again = optional(Flag(), "If the last offer lapsed or was left, make a new one.", default=False)


@blueprint.post(
    "/v1/games/<id>/rematch",
    status=201,
    limit="join",
    errors=[Code.NOT_STARTED, Code.GAME_OVER, Code.NOT_FINISHED],
    example={"again": True},
)
def rematch(who: Seated, body: RematchRequest, id: str) -> Response[schemas.Seating]:
    """Ask for a rematch

    Everyone who asks gets their old seat in the same new game, with the same options and bots, a
    fresh seed and no `setup`. It is abandoned if one of them leaves or declines it, or after one
    turn of its clock: at least ten minutes, and a week with no clock. To replace an offer that
    has lapsed, send `again`. A game has at most three offers.
    """
    applicant = seated_applicant(who)
    seated = rematches.offer_or_accept(
        service.games, service.players, applicant, id, again=body.again
    )
    return seating_response(seated, last_token=who.caller.token)


@blueprint.delete("/v1/games/<id>/rematch", limit="join", purpose="exempt")
def decline_rematch(who: Seated, id: str) -> Response[schemas.Game]:
    """Decline a rematch

    Any player of the old game may turn the offer down, or take their own back. The new game is
    abandoned, and you get the old one, whose `rematch` is null again. If nothing is on offer, or
    the rematch has begun, nothing changes.
    """
    game = rematches.decline(service.games, who.caller, id)
    return game_response(who.caller, with_callers_seat(who.caller, game))
