import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

export function findChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  return (process.env.CHROMIUM ? [process.env.CHROMIUM] : onPath).find(existsSync);
}

export function launchChromium(profileFolder) {
  const options = { executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] };
  if (!options.executablePath) throw new Error("Chromium is needed: put it on PATH, or set CHROMIUM to its path.");
  return profileFolder ? chromium.launchPersistentContext(profileFolder, options) : chromium.launch(options);
}
