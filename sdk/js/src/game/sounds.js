/** @file This module makes a game's short sounds in the browser, and the button that mutes them. */

import { plainButton } from "../ui/parts.js";

/**
 * Each sound is a list of notes: a pitch in hertz, and its start and length in seconds.
 * @satisfies {Record<string, [number, number, number][]>}
 */
const NOTES = {
  // The knocks come as the falling tile lands and bounces.
  drop: [
    [196, 0.34, 0.1],
    [247, 0.46, 0.05],
  ],
  turn: [
    [659, 0.55, 0.16],
    [880, 0.66, 0.3],
  ],
  win: [
    [523, 0.55, 0.2],
    [659, 0.67, 0.2],
    [784, 0.79, 0.2],
    [1047, 0.93, 0.7],
    [784, 0.93, 0.7],
  ],
  end: [
    [440, 0.55, 0.3],
    [349, 0.75, 0.3],
    [294, 0.95, 0.6],
  ],
};
const VOLUME = 0.16;
/** A sound is left out if it would come this late, or this soon after the same one. */
const TOLERANCE_MS = 300;

/**
 * A page's games share one context, of which a browser allows only a few.
 * @type {AudioContext | undefined}
 */
let context;

/** Sounds plays the sounds of one game, while its switch is on. */
export class Sounds {
  /** @type {Map<string, number>} */
  #lastPlayedAt = new Map();
  #setting;

  /**
   * @param {import("../words/words.js").Words} words
   * @param {{isOn: boolean}} setting
   */
  constructor(words, setting) {
    this.#setting = setting;
    const label = () => words.t(setting.isOn ? "sound.on" : "sound.off");
    /** @type {HTMLButtonElement} */
    this.button = plainButton(label(), () => {
      setting.isOn = !setting.isOn;
      this.button.textContent = label();
      this.play("drop");
    });
  }

  /** Return the running context, or undefined if sounds are off or the browser allows none. */
  async wake() {
    if (!this.#setting.isOn || navigator.userActivation?.hasBeenActive === false) return;
    try {
      context ??= new AudioContext();
      await context.resume();
      return context;
    } catch {
      // The game goes on in silence.
    }
  }

  /** @param {keyof typeof NOTES} name */
  async play(name) {
    const askedAt = performance.now();
    if (askedAt - (this.#lastPlayedAt.get(name) ?? -Infinity) < TOLERANCE_MS) return;
    this.#lastPlayedAt.set(name, askedAt);
    const wasRunning = context?.state === "running";
    const audio = await this.wake();
    if (!audio || (!wasRunning && performance.now() - askedAt > TOLERANCE_MS)) return;
    for (const [pitch, start, length] of NOTES[name]) playNote(audio, pitch, start, length);
  }
}

/**
 * Play one note that is struck and then fades, as a wooden bar's does.
 * @type {(audio: AudioContext, pitch: number, start: number, length: number) => void}
 */
function playNote(audio, pitch, start, length) {
  const at = audio.currentTime + start;
  const tone = new OscillatorNode(audio, { type: "triangle", frequency: pitch });
  const loudness = new GainNode(audio, { gain: 0 });
  loudness.gain.setValueAtTime(0, at);
  loudness.gain.linearRampToValueAtTime(VOLUME, at + 0.005);
  loudness.gain.exponentialRampToValueAtTime(0.001, at + length);
  tone.connect(loudness).connect(audio.destination);
  tone.start(at);
  tone.stop(at + length);
}
