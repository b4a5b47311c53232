/** @file This module is the screen on which to challenge one player. */

import { h, setChildren } from "../../sdk/src/ui/dom.js";
import { softText } from "../../sdk/src/ui/parts.js";
import { withHandle } from "../../sdk/src/words/names.js";
import { joinSentences } from "../../sdk/src/words/words.js";
import { api } from "../api.js";
import { takeSeat } from "../game/take-seat.js";
import { gameOptionFields } from "../home/option-fields.js";
import { signedInPlayer } from "../saved/account.js";
import { checkbox, field, form } from "../ui/forms.js";
import { links } from "../ui/links.js";
import { linkButton, screenHeading } from "../ui/parts.js";
import { t } from "../words/words.js";

/** @import { Child } from "../../sdk/src/ui/dom.js" */

/** A player's running bot accepts a challenge of one round with a clock of at most this. */
const DEFAULT_TURN_SECONDS = 300;

/** @param {import("../ui/links.js").ScreenContext} screen */
export async function showChallenge({ main, subject, signal }) {
  const player = await api().players.get(subject, { signal });
  const { online } = player;
  const name = withHandle(player.name, player.display_name);
  setChildren(
    main,
    h(
      "div",
      { class: "narrow" },
      screenHeading(t("challenge.title", { name })),
      softText(
        joinSentences(
          t(online ? "challenge.online" : "challenge.away", { name }),
          t("challenge.help"),
        ),
      ),
      h("div", { class: "panel" }, challengeForm(player, signal)),
      h("p", {}, h("a", { href: links.player(player.name) }, t("challenge.their_page", { name }))),
    ),
  );
}

/**
 * Return the form that challenges this player, or the reason why the viewer cannot.
 * @type {(player: Api.Player, signal: AbortSignal) => Child}
 */
function challengeForm({ name, bot }, signal) {
  const host = signedInPlayer();
  if (bot) return [softText(t("challenge.bot")), linkButton(t("new_game"), links.home, "primary")];
  if (!host) {
    const signInLink = linkButton(t("seek.sign_in"), links.account(location.hash), "primary");
    return [softText(t("challenge.needs_account")), signInLink];
  }
  if (host.name === name) return t("challenge.yourself");
  const options = gameOptionFields(DEFAULT_TURN_SECONDS);
  const isPublic = checkbox();
  const send = () => {
    const body = { ...options.body(), invite: [name], public: isPublic.checked };
    return takeSeat("/v1/games", { body, token: host.token }, signal);
  };
  const publicField = field(t("challenge.public"), isPublic, t("challenge.public_help"));
  return form(t("challenge.send"), send, options.elements, publicField);
}
