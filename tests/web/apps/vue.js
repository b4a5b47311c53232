/** @file A Vue app with two games to win, which shows the second when the first is over. */

import { Quatro } from "quatro-client";
import "quatro-client/element";
import { createApp, ref } from "vue/dist/vue.esm-bundler.js";

const url = new URLSearchParams(location.search).get("url");

const app = createApp({
  setup() {
    const [seating, wins] = [ref(null), ref(0)];
    async function start() {
      seating.value = await new Quatro(url).games.create({ scenario: "win", bots: ["random"] });
    }
    const onFinish = () => (wins.value += 1) < 2 && start();
    return { url, seating, wins, start, onFinish };
  },
  template: `
    <button @click="start">Two wins</button>
    <output>{{ wins }}</output>
    <quatro-game v-if="seating" :url="url" :game="seating.game.id" :token="seating.token"
      @quatro-finish="onFinish" />`,
});
app.config.compilerOptions.isCustomElement = (tag) => tag === "quatro-game";
app.mount("#vue");
