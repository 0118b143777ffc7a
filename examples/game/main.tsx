import { type Catalog, indexedDbStore, type Outcome, open, type Space } from "@synod/client";
import { useProjection } from "@synod/client/react";
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { token, urls, user } from "../backend/session.js";
import { Bag, Heroes, Missions, type Play, Shop, Summon } from "./panels.js";
import { named } from "./words.js";

function App({ space, catalog }: { space: Space; catalog: Catalog }) {
  const economy = useProjection(space, "economy");
  const stamina = useProjection(space, "stamina");
  const [busy, setBusy] = useState(false);
  const [news, setNews] = useState({ text: "Buy, summon or set out. The server decides every outcome.", bad: false });

  // The page never counts stamina itself: it asks again when the next point is due.
  useEffect(() => {
    if (!stamina?.next_at) return;
    const ask = () => space.projections.sync(["stamina"]).catch(() => {});
    const timer = setInterval(ask, Math.min(Math.max(Date.parse(stamina.next_at) - Date.now(), 5000), 60_000));
    return () => clearInterval(timer);
  }, [space, stamina]);

  const play: Play = async <Result,>(command: () => Promise<Outcome<Result>>, describe: (result: Result) => string) => {
    setBusy(true);
    const outcome = await command().finally(() => setBusy(false));
    if (outcome.kind === "done") setNews({ text: describe(outcome.result), bad: false });
    else if (outcome.kind === "refused")
      setNews({ text: `${named(outcome.error.code)}: ${outcome.error.message}`, bad: true });
    else if (outcome.kind === "unknown")
      setNews({ text: "No answer came. Your wallet will show the truth once you are back online.", bad: true });
    else setNews({ text: `That did not go through: ${outcome.error.message}`, bad: true });
  };

  const panel = { space, catalog, play };
  return (
    <>
      <header>
        <h1>
          Ember Vale <small>{user}</small>
        </h1>
        {economy?.balances.map(({ currency, amount }) => (
          <p key={currency} className={`purse ${currency}`}>
            <b data-testid={currency}>{amount}</b> {currency}
          </p>
        ))}
        <p className="purse stamina">
          <b data-testid="stamina">{stamina?.current}</b> / {stamina?.max} stamina
        </p>
      </header>
      <output className={news.bad ? "bad" : ""}>{news.text}</output>
      <fieldset disabled={busy}>
        <Missions {...panel} />
        <Heroes {...panel} />
        <Shop {...panel} />
        <Summon {...panel} />
        <Bag {...panel} />
      </fieldset>
    </>
  );
}

const root = createRoot(document.getElementById("app") as HTMLElement);
root.render(<output>Loading…</output>);
try {
  const space = await open({ urls, token, space: `player-${user}`, store: indexedDbStore(`game-${user}`) });
  await space.projections.load();
  root.render(<App space={space} catalog={await space.game.catalog()} />);
} catch (error) {
  root.render(<output className="bad">The game cannot start: {(error as Error).message}</output>);
}
