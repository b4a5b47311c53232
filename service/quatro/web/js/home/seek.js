// Asking for a rated game.

import { get } from "../api.js";
import { sit } from "../game/sit.js";
import { whyBotGames } from "../players/standing.js";
import { me } from "../saved/account.js";
import { checkbox, field, form } from "../ui/forms.js";
import { links } from "../ui/links.js";
import { aside, linkButton } from "../ui/parts.js";
import { duration, t } from "../words/words.js";

const BOT_AFTER_SECONDS = 10;

/** @param {AbortSignal} signal */
export async function seekForm(signal) {
  const token = me()?.token;
  if (!token) {
    return [
      aside(t("seek.needs_account")),
      linkButton(t("seek.sign_in"), links.account(links.home)),
    ];
  }
  const why = whyBotGames(await get("/v1/me", { token, signal }));
  const orBot = checkbox(true);
  function seek() {
    const body = { bot_after: orBot.checked ? BOT_AFTER_SECONDS : null };
    return sit("/v1/matchmaking", { body, token }, signal);
  }
  // Whoever needs bot games is given a bot without waiting.
  const label = why ? t("seek.bot_now") : t("seek.or_bot", { time: duration(BOT_AFTER_SECONDS) });
  return [aside(t("seek.help")), form(t("seek.button"), seek, field(label, orBot, why))];
}
