/** @file This module builds the form that asks for a rated game. */

import { softText } from "../../sdk/src/ui/parts.js";
import { api } from "../api.js";
import { takeSeat } from "../game/take-seat.js";
import { explainNeedForBotGames } from "../players/standing.js";
import { signedInPlayer } from "../saved/account.js";
import { checkbox, field, form } from "../ui/forms.js";
import { links } from "../ui/links.js";
import { linkButton } from "../ui/parts.js";
import { formatDuration, t } from "../words/words.js";

const BOT_AFTER_SECONDS = 10;

/**
 * Return the form that seeks a rated game, or a link to sign in if no one is signed in.
 * @param {AbortSignal} signal
 */
export async function seekForm(signal) {
  const token = signedInPlayer()?.token;
  if (!token) {
    return [
      softText(t("seek.needs_account")),
      linkButton(t("seek.sign_in"), links.account(links.home)),
    ];
  }
  const botGamesReason = explainNeedForBotGames(await api(token).me.get({ signal }));
  const acceptsBot = checkbox(true);
  function seek() {
    const body = { bot_after: acceptsBot.checked ? BOT_AFTER_SECONDS : null };
    return takeSeat("/v1/matchmaking", { body, token }, signal);
  }
  // Whoever needs bot games is given a bot without waiting.
  const label = botGamesReason
    ? t("seek.bot_now")
    : t("seek.or_bot", { time: formatDuration(BOT_AFTER_SECONDS) });
  return [
    softText(t("seek.help")),
    form(t("seek.button"), seek, field(label, acceptsBot, botGamesReason)),
  ];
}
