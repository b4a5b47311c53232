"""The rules once more, cell by cell and on tile codes, sharing no logic with the package."""

from itertools import combinations

from quatro.rules import CODE


def at(board, column, row):
    if 0 <= column < 7 and 0 <= row < len(board[column]):
        return board[column][row]
    return None


def dropped(board, tile, column):
    """The board after the drop and the tile pushed out, or None if the drop is illegal."""
    board = [list(stack) for stack in board]
    pushed = board[column].pop(0) if tile.endswith("P") and board[column] else None
    row = len(board[column])
    if row == 6:
        return None
    around = [at(board, column + dx, row + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)]
    touched = [other for other in around if other]
    if touched and not any(other[0] == tile[0] or other[1] == tile[1] for other in touched):
        return None
    board[column].append(tile)
    return board, pushed


def fits(board, tile):
    return [column for column in range(7) if dropped(board, tile, column)]


def swapped(board, left, right):
    board = list(board)
    board[left], board[right] = board[right], board[left]
    return board


def has_line(board):
    for column in range(7):
        for row in range(len(board[column])):
            for dx, dy in ((1, 0), (0, 1), (1, 1), (1, -1)):
                four = [at(board, column + dx * step, row + dy * step) for step in range(4)]
                if all(four) and any(len({tile[part] for tile in four}) == 1 for part in (0, 1)):
                    return True
    return False


class OracleRound:
    def __init__(self, players, opener, chance):
        self.board = [[] for _ in range(7)]
        self.bag = list(CODE)
        self.hands = [[] for _ in range(players)]
        self.chance, self.turn, self.turns = chance, opener, 0
        self.owes_swap, self.over, self.winner = False, False, None
        for hand in self.hands:
            self.refill(hand)

    def draw(self, hand):
        self.bag.sort(key=CODE.index)
        hand.append(self.bag.pop(self.chance(len(self.bag))))

    def refill(self, hand):
        while len(hand) < 3 and self.bag:
            self.draw(hand)

    def legal_moves(self):
        hand = self.hands[self.turn]
        if self.owes_swap:
            return [{"type": "swap", "columns": list(pair)} for pair in combinations(range(7), 2)]
        return [
            {"type": "place", "tile": tile, "column": column}
            for tile in hand
            for column in fits(self.board, tile)
        ] or [{"type": "exchange", "tile": tile} for tile in hand]

    def play(self, move):
        hand, tile = self.hands[self.turn], move.get("tile", "")
        if move["type"] == "swap":
            self.board = swapped(self.board, *move["columns"])
        elif move["type"] == "exchange":
            hand.remove(tile)
            self.bag.append(tile)
            self.draw(hand)
            if not fits(self.board, hand[-1]):
                self.end_turn()
            return
        else:
            hand.remove(tile)
            self.board, pushed = dropped(self.board, tile, move["column"])
            self.bag += [pushed] if pushed else []
        self.owes_swap = False
        if has_line(self.board):
            self.over, self.winner = True, self.turn
        elif tile.endswith("S"):
            self.owes_swap = True
        else:
            victim = self.hands[(self.turn + 1) % len(self.hands)]
            for _ in range(2):
                if tile.endswith("M") and len(victim) > 1:
                    self.bag.append(victim.pop(self.chance(len(victim))))
            self.end_turn()

    def end_turn(self):
        self.refill(self.hands[self.turn])
        self.turns += 1
        unplaced = self.bag + [tile for hand in self.hands for tile in hand]
        if self.turns == 500 or not any(fits(self.board, tile) for tile in unplaced):
            self.over = True
            return
        self.turn = (self.turn + 1) % len(self.hands)
        if not self.hands[self.turn]:
            self.end_turn()
