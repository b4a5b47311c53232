// Challenging one player.

import { get } from "../api.js";
import { sit } from "../game/sit.js";
import { termsFields } from "../home/terms-fields.js";
import { me } from "../saved/account.js";
import { fill, h } from "../ui/dom.js";
import { form } from "../ui/forms.js";
import { links } from "../ui/links.js";
import { aside, heading, linkButton } from "../ui/parts.js";
import { sentences, t } from "../words/words.js";

// A running bot accepts one round with a clock of at most this.
const TURN_SECONDS = 300;

/** @param {import("../ui/links.js").Screen} screen */
export async function showChallenge({ main, subject, signal }) {
  const { name, online } = await get("/v1/players/{name}", { path: { name: subject }, signal });
  const token = me()?.token;
  const terms = termsFields(TURN_SECONDS);
  const send = () => sit("/v1/games", { body: { ...terms.body(), invite: [name] }, token }, signal);
  const asking = token
    ? form(t("challenge.send"), send, terms.elements)
    : [
        aside(t("challenge.needs_account")),
        linkButton(t("seek.sign_in"), links.account(location.hash), "primary"),
      ];
  fill(
    main,
    h(
      "div",
      { class: "narrow" },
      heading(t("challenge.title", { name })),
      aside(
        sentences(t(online ? "challenge.online" : "challenge.away", { name }), t("challenge.help")),
      ),
      h("div", { class: "panel" }, asking),
      h("p", {}, h("a", { href: links.player(name) }, t("challenge.their_page", { name }))),
    ),
  );
}
