// Asking for a rated game.

import { sit } from "../game/sit.js";
import { me } from "../saved/account.js";
import { checkbox, field, form } from "../ui/forms.js";
import { links } from "../ui/links.js";
import { aside, linkButton } from "../ui/parts.js";
import { duration, t } from "../words/words.js";

const BOT_AFTER_SECONDS = 10;

/** @param {AbortSignal} signal */
export function seekForm(signal) {
  const player = me();
  if (!player) {
    return [
      aside(t("seek.needs_account")),
      linkButton(t("seek.sign_in"), links.account(links.home)),
    ];
  }
  const orBot = checkbox(true);
  function seek() {
    const body = { bot_after: orBot.checked ? BOT_AFTER_SECONDS : null };
    return sit("/v1/matchmaking", { body, token: player?.token }, signal);
  }
  const label = t("seek.or_bot", { time: duration(BOT_AFTER_SECONDS) });
  return [aside(t("seek.help")), form(t("seek.button"), seek, field(label, orBot))];
}
