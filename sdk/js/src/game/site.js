/**
 * @file This module describes what a game's screen takes from the site around it.
 *
 * In another's page, the element gives the three required parts. Quatro's own site gives them all,
 * because it knows of accounts, of other screens, and of who shares the device.
 */

/**
 * @import * as Api from "../../types/models.js"
 *
 * @typedef {object} Site
 * @property {import("../live/connection.js").Connection} connection
 * @property {import("../words/words.js").Words} words
 * @property {import("../ui/message.js").MessageLine} message
 * @property {"h1"} [heading] The tag of the status line, which is otherwise `h2`.
 * @property {(name: string) => string} [playerLink] This gives the address of a player's page.
 * @property {() => boolean} [offersFocus] This is true if the game may take the keyboard's focus.
 * @property {(game: Api.Game) => string | undefined} [statusBeforeStart] This says what a game is
 *   waiting for, or why it never began, if the site knows better.
 * @property {{isOn: boolean}} [sound] The switch for sounds, if the site remembers it.
 * @property {boolean} [isNewcomer] If true, the board says what the goal is until the first move.
 * @property {(game: Api.Game) => boolean} [isShared] This is true if several people play here.
 * @property {(game: Api.Game) => number | null} [seatAwaitingDevice] While this gives a seat, no
 *   hand is shown, and the slot `handover` is.
 * @property {(view: import("./view.js").GameView, awaitedSeat: number | null) => void} [onDraw]
 *   This fills the slots, once every event has been shown.
 */

export {};
