// Challenging one player.

import { get } from "../api.js";
import { sit } from "../game/sit.js";
import { termsFields } from "../home/terms-fields.js";
import { me } from "../saved/account.js";
import { fill, h } from "../ui/dom.js";
import { checkbox, field, form } from "../ui/forms.js";
import { links } from "../ui/links.js";
import { aside, heading, linkButton } from "../ui/parts.js";
import { sentences, t } from "../words/words.js";

// A running bot accepts one round with a clock of at most this.
const TURN_SECONDS = 300;

/** @param {import("../ui/links.js").Screen} screen */
export async function showChallenge({ main, subject, signal }) {
  const player = await get("/v1/players/{name}", { path: { name: subject }, signal });
  const { name, online } = player;
  fill(
    main,
    h(
      "div",
      { class: "narrow" },
      heading(t("challenge.title", { name })),
      aside(
        sentences(t(online ? "challenge.online" : "challenge.away", { name }), t("challenge.help")),
      ),
      h("div", { class: "panel" }, challengeForm(player, signal)),
      h("p", {}, h("a", { href: links.player(name) }, t("challenge.their_page", { name }))),
    ),
  );
}

/** @type {(player: Api.Player, signal: AbortSignal) => import("../ui/dom.js").Child} */
function challengeForm({ name, bot }, signal) {
  const host = me();
  if (bot) return [aside(t("challenge.bot")), linkButton(t("new_game"), links.home, "primary")];
  if (!host) {
    const signIn = linkButton(t("seek.sign_in"), links.account(location.hash), "primary");
    return [aside(t("challenge.needs_account")), signIn];
  }
  if (host.name === name) return t("challenge.yourself");
  const terms = termsFields(TURN_SECONDS);
  const isPublic = checkbox();
  const send = () => {
    const body = { ...terms.body(), invite: [name], public: isPublic.checked };
    return sit("/v1/games", { body, token: host.token }, signal);
  };
  const publicField = field(t("challenge.public"), isPublic, t("challenge.public_help"));
  return form(t("challenge.send"), send, terms.elements, publicField);
}
