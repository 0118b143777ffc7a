import type { Catalog, Outcome, Space } from "@synod/client";
import { useProjection } from "@synod/client/react";
import type { ReactNode } from "react";
import { contents, delivery, named, price, stars } from "./words.js";

/** Runs a command, and tells the player how it went. */
export type Play = <Result>(
  command: () => Promise<Outcome<Result>>,
  describe: (result: Result) => string,
) => Promise<void>;

interface Panel {
  space: Space;
  catalog: Catalog;
  play: Play;
}

function Line({ title, note, children }: { title: string; note: ReactNode; children?: ReactNode }) {
  return (
    <article aria-label={title}>
      <div>
        <h3>{title}</h3>
        <p>{note}</p>
      </div>
      {children}
    </article>
  );
}

export function Shop({ space, catalog, play }: Panel) {
  const purchases = useProjection(space, "rewards")?.purchases;
  return (
    <section>
      <h2>Shop</h2>
      {Object.entries(catalog.shop ?? {}).map(([offer, { cost = {}, grant, limit }]) => {
        const soldOut = (purchases?.find((each) => each.offer === offer)?.count ?? 0) >= (limit ?? Infinity);
        const buy = () =>
          play(
            () => space.game.purchase({ offer, expected_cost: cost }),
            ({ receipt }) => delivery(receipt),
          );
        return (
          <Line key={offer} title={named(offer)} note={contents(grant)}>
            <button type="button" disabled={soldOut} onClick={buy}>
              {soldOut ? "Sold out" : price(cost)}
            </button>
          </Line>
        );
      })}
    </section>
  );
}

export function Summon({ space, catalog, play }: Panel) {
  const counts = useProjection(space, "pity")?.banners;
  return (
    <section>
      <h2>Summon</h2>
      {Object.entries(catalog.banners ?? {}).map(([banner, { cost = {}, pity }]) => {
        const drawn = counts?.find((each) => each.banner === banner)?.count ?? 0;
        return [1, 10].map((count) => {
          const total = Object.fromEntries(
            Object.entries(cost).map(([currency, amount]) => [currency, amount * count]),
          );
          const summon = () =>
            play(
              () => space.game.summon({ banner, count, expected_cost: total }),
              ({ draws, receipt }) => `${draws.some(({ rare }) => rare) ? "A rare draw! " : ""}${delivery(receipt)}`,
            );
          return (
            <Line
              key={count}
              title={`${named(banner)} × ${count}`}
              note={pity && `A rare one within ${pity - drawn} draws`}
            >
              <button type="button" onClick={summon}>
                {price(total)}
              </button>
            </Line>
          );
        });
      })}
    </section>
  );
}

export function Missions({ space, catalog, play }: Panel) {
  const { run, cleared = [] } = useProjection(space, "missions") ?? {};
  const { game } = space;
  const actions = (mission: string, locked: boolean, stamina = 0) => {
    if (run?.mission !== mission) {
      const admit = () =>
        play(
          () => game.admitMission({ mission }),
          () => `You reach the ${mission}.`,
        );
      return (
        <button type="button" disabled={locked || !!run} onClick={admit}>
          {locked ? "Locked" : `${stamina} stamina`}
        </button>
      );
    }
    const id = { run: run.run };
    const leave = () =>
      play(
        () => game.cancelMission(id),
        ({ refunded }) => (refunded ? "Your stamina is back." : "You fled."),
      );
    const fight = () =>
      play(
        () => game.activateMission(id),
        () => "The battle has begun.",
      );
    // A real game would measure these in play.
    const metrics = { score: 100 + Math.floor(Math.random() * 1200), damage: Math.floor(Math.random() * 2) };
    const win = () =>
      play(
        () => game.completeMission({ ...id, outcome: "win", metrics }),
        (result) => `Victory ${stars(result.stars)} ${delivery(result)}`,
      );
    return (
      <>
        <button type="button" className="quiet" onClick={leave}>
          Leave
        </button>
        <button type="button" onClick={run.state === "active" ? win : fight}>
          {run.state === "active" ? "Win" : "Fight"}
        </button>
      </>
    );
  };
  return (
    <section>
      <h2>Missions</h2>
      {Object.entries(catalog.missions ?? {}).map(([mission, { after, stamina, rewards }]) => {
        const best = (name: string) => cleared.find((each) => each.mission === name);
        const locked = !!after && !best(after);
        const note = locked ? (
          `Clear the ${after} first`
        ) : (
          <>
            {contents(rewards)} <span className="stars">{stars(best(mission)?.stars ?? 0)}</span>
          </>
        );
        return (
          <Line key={mission} title={named(mission)} note={note}>
            {actions(mission, locked, stamina)}
          </Line>
        );
      })}
    </section>
  );
}

export function Heroes({ space, catalog, play }: Panel) {
  const heroes = useProjection(space, "characters")?.characters;
  const item = useProjection(space, "inventory")?.items.find((each) => catalog.items?.[each.item]?.xp)?.item;
  return (
    <section>
      <h2>Heroes</h2>
      {heroes?.map(({ character, level, xp }) => {
        const next = catalog.levels?.[level - 1];
        const train = () =>
          play(
            () => space.game.levelUp({ character, items: item ? { [item]: 1 } : {} }),
            ({ levels_gained }) => `${named(character)} ${levels_gained > 0 ? "levelled up!" : "gained experience."}`,
          );
        const note = next
          ? `Level ${level} · ${xp} / ${next.xp} XP · next level ${price(next.cost)}`
          : `Level ${level}, the highest`;
        return (
          <Line key={character} title={named(character)} note={note}>
            <button type="button" disabled={!next || (!item && xp < next.xp)} onClick={train}>
              Train
            </button>
          </Line>
        );
      })}
    </section>
  );
}

export function Bag({ space, play }: Panel) {
  const items = useProjection(space, "inventory")?.items;
  const messages = useProjection(space, "mail")?.messages;
  return (
    <section className="wide">
      <h2>Bag</h2>
      <ul>
        {items?.length === 0 && <li>Empty</li>}
        {items?.map(({ item, count }) => (
          <li key={item}>
            {named(item)} <b>× {count}</b>
          </li>
        ))}
      </ul>
      {messages?.map(({ id, subject, grant }) => (
        <Line key={id} title={`Mail: ${subject}`} note={contents(grant)}>
          <button type="button" onClick={() => play(() => space.game.claimMail({ id }), delivery)}>
            Claim
          </button>
        </Line>
      ))}
    </section>
  );
}
