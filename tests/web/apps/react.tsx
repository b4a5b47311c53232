/** @file A React app around the guide's `Table`, which the test writes to table.jsx. */

import { type Game, Quatro, type Seating } from "quatro-client";
import "quatro-client/element";
import { StrictMode, useState } from "react";
import { createRoot } from "react-dom/client";

import { Table } from "./table.jsx";

const url = new URLSearchParams(location.search).get("url") ?? "";

function App() {
  const [seating, setSeating] = useState<Seating | null>(null);
  const [reasons, setReasons] = useState<string[]>([]);
  const start = async () =>
    setSeating(await new Quatro(url).games.create({ bots: ["careful"], seed: "react" }));
  const onFinish = ({ detail }: CustomEvent<{ game: Game }>) =>
    setReasons([...reasons, `${detail.game.result?.reason}`]);
  return (
    <>
      <button onClick={start}>New game</button>
      <button onClick={() => setSeating(null)}>Put it away</button>
      <output>{reasons.join()}</output>
      {seating && (
        <Table url={url} id={seating.game.id} token={seating.token} onFinish={onFinish} />
      )}
    </>
  );
}

/** This is only compiled, to show that the tag has types in JSX. */
export const spectator = <quatro-game url={url} game="id" className="small" />;

createRoot(document.querySelector("#react")!).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
