// The table as both a live game and a replay show it: board, seats and log, animated by events.

import { sleep } from "./api.js";
import { Board, calm, tileElement } from "./board.js";
import { fill, h, panel, refill } from "./dom.js";
import { apply, emptyScene } from "./scene.js";
import { list, seatName, t, tell, tileName } from "./words.js";

const PAUSES = { placed: 520, swapped: 520, exchanged: 300, round_ended: 2000 };

export class Stage {
  constructor({ onColumn, onDraw, openHands = false }) {
    Object.assign(this, { onDraw, openHands });
    this.board = new Board(onColumn);
    this.status = h("h1", { "aria-live": "polite" });
    this.clock = h("span", { class: "clock", role: "timer" });
    this.seats = h("ol", { class: "seats", "aria-label": t("players") });
    this.log = h("ol", { class: "log", tabindex: 0, "aria-label": t("history") });
    this.lastRound = h("div", { class: "last-round", hidden: true });
    this.play = h("div", { class: "play" }, h("div", { class: "status" }, this.status, this.clock), this.board.element);
    const history = panel(t("history"), h("div", { role: "log" }, this.log));
    this.side = h("div", { class: "side stack" }, this.lastRound, history);
    this.element = h("div", { class: "table" }, this.seats, this.play, this.side);
    this.reset();
  }

  reset() {
    this.scene = emptyScene();
    fill(this.log);
  }

  say(text) {
    if (this.status.textContent !== text) this.status.textContent = text;
  }

  // `people` is a Game or a replay: it says who is a bot or registered, and which seat is yours.
  async run(events, people, animated) {
    this.people = people;
    for (const [index, event] of events.entries()) {
      if (animated && event.type === "taken") await this.takeAway(event);
      apply(this.scene, event.type === "joined" ? { ...event, name: seatName(event, people.seats) } : event);
      const sentence = tell(event, this.scene.names);
      if (sentence) this.log.append(h("li", {}, sentence));
      if (!animated) continue;
      this.draw(true);
      const endsRound = event.type === "round_ended";
      if (endsRound) this.say(sentence);
      if (endsRound ? events[index + 1]?.type === "round_started" : !calm()) await sleep(PAUSES[event.type] ?? 0);
    }
    this.draw(false);
  }

  async takeAway({ seat, count, tiles }) {
    if (calm()) return;
    const row = this.seats.querySelector(`[data-seat="${seat}"] .held`);
    const own = (tiles ?? []).flatMap(({ code }) => [...this.element.querySelectorAll(`:is(.hand, .held) [data-code="${code}"]`)]);
    const leaving = [...own, ...[...(row?.querySelectorAll(".back") ?? [])].slice(-count)];
    const frames = { transform: "translateY(-2.5rem) rotate(40deg) scale(1.4)", opacity: 0 };
    for (const element of leaving) element.animate(frames, { duration: 600, easing: "ease-in", fill: "forwards", id: "minus-two" });
    await sleep(600);
  }

  draw(moving) {
    const { scene } = this;
    this.board.show(scene, moving);
    this.onDraw?.();
    fill(this.seats, scene.seats.map((seat, number) => seat && this.seatRow(seat, number)));
    this.log.scrollTop = this.log.scrollHeight;
    const last = scene.lastRound?.round < scene.round && scene.lastRound;
    this.lastRound.hidden = !last;
    refill(this.lastRound, last, () => {
      if (!last) return [];
      const board = new Board();
      board.show(last);
      for (const column of board.columns) column.tabIndex = -1;
      return panel(t("last_round"), h("p", {}, tell(last, scene.names)), board.element);
    });
  }

  seatRow({ hand, score, out }, number) {
    const about = this.people.seats.find(({ seat }) => seat === number) ?? {};
    const badge = (text, title) => h("span", { class: "badge", title }, text);
    const shown = hand.map((tile) => (this.openHands ? tileElement(tile) : h("span", { class: "back" })));
    const holds = this.openHands ? list(hand.map(tileName)) : t("holds", { count: hand.length });
    const isTurn = this.scene.turn === number;
    return h(
      "li",
      { class: `${isTurn ? "turn" : ""} ${out ? "out" : ""} ${number === this.people.you ? "own" : ""}`, "data-seat": number, "aria-current": isTurn && "true" },
      h(
        "span",
        { class: "who" },
        h("bdi", { title: this.scene.names[number] }, this.scene.names[number]),
        number === this.people.you && badge(t("you")),
        about.bot && badge("⚙", t("bot")),
        about.player && badge(t("registered", about), t("registered_as")),
        out && badge(t("out")),
      ),
      h("span", { class: "held", role: "img", "aria-label": holds }, shown),
      h("span", { class: "score", role: "img", "aria-label": t("score", { score }) }, score),
    );
  }
}
